"""The product's settings, in a throwaway data folder. DATABASE_URL runs the tests on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("TRIAGE_") or name == "REDIS_URL"]:
    del os.environ[name]
os.environ["TRIAGE_DATA_DIR"] = tempfile.mkdtemp(prefix="triage-tests-")
atexit.register(shutil.rmtree, os.environ["TRIAGE_DATA_DIR"], ignore_errors=True)
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
# Playwright runs an event loop in the tests' thread.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from triage.settings import *  # noqa: E402, F403
from triage.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
DATABASES["default"]["CONN_MAX_AGE"] = 0
DATABASES["default"].setdefault("TEST", {})["MIGRATE"] = False  # See `django_db_setup`.
