"""Which models an erasure takes away."""

import numpy as np
import pytest

from ranking.fitting import CategoryFitter
from ranking.model import WordModel
from triage.categories import jobs
from triage.categories.learning import refit
from triage.categories.matrix.ledger import mark_stale
from triage.categories.models import ModelVersion, ScreenFit, TrainingSet, Word
from triage.categories.screen.screening import refit_screen
from triage.categories.screen.sweeps import start_screening
from triage.categories.verdicts import set_verdicts
from triage.governance.protection.erasure import erase_messages
from triage.governance.protection.models import Purge
from triage.governance.protection.purging import purge_words

MARKER = "zqxmarker"


@pytest.fixture
def fitted(water, make_category, receive):
    make_category("food", "food")
    texts = [f"{need} truck {number} is late" for need in ("water", "food") for number in range(20)]
    return receive(*texts, f"no water, says {MARKER}")


def versions():
    return set(ModelVersion.objects.values_list("pk", flat=True))


def models_with(word_id):
    stored = ModelVersion.objects.values_list("weights", flat=True)
    return sum(np.isin(word_id, WordModel.from_bytes(weights).word_ids) for weights in stored)


@pytest.mark.parametrize("how", ["erasure", "redaction"])
def test_no_model_keeps_a_word_that_has_gone(how, fitted, water, work, api, admin):
    word_id = Word.objects.get(text=MARKER).pk
    mark_stale([water.pk])
    work()
    assert models_with(word_id) == 3
    if how == "erasure":
        erase_messages(fitted[-1:])
    else:
        api(admin).post(f"/api/v1/messages/{fitted[-1]}/redactions/", {"passage": MARKER})
    work("protection")
    assert (models_with(word_id), len(versions()), Purge.objects.count()) == (0, 2, 0)


def test_a_message_that_taught_no_model_costs_no_refit(fitted, receive, work):
    before, late = versions(), receive("ask zqxother")
    erase_messages(late)
    work("protection")
    assert versions() == before
    assert not (Purge.objects.exists() or Word.objects.filter(text="zqxother").exists())


def test_only_the_models_that_it_taught_go(fitted, water, receive, work):
    late = receive("ask zqxother")
    mark_stale([water.pk])
    work()
    waters = set(water.versions.values_list("pk", flat=True))
    others = versions() - waters
    erase_messages(late)
    work("protection")
    assert versions() == others | {water.versions.get().pk} and versions().isdisjoint(waters)


def test_an_older_model_goes_though_the_newest_never_saw_the_message(fitted, water, work, monkeypatch):
    word_id = Word.objects.get(text=MARKER).pk
    monkeypatch.setattr(refit, "_sample", lambda rows: rows[:30])
    mark_stale([water.pk])
    work()
    erase_messages(fitted[-1:])
    work("protection")
    assert models_with(word_id) == 0


def test_a_model_from_an_earlier_release_may_have_seen_anything(fitted, receive, work):
    before = versions()
    TrainingSet.objects.all().delete()
    erase_messages(receive("ask zqxother"))
    work("protection")
    assert versions().isdisjoint(before)


def test_a_fit_that_is_running_at_the_erasure_goes_too(fitted, water, receive, work, monkeypatch):
    late, fit = receive("no water, ask zqxother"), CategoryFitter.fit
    word_id = Word.objects.get(text="zqxother").pk

    def erase_and_fit(*arguments):
        erase_messages(late)
        purge_words()
        return fit(*arguments)

    mark_stale([water.pk])
    with monkeypatch.context() as patch:
        patch.setattr(CategoryFitter, "fit", erase_and_fit)
        jobs.refit()
    assert models_with(word_id) == 1
    work("protection")
    assert models_with(word_id) == 0


def test_the_screen_forgets_a_message_that_staff_kept(abuse, receive, work):
    start_screening({"abuse": abuse})
    kept = receive(f"he comes at night, says {MARKER}")
    set_verdicts(None, abuse, kept, "yes")
    work()
    work()
    taught = ScreenFit.load().by_words
    mark_stale([abuse.pk])
    assert not refit_screen()  # Its lessons are the same.
    erase_messages(kept)
    jobs.teach_screen()  # This need not wait for the purge.
    assert bytes(ScreenFit.load().by_words) != bytes(taught)
