import pytest

from ingest.intake import Incoming, store
from ingest.languages import message_languages
from triage.categories import jobs
from triage.categories.backlog import pending_count
from triage.categories.models import Rereading, Word
from triage.core.models import RegionalSettings
from triage.core.regional import store_first_languages, store_served_settings, store_settings
from triage.pipeline.jobs import triage_new_messages


def test_a_change_is_pending_from_the_start_to_the_end(make_category, receive, work):
    make_category("food", "manger")
    receive("nous mangerons demain")
    store_settings(languages=["fr"])
    for step in (jobs.follow_vocabulary, jobs.reread, jobs.refit, jobs.sweep_languages):
        assert pending_count() > 0
        step()
    assert pending_count() == 0


def test_a_worker_with_another_environment_follows_the_stored_setting(receive, work, settings):
    store_settings(languages=["fr"])
    receive("nous mangerons demain")
    settings.MESSAGE_LANGUAGES = ["sw"]
    assert (jobs.follow_vocabulary(), Rereading.objects.count(), message_languages()) == (0, 0, ["fr"])


def test_old_and_new_words_always_have_stems_of_the_same_languages(receive):
    def stems():
        return set(Word.objects.filter(text__startswith="flood").values_list("stem", flat=True))

    receive("flooding")
    store_settings(languages=["sw"])
    store(None, [Incoming(text="flooded")])
    triage_new_messages()
    assert stems() == {"flood"}
    jobs.follow_vocabulary()
    assert stems() == {"flooding", "flooded"}


@pytest.mark.parametrize(
    ("start", "stored", "environment", "expected"),
    [
        (store_served_settings, ["sw"], "fr", ["fr"]),
        (store_served_settings, ["sw"], "", ["sw"]),
        (store_served_settings, [], "", ["en"]),
        (store_first_languages, ["sw"], "fr", ["sw"]),
        (store_first_languages, [], "fr", ["fr"]),
        (store_first_languages, [], "", []),
    ],
)
def test_only_serve_replaces_the_setting(db, settings, monkeypatch, start, stored, environment, expected):
    store_settings(languages=stored)
    monkeypatch.setenv("TRIAGE_LANGUAGES", environment)
    settings.MESSAGE_LANGUAGES = [environment or "en"]
    start()
    assert RegionalSettings.load().languages == expected
