import subprocess
import sys

import pytest

from benchmarks.harness import ROOT


@pytest.mark.parametrize(
    ("start", "unwanted"),
    [
        ("import triage.wsgi", {"sklearn", "symspellpy", "wordfreq", "onnxruntime", "nltk", "celery"}),
        ("from triage import cli; cli.print_overview()", {"django", "numpy", "rich"}),
    ],
    ids=["web", "help"],
)
def test_start_up_loads_nothing_heavy(start, unwanted, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "triage.settings")
    script = f"{start}; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert not unwanted & set(loaded.stdout.splitlines()[-1].split())


def test_a_bad_setting_is_named(deployment):
    deployment.environment["TRIAGE_TIME_ZONE"] = "Kampala"
    done = deployment.run("add_category", "water", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "TRIAGE_TIME_ZONE" in done.stderr
