import pytest

from lexicons.keywords import Keyword
from ranking.fitting import CategoryFitter
from triage.categories import jobs
from triage.categories.backlog import REFIT_JOB, pending_count
from triage.categories.catalogue import remove_category
from triage.categories.keywords import edit_keywords
from triage.categories.learning import refit
from triage.categories.verdicts import set_verdicts
from triage.core.failures import failures, record_failure
from triage.governance.protection import purging
from triage.governance.protection.models import Purge

BANNER = b"could not be updated"

pytestmark = pytest.mark.usefixtures("stopped_clock")


class Faults(dict):
    """What the fit of each slug raises. `tries` lists the fits that did."""

    def __init__(self):
        self.tries = []


@pytest.fixture
def faults(monkeypatch):
    faults, fit = Faults(), CategoryFitter.fit

    def fit_or_fail(fitter, slug, *arguments):
        if slug in faults:
            faults.tries.append(slug)
            raise faults[slug]
        return fit(fitter, slug, *arguments)

    monkeypatch.setattr(CategoryFitter, "fit", fit_or_fail)
    return faults


@pytest.fixture
def failing(water, receive, faults, work):
    """A message that a new keyword of `water` would match, had the refit not failed."""
    (pk,) = receive("the borehole is dry")
    faults["water"] = MemoryError("the borehole is dry")
    edit_keywords(None, water, [Keyword("borehole")])
    work()
    return pk


def test_a_failed_refit_is_shown_until_it_succeeds(
    failing, faults, work, wait, client, pages, api, make_user
):
    expert = make_user("expert")
    assert client.get("/healthz").json() == {"pending": 1, "problems": ["job_failing"]}
    assert BANNER in pages(expert).get("/type-in/").content
    assert BANNER not in pages(make_user("analyst")).get("/type-in/").content
    assert failures().get().error == "MemoryError"

    faults.clear()
    wait(seconds=2)
    work()
    assert client.get("/healthz").json() == {"pending": 0}
    assert BANNER not in pages(expert).get("/type-in/").content
    assert api(expert).get("/api/v1/categories/water/queue/").json()["results"][0]["keyword_match"]


def test_a_restricted_category_is_named_to_admins_and_cleared_staff(abuse, faults, work, pages, make_user):
    faults["abuse"] = MemoryError()
    work()
    users = [make_user("admin"), make_user("expert", [abuse]), make_user("expert")]
    assert [BANNER in pages(user).get("/type-in/").content for user in users] == [True, True, False]


def test_the_wait_doubles_up_to_five_minutes(failing, faults, work, wait):
    for seconds in (2, 4, 8, 16, 32, 64, 128, 256, 300, 300):
        faults.tries.clear()
        wait(seconds=seconds - 1)
        work()
        assert not faults.tries
        wait(seconds=1)
        work()
        assert faults.tries == ["water"]


def test_a_clock_that_is_set_back_does_not_lengthen_the_wait(failing, faults, work, wait):
    faults.clear()
    wait(hours=-3)
    work()
    assert pending_count() == 0


def test_other_categories_are_fitted_meanwhile(failing, make_category, work):
    others = [make_category(name, name) for name in ("food", "shelter")]
    work()
    for category in others:
        set_verdicts(None, category, [failing], "no")
    jobs.refit()
    assert [category.versions.latest("pk").no_count for category in others] == [1, 1]


def test_a_failure_to_prepare_the_messages_is_a_failure_too(water, work, monkeypatch):
    monkeypatch.setattr(refit, "corpus_of", lambda *_: 1 / 0)
    work()
    assert (failures().get().item, pending_count()) == (water.pk, 1)


def test_removing_the_category_ends_its_failure(failing, water, admin, work, client):
    remove_category(admin, water)
    work()
    assert client.get("/healthz").json() == {"pending": 0}


def test_a_failing_category_loses_the_model_that_saw_erased_words(failing, water, make_category, work):
    food = make_category("food", "food")
    work()
    old = {version.pk for category in (water, food) for version in category.versions.all()}
    purging.purge_later()
    purging.purge_words()
    assert purging.purge_models() == 0  # `food` is still to be fitted.
    work("protection")
    assert not Purge.objects.exists()
    assert not water.versions.exists()
    assert food.versions.get().pk not in old


def test_so_do_all_when_the_job_itself_keeps_failing(water, work):
    work()
    purging.purge_later()
    purging.purge_words()
    for _ in range(purging.MOST_REFIT_JOB_FAILURES):
        assert purging.purge_models() == 0
        record_failure(REFIT_JOB, MemoryError())
    assert purging.purge_models() == 1
    assert not water.versions.exists()
