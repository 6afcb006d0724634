"""Django's settings. What an operator may change is in `environment.py`."""

import os
import secrets
from pathlib import Path
from typing import Any

import environ
import rest_framework
from django.conf import global_settings
from django.utils.translation import gettext_lazy

from triage import environment
from triage.core import static_files

PACKAGE_DIR = Path(__file__).parent

# Start-up saves a new key only if the database is new too; see `core/keys.py`.
SECRET_KEY = environment.secret_key() or secrets.token_urlsafe(50)
DATA_DIR = environment.DATA_DIR
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
REDIS_URL = environment.REDIS_URL
# Only what the environment gives. Admins set these three too, so read them through `ingest/regional.py`.
MESSAGE_LANGUAGES = environment.LANGUAGES
COUNTRY = environment.COUNTRY
TIME_ZONE = environment.TIME_ZONE
# `serve` passes its own address down, for links to use when no public one is set.
PUBLIC_URL = environment.PUBLIC_URL or os.environ.get("TRIAGE_SERVED_URL", "http://127.0.0.1:8000")

INSTALLED_APPS = [
    "triage.pipeline",
    "triage.outreach.announcements",
    "triage.outreach.digests",
    "triage.outreach.polls",
    "triage.analysis.board",
    "triage.analysis.discussions",
    "triage.analysis.insights",
    "triage.analysis.lab",
    "triage.analysis.reports",
    "triage.setup.backups",
    "triage.setup.files",
    "triage.setup.gateways",
    "triage.setup.metrics",
    "triage.setup.workbench",
    "triage.detection.alerts",
    "triage.detection.places",
    "triage.detection.screening",
    "triage.governance.protection",
    "triage.governance.team",
    "triage.desk.attachments",
    "triage.desk.inbox",
    "triage.desk.quality",
    "triage.desk.referrals",
    "triage.desk.replies",
    "triage.fields",
    "triage.categories",
    "triage.accounts",
    "triage.gazetteer",
    "triage.core",
    "ingest",
    "allauth.account",
    "allauth.mfa",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "heroicons",
]
MIDDLEWARE = [
    "triage.core.middleware.serve_gateways_first",
    "triage.core.warming.wait_until_warm",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "triage.core.static_files.drop_stamp",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "triage.core.turns.take_turns",
    "csp.middleware.CSPMiddleware",
    "triage.core.middleware.use_local_zone",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "triage.core.middleware.PageGuard",
    "triage.core.direction.drop_direction_controls",
    "triage.accounts.middleware.require_two_factor",
    "triage.core.request_cache.cache_reads",
]
ROOT_URLCONF = "triage.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "triage.core.frame.page_frame",
            ],
        },
    }
]
STATIC_URL = static_files.stamped_url(PACKAGE_DIR)
WHITENOISE_STATIC_PREFIX = static_files.PREFIX
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600

DATABASES: dict[str, dict[str, Any]]
if environment.DATABASE_URL:
    DATABASES = {"default": environ.Env.db_url_config(environment.DATABASE_URL)}
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
    # Our queries are short. Compiling one that PostgreSQL overestimates takes far longer than running it.
    DATABASES["default"]["OPTIONS"].setdefault("options", "-c jit=off")
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "triage.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                # Each thread has a connection, and so a copy of this cache and of the one for pages.
                "cached_statements": 200,
                # secure_delete overwrites what erasure and redaction remove. For checkpoints, see
                # `core/sqlite.py`.
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; "
                    "PRAGMA cache_size=-1000"
                ),
            },
            # A file, since tests share the database between threads.
            "TEST": {"NAME": DATA_DIR / "test.sqlite3"},
        }
    }
DATABASES["default"]["CONN_MAX_AGE"] = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = LOGIN_URL
SESSION_COOKIE_AGE = 12 * 3600
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600  # How long an invitation link works.
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
# allauth checks codes and counts failures. None of its URLs is mounted.
ACCOUNT_RATE_LIMITS = {"login_failed": "5/5m/key"}  # For codes. Passwords: accounts/login_limits.py.
MFA_ADAPTER = "triage.accounts.adapter.EncryptingAdapter"
MFA_TOTP_TOLERANCE = 1  # Phones without a network drift.
CACHES = {
    # In the database, so that failed logins and used codes count in every process. Dropping entries
    # for room would reset those counts, so a job clears the expired ones instead.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "accounts_cacheentry",
        "OPTIONS": {"MAX_ENTRIES": 10**7},
    },
    "local": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

# No link is built from the Host header, so any name may reach a server that has no public address.
ALLOWED_HOSTS = (
    [environment.PUBLIC_HOST, "localhost", "127.0.0.1", "[::1]"] if environment.PUBLIC_URL else ["*"]
)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    ALLAUTH_TRUSTED_PROXY_COUNT = 1
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$", r"^api/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}
FILE_UPLOAD_HANDLERS = ["triage.setup.files.upload_limit.UploadLimit", *global_settings.FILE_UPLOAD_HANDLERS]
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 1024 * 1024

EMAIL_ENABLED = bool(environment.EMAIL_URL)
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
if EMAIL_ENABLED:
    vars().update(environ.Env.email_url_config(environment.EMAIL_URL))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.EMAIL_FROM or f"sms-triage@{environment.PUBLIC_HOST or 'localhost'}"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", gettext_lazy("English")), ("fr", gettext_lazy("French")), ("ar", gettext_lazy("Arabic"))]
LOCALE_PATHS = [PACKAGE_DIR / "locale", Path(rest_framework.__file__).with_name("locale")]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "triage.accounts.tokens.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_THROTTLE_CLASSES": ["triage.accounts.tokens.LocalRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {"user": "12000/minute"},
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "triage.core.api.explain_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "SMS Triage",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["triage.core.schema.add_intake"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "triage.core.logs.PrivateFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "triage": {"level": "INFO"}},
}
