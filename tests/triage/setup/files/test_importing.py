from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from ingest.models import Message, Outgoing, Sender
from ingest.tables.reader import Upload
from lexicons.errors import InputError
from triage.categories.access.visibility import visible_messages
from triage.categories.catalogue import ensure_category
from triage.categories.models import Category, Keyword, Verdict
from triage.categories.verdicts import set_verdicts
from triage.cli import run_command
from triage.setup.files import importing
from triage.setup.files.importing import ImportOptions, MessageFile

pytestmark = pytest.mark.django_db


def read(content, **options):
    return MessageFile(Upload("file.csv", content.encode()), ImportOptions(**options))


def import_file(content, **options):
    return sum(added for _, added in read(content, **options).store(None))


def verdicts():
    return set(Verdict.objects.values_list("message__text", "category__slug", "answer"))


def test_a_row_keeps_its_id_sender_date_and_place(settings):
    settings.COUNTRY = "UG"
    content = "ID;From;Date;District;Message\n7;772123456;14/03/2026 18:30;Kotido;no water\n"
    import_file(content, zone=ZoneInfo("Africa/Kampala"))
    message = Message.objects.get()
    assert (message.external_id, message.sender.number, message.place) == ("7", "+256772123456", "Kotido")
    assert (message.received_at, message.source) == (datetime(2026, 3, 14, 15, 30, tzinfo=UTC), "import")


@pytest.mark.parametrize("content", ["id,text\n1,yes\n2,yes\n3,yes\n", "text\nyes\nyes\nyes\n"])
def test_identical_rows_stay_apart_but_a_second_import_adds_nothing(content, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_ROWS", 2)
    assert [import_file(content), import_file(content)] == [3, 0]


def test_a_file_that_was_sorted_and_has_grown_adds_only_its_new_rows():
    import_file("text,date\nyes,2026-03-14\nno,2026-03-14\n")
    assert import_file("text,date\nno,14/03/2026\nyes,15/03/2026\nyes,14/03/2026\n") == 1


def test_two_spellings_of_one_number_are_one_sender_of_two_messages(settings):
    settings.COUNTRY = "UG"
    assert import_file("sender,text\n0772 123 456,yes\n+256772123456,yes\n") == 2
    assert Sender.objects.count() == 1


def test_labels_judge_only_the_categories_that_the_file_names():
    ensure_category(None, "Shelter")
    import_file("text,categories\na,Water; food\nb,water\nc,\n")
    assert verdicts() == {
        *[("a", "water", "yes"), ("b", "water", "yes"), ("c", "water", "no")],
        *[("a", "food", "yes"), ("b", "food", "no"), ("c", "food", "no")],
    }


def test_labels_reach_messages_that_are_here_but_never_override_a_person(make_user):
    import_file("text\na\nb\n")
    set_verdicts(make_user(), ensure_category(None, "water"), [Message.objects.get(text="a").pk], "no")
    assert import_file("text,categories\na,water\nb,water\n") == 0
    assert verdicts() == {("a", "water", "no"), ("b", "water", "yes")}


def test_a_message_labelled_as_restricted_is_hidden_from_others(make_user, work):
    ensure_category(None, "violence", restricted=True)
    import_file("text,categories\nsecret,violence\nopen,\n")
    work()
    assert [message.text for message in visible_messages(make_user("admin"))] == ["open"]


def test_urgent_labels_become_marks_once_the_messages_are_triaged(work):
    import_file("text,urgent\na,yes\nb,no\nc,\n")
    work("files")
    marks = dict(Message.objects.values_list("text", "entry__urgent_marked"))
    assert marks == {"a": True, "b": False, "c": None}


def test_history_sends_nothing(work):
    import_file("sender,text\n+256772123456,help people are dying\n+256772123457,STOP\n")
    work("alerts")
    assert (Message.objects.filter(stage="done").count(), Outgoing.objects.count()) == (2, 0)


def test_bad_rows_are_listed_and_the_others_are_kept():
    file = read("sender,date,text\n2.56772E+11,,a\n,soon,b\n,,c, d\n,2026-03-14,\n,,e\n")
    assert [rejection.where for rejection in file.rejections] == ["row 2", "row 3", "row 4"]
    assert (len(file), file.empty_count) == (1, 1)


def test_a_row_whose_category_cannot_be_named_is_rejected():
    assert [where for where, _ in read("text,categories\na,water\nb,???\n").rejections] == ["row 3"]


def test_free_text_taken_for_categories_changes_nothing():
    with pytest.raises(InputError, match="names 501 categories"):
        import_file("text,categories\n" + "".join(f"a,note {number}\n" for number in range(501)))
    assert not Category.objects.exists() and not Message.objects.exists()


def test_the_commands_report_what_they_did(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("triage.core.startup.open_database", lambda: None)
    keywords, messages = tmp_path / "keywords.csv", tmp_path / "messages.csv"
    keywords.write_text("Category;Word;Strength\nWater;pump;\nwater;well;hint\n")
    messages.write_text("Q1,Date\nno water,03/04/2026\nno food,soon\n")
    run_command("import_keywords", [str(keywords)])
    with pytest.raises(InputError, match="Rows rejected: 1"):
        run_command("import_messages", [str(messages), "--column=text=Q1", "--date-order=day-first"])

    printed = capsys.readouterr()
    assert printed.out == "Keywords added or changed: 2. Categories: 1.\nMessages imported: 1.\n"
    assert printed.err.startswith("messages.csv, row 3: sent_at “soon” is not a date")
    assert set(Keyword.objects.values_list("text", "strength")) == {("pump", "strong"), ("well", "hint")}
    assert Message.objects.get().received_at.month == 4
