"""What goes wrong beside a running server: deleted files, a full disk, and workers that die."""

import itertools
import shutil

import pytest

from tests.support.harness import wait_until
from tests.support.installations import migrated

pytestmark = pytest.mark.standalone

# Python imports this at its start. While the flag exists, the fit of `water` kills the slow worker.
KILLER = """
import os, signal, sys

if sys.orig_argv[-1] == "slow":
    from ranking.fitting import CategoryFitter

    fit = CategoryFitter.fit

    def fit_or_die(fitter, slug, *arguments):
        if slug == "water" and os.path.exists(os.path.join(os.path.dirname(__file__), "flag")):
            os.kill(os.getpid(), signal.SIGKILL)
        return fit(fitter, slug, *arguments)

    CategoryFitter.fit = fit_or_die
"""


@pytest.fixture
def post(deployment):
    gateway, numbers = deployment.add_gateway("line"), itertools.count()

    def send(text):
        message = {"id": str(next(numbers)), "sender": "+256772123456", "text": text}
        return deployment.http.post("/api/v1/messages/", json=message, headers=gateway)

    return send


def import_keywords(deployment, *rows):
    path = deployment.folder / "keywords.csv"
    path.write_text("\n".join(["category,keyword", *rows]))
    deployment.run("import_keywords", path)


def test_lists_stay_whole_when_the_cache_is_deleted(deployment, post):
    analyst, cache = deployment.add_user("reader", "analyst"), deployment.folder / "data/cache"
    deployment.serve()
    texts = []

    def post_and_list(text):
        texts.append(text)
        post(text).raise_for_status()
        deployment.settle()
        assert sorted(each["text"] for each in deployment.walk("/api/v1/messages/", analyst)) == sorted(texts)

    post_and_list("no water")
    shutil.rmtree(cache, ignore_errors=True)
    post_and_list("the roof fell")
    shutil.rmtree(cache, ignore_errors=True)
    deployment.run("add_category", "Abuse", "--restricted")
    import_keywords(deployment, "abuse,raped")  # The command needs the matrix too.
    post_and_list("my child is dying")
    for file in cache.glob("*/message_id"):
        file.unlink(missing_ok=True)  # A worker may be deleting an old folder.
    post_and_list("we need tents")
    assert "Traceback" not in (deployment.folder / "log").read_text()


def test_the_health_check_fails_while_intake_does(deployment, post):
    deployment.serve().settle()
    deployment.server.limit_files((deployment.folder / "data/triage.sqlite3-wal").stat().st_size + 100_000)
    wait_until(lambda: post("no water").status_code == 503)
    wait_until(lambda: deployment.http.get("/healthz").status_code == 503)
    assert "cannot_store" in deployment.http.get("/healthz").json()["problems"]

    deployment.server.limit_files()
    assert post("no water").is_success
    wait_until(lambda: deployment.http.get("/healthz").json() == {"pending": 0})


def test_a_refit_that_kills_its_worker_holds_up_no_other_and_is_tried_again(deployment):
    (deployment.folder / "sitecustomize.py").write_text(KILLER)
    (deployment.folder / "flag").touch()
    deployment.environment["PYTHONPATH"] = str(deployment.folder)
    import_keywords(deployment, "water,borehole", "weather,rain")
    deployment.serve()
    wait_until(lambda: deployment.http.get("/healthz").json() == {"pending": 1, "problems": ["job_failing"]})
    (deployment.folder / "flag").unlink()
    wait_until(lambda: deployment.http.get("/healthz").json() == {"pending": 0})


def test_workers_with_other_languages_follow_those_of_serve(tmp_path):
    with migrated(tmp_path, scaled=True, TRIAGE_LANGUAGES="en") as deployment:
        import_keywords(deployment, "food,manger")
        analyst, gateway = deployment.add_user("reader", "analyst"), deployment.add_gateway("line")
        deployment.environment = deployment.environment | {"TRIAGE_LANGUAGES": "fr"}
        deployment.launch("manage.py", "serve", "--port", deployment.port)
        wait_until(lambda: deployment.http.get("/healthz").is_success)
        for languages, lane in [("sw", "fast"), ("sw", "slow"), ("ht", "slow")]:
            deployment.environment = deployment.environment | {"TRIAGE_LANGUAGES": languages}
            deployment.launch_worker(lane)
        deployment.launch("-m", "celery", "-A", "triage.celery", "beat")
        message = {"sender": "+256772123456", "text": "nous mangerons demain"}
        deployment.http.post("/api/v1/messages/", json=message, headers=gateway).raise_for_status()
        deployment.settle()
        (entry,) = deployment.walk("/api/v1/categories/food/queue/", analyst)
        assert entry["keyword_match"]
