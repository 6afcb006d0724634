"""Serve sample data from a folder of its own, and print a login."""

import argparse
import os

from triage.commands import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    serve.add_arguments(parser)
    parser.add_argument(
        "--folder", default="demo-data", help="where the demo keeps its data (default: demo-data)"
    )


def run(options: argparse.Namespace) -> None:
    # Whatever points at a real installation must not reach the demo.
    for name in [name for name in os.environ if name.startswith(("TRIAGE_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]
    os.environ["TRIAGE_DATA_DIR"] = options.folder

    from triage.core.startup import open_database

    open_database()
    from django.db import connection

    from triage.demo.sample import new_login

    username, password = new_login()
    connection.close()
    print(f"Username: {username}\nPassword: {password}")
    serve.run(options)
