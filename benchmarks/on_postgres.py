"""Run a command against a throwaway PostgreSQL: python -m benchmarks.on_postgres make test"""

import os
import subprocess
import sys

from tests.support.harness import Postgres

if __name__ == "__main__":
    # Tests make and empty many tables, and none of that has to survive a power cut.
    with Postgres(options="-c fsync=off") as postgres:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "DATABASE_URL": postgres.url})
    sys.exit(status)
