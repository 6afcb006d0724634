from unittest.mock import Mock

import pytest

from ingest.intake import Incoming, store
from ingest.models import Outgoing
from tests.lexicons.test_language_detection import ACHOLI, ENGLISH
from triage.categories.backlog import pending_count
from triage.categories.models import Entry, LanguageSweep
from triage.categories.reading import message_language
from triage.core.regional import store_settings
from triage.pipeline.batches import triage_batch

SWAHILI, KREYOL = "Hatuna maji kambini tangu jana asubuhi", "Nou pa gen dlo depi twa jou"
FRENCH = "Nous n'avons pas d'eau depuis trois jours"


@pytest.fixture(autouse=True)
def three_languages(db):
    store_settings(languages=["en", "sw", "ht"])


def languages(*ids):
    found = dict(Entry.objects.values_list("pk", "language"))
    return [found[pk] for pk in ids]


def test_lists_and_exports_filter_by_the_detected_language(receive, supervisor, listed, api):
    english, swahili, french = receive(ENGLISH[0], SWAHILI, FRENCH)
    found = [listed(supervisor, language=code) for code in ("en", "sw", "swa", "und", "so")]
    assert found == [[english], [swahili], [swahili], [french], []]
    exported = b"".join(api(supervisor).get("/api/v1/export/", {"language": "sw"}).streaming_content).decode()
    assert SWAHILI in exported and FRENCH not in exported


@pytest.mark.parametrize("at_once", [False, True])
def test_a_short_text_follows_what_its_sender_wrote_before(receive, write, at_once):
    texts = ["1", SWAHILI, "ok", "thanks", FRENCH, KREYOL, "2"]
    ids = receive(*texts, sender="+256772000001") if at_once else [*map(write, texts)]
    assert languages(*ids) == ["", "sw", "sw", "sw", "", "ht", "ht"]
    assert languages(*receive("ok")) == [""]


def test_a_correction_reaches_the_short_texts_that_followed_it(write, call, supervisor, listed):
    ids = [*map(write, [SWAHILI, "ok", ENGLISH[0], "ok"])]
    call(supervisor, f"messages/{ids[0]}/language", "put", language="ht")
    assert languages(*ids) == ["ht", "ht", "en", "en"]
    assert sorted(listed(supervisor, language="ht")) == ids[:2]


def test_a_restricted_message_tells_its_language_only_to_its_own_case(abuse, write, make_user, call):
    secret = write(f"{SWAHILI}, raped")
    call(make_user(categories=[abuse]), "decisions", action="yes", category="abuse", messages=[secret])
    (imported,) = store(None, [Incoming("ok", "+256772123456")], "import")
    assert languages(write("ok"), imported.id) == ["sw", ""]


def test_the_acknowledgement_is_in_the_persons_language(line, supervisor, call, receive, write, work):
    write(KREYOL)
    texts = {"sw": "Tumepokea", "ht": "Nou resevwa l"}
    call(supervisor, "acknowledgement", "put", enabled=True, text="Received", translations=texts)
    write("ok")
    receive(SWAHILI, FRENCH)
    work("replies")
    sent = Outgoing.objects.order_by("in_reply_to").values_list("text", flat=True)
    assert list(sent) == ["Nou resevwa l", "Tumepokea", "Received"]


def test_a_rule_follows_the_first_message_or_a_follow_up(water, supervisor, owner, call, write, receive):
    call(supervisor, "assignment-rules", language="sw", assignee=f"user-{owner.pk}")
    ids = [*receive(SWAHILI), write("1")]
    call(supervisor, "decisions", action="yes", category="water", messages=ids)
    assert list(owner.cases.values_list("pk", flat=True)) == ids[:1]
    write(SWAHILI)
    assert sorted(owner.cases.values_list("pk", flat=True)) == ids


def test_a_row_shows_the_translation_and_the_keyword_that_matched_it(water, supervisor, pages, receive):
    receive(KREYOL, translation="No water for three days")
    page = pages(supervisor).get("/inbox/?category=water").text
    assert KREYOL in page and "No water for three days" in page and '<b dir="auto">water</b>' in page


def test_an_imported_language_is_kept_and_an_empty_cell_is_detected(command, tmp_path, work):
    (file := tmp_path / "old.csv").write_text(f"text,language\n{SWAHILI},Haitian Creole\n{SWAHILI}!,\n")
    command("import_messages", file)
    work()
    assert list(Entry.objects.order_by("pk").values_list("language", flat=True)) == ["ht", "sw"]


def test_stored_messages_follow_the_lines_languages_but_a_given_one_stays(
    receive, write, call, supervisor, work, monkeypatch
):
    monkeypatch.setattr(message_language, "SWEEP_STEP", 2)
    ids = [*receive(SWAHILI, language="Kreyòl"), *receive(FRENCH, FRENCH, SWAHILI)]
    ids += [write(FRENCH), write("ok")]
    call(supervisor, f"messages/{ids[1]}/language", "put", language="en")
    call(supervisor, f"messages/{ids[2]}/language", "put", language="")
    for line, expected in [(["en", "fr"], ["", "fr", "fr"]), (["so"], ["so", "so", "so"])]:
        store_settings(languages=line)
        work()
        assert languages(*ids) == ["ht", "en", "", *expected]


def test_messages_from_before_an_upgrade_get_a_language(receive, work):
    ids = receive(SWAHILI)
    LanguageSweep.objects.all().delete()
    Entry.objects.update(language="")
    assert pending_count() == 1
    work()
    assert (languages(*ids), pending_count()) == (["sw"], 0)


def test_messages_do_not_wait_for_a_detector_that_cannot_load(receive, work, monkeypatch):
    work()
    message_language.detector_for.cache_clear()
    store(None, [Incoming(SWAHILI)])
    with monkeypatch.context() as patch:
        patch.setattr("lexicons.language_detection._whole_model", Mock(side_effect=OSError))
        triage_batch()
    assert list(Entry.objects.values_list("language", "unreadable")) == [("", False)]
    work()
    assert Entry.objects.get().language == "sw"


def test_a_language_set_while_the_sweep_reads_is_kept(receive, call, supervisor, work, monkeypatch):
    (pk,) = receive(SWAHILI)
    LanguageSweep.objects.all().delete()
    Entry.objects.update(language="")

    def detect_then_set(*arguments, detect=message_language._detect):
        detect(*arguments)
        call(supervisor, f"messages/{pk}/language", "put", language="ht")

    monkeypatch.setattr(message_language, "_detect", detect_then_set)
    work()
    assert languages(pk) == ["ht"]


def test_a_program_may_give_a_language_and_one_that_cannot_be_read_refuses_nothing(line, client, work):
    given = ["HT", "hat", " kreyol ayisyen", "so-SO", "n/a", "und", "nil", "", None, 7, {"code": "ht"}]
    body = [{"sender": None, "text": SWAHILI, "language": language} for language in given]
    headers = {"Authorization": f"Bearer {line.secret}"}
    assert client.post("/api/v1/messages/", body, "application/json", headers=headers).status_code < 300
    work()
    assert languages(*sorted(Entry.objects.values_list("pk", flat=True))) == [*["ht"] * 3, "so", *["sw"] * 7]


def test_a_language_that_the_detector_lacks_is_learnt_from_those_given(receive):
    store_settings(languages=["en", "ach"])
    old, *english = receive("lutino pe tye ki cam i gangwa", *ENGLISH)
    assert languages(old) == [""]
    receive(*ACHOLI, language="ach")
    assert languages(old, *receive("pii otum woko i kem")) == ["ach", "ach"]
    assert set(languages(*english)) == {"en"}
