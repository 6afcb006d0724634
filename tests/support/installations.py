"""For tests that start, stop and break whole installations."""

import subprocess
import sys
import tarfile

import pytest

from tests.support.harness import PATIENCE_SECONDS, ROOT

RELEASE = ROOT / "tests/triage/releases/0.1.0"
KILL = "lambda *_, **__: os.kill(os.getpid(), 9)"

on_both_databases = pytest.mark.parametrize("scaled", [False, True], ids=["SQLite", "PostgreSQL"])


def unpack_data_folder(deployment):
    with tarfile.open(RELEASE / "data.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(deployment.folder)


def run_python(deployment, *arguments):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=deployment.environment | {"DJANGO_SETTINGS_MODULE": "triage.settings"},
        cwd=ROOT,
        input="",
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def run_changed(deployment, change, *command):
    """Runs a command after `change`, which is Python that makes it fail at a chosen moment."""
    script = f"import os, django; django.setup()\n{change}\nfrom triage.cli import main; main()"
    return run_python(deployment, "-c", script, *command)


def refusal(deployment, *command):
    """The one line with which the command fails."""
    done = deployment.run(*command, check=False, timeout=PATIENCE_SECONDS)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr
