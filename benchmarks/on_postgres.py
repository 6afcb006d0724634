"""Run a command against a throwaway PostgreSQL: python -m benchmarks.on_postgres make test"""

import os
import subprocess
import sys

from tests.support.harness import Postgres

if __name__ == "__main__":
    with Postgres() as postgres:
        status = subprocess.call(sys.argv[1:], env={**os.environ, "DATABASE_URL": postgres.url})
    sys.exit(status)
