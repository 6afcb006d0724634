from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from ingest.intake import Incoming, store
from ingest.models import Message, Outgoing, Sender
from ingest.tables.reader import Upload
from lexicons.errors import InputError
from triage.categories.access.visibility import visible_messages
from triage.categories.catalogue import ensure_category
from triage.categories.models import Category, Verdict
from triage.categories.verdicts import set_verdicts
from triage.cli import run_command
from triage.fields.models import Value
from triage.setup.files import storing
from triage.setup.files.importing import ImportOptions, MessageFile
from triage.setup.files.models import FileVersion, Import
from triage.setup.files.repeats import Repeats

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
    monkeypatch.setattr(storing, "BATCH_ROWS", 2)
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


LONG = [f"the bridge on road number {number} has been washed away" for number in range(8)]


@pytest.mark.parametrize(
    ("first", "second", "added"),
    [
        (["no water", "no tents"], ["no water", "no soap"], 2),
        (["no water", "no tents"], ["no water"], 1),
        (["no water", "no tents"], ["no soap", "no tents", "no water", "no water"], 2),
        (["no water", *LONG[:5]], [*LONG[2:], "no water"], 3),
    ],
    ids=["another file", "another short file", "sorted and grown", "cut and grown"],
)
@pytest.mark.parametrize("date", ["", "2026-03-14"])
def test_a_row_that_nothing_identifies_is_known_only_within_its_file(first, second, added, date):
    one, two = ("text,date\n" + "".join(f"{text},{date}\n" for text in texts) for texts in (first, second))
    import_file(one)
    assert Repeats(read(two), None).count_new() == added
    assert [import_file(each) for each in (two, one, two)] == [added, 0, 0]


def test_a_row_with_an_exact_time_is_known_in_any_file():
    import_file("text,date\nno water,2026-03-14 10:22\nno tents,2026-03-14 10:23\n")
    assert import_file("text,date\nno water,2026-03-14 10:22\nno soap,2026-03-14 10:24\n") == 1


def test_a_file_that_an_older_version_imported_adds_nothing():
    store(None, [Incoming("no water", repeat_key="row 1 None ")], "import")
    assert import_file("text\nno water\n") == 0


@pytest.mark.parametrize("names_gateway", [True, False])
def test_a_gateways_export_does_not_double_what_it_delivered(line, names_gateway):
    store(line, [Incoming("no water ", "+256772123456", "SM1"), Incoming("yes", "+256772123456", "7")])
    export = "From,Body,Sid\n+256772123456,no water ,SM1\n+256772999888,yes,7\n"
    assert import_file(export, gateway=line if names_gateway else None) == 1


def test_a_gateway_that_catches_up_does_not_double_its_export(line):
    import_file("From,Body,Sid\n+256772123456,no water ,SM1\n", gateway=line)
    assert not store(line, [Incoming("no water ", "+256772123456", "SM1")])[0].is_new


def test_a_telegram_id_is_never_a_phone_number(settings):
    settings.COUNTRY = "UG"
    import_file(
        "Contact UUID,URN Scheme,URN Value,Text\nc1,telegram,772555111,STOP\nc2,tel,772555111,hello\n"
    )
    assert {(each.number, each.opted_out) for each in Sender.objects.all()} == {
        ("telegram:772555111", True),
        ("+256772555111", False),
    }


def test_a_date_in_the_future_is_rejected():
    assert read("text,date\na,14/03/2062\n").rejections == [
        ("row 2", "the date “14/03/2062” is in the future")
    ]


@pytest.mark.parametrize("fully_coded", [True, False])
def test_a_row_without_a_label_stays_within_reach(fully_coded, water, work, listed, admin):
    import_file("text,category\nwe need water,\nhello,n/a\ndry pump,Water\n", fully_coded=fully_coded)
    work()
    thirsty, hello, _labelled = Message.objects.order_by("pk").values_list("pk", flat=True)
    assert (thirsty in listed(admin, category="water")) is not fully_coded
    assert set(listed(admin, lane="unsorted")) == ({thirsty, hello} if fully_coded else {hello})
    assert Category.objects.count() == 1


def test_any_column_can_be_a_field_the_translation_or_the_language(ready_made, abuse, work):
    columns = {"sex": "Q2", "translation": "Q3", "language": "Q4"}
    import_file(
        "text,Q2,Q3,Q4\nwe have no water at all today,femme,she was raped,Kiswahili\n", columns=columns
    )
    work()
    message = Message.objects.get()
    assert (message.entry.translation, message.entry.language) == ("she was raped", "sw")
    assert (Value.objects.get().value, message.restrictions.count()) == ("F", 1)
    with pytest.raises(InputError, match="no “Q9” column"):
        read("text\na\n", columns={"sex": "Q9"})


def test_undated_rows_make_no_trend(water, receive, work, api, admin):
    for back in range(1, 30):
        receive("no water", "hello", received_at=timezone.now() - timedelta(days=back))
    rows = "".join(f"water tanker missing {number},{{0}}\n" for number in range(60))

    def trends():
        work()
        found = api(admin).get("/api/v1/insights/").json()
        return bool(found["spikes"]), bool(found["rising_words"])

    import_file("text,date\n" + rows.format(""))
    assert trends() == (False, False)
    import_file("text,date\n" + rows.format(timezone.localdate()))
    assert trends() == (True, True)


def test_the_command_says_what_it_would_do_and_what_it_did(tmp_path, capsys, command, water):
    path = tmp_path / "messages.csv"
    path.write_text("Q1,Date,Label,Notes\nno water,03/04/2026,Watr,x\nno food,soon,,\nhello,,,\n")
    arguments = [str(path), "--column=text=Q1", "--date-order=day-first"]
    run_command("import_messages", [*arguments, "--dry-run"])
    printed = capsys.readouterr()
    assert printed.out == "New messages: 2. Without a date: 1. Rejected rows: 1.\n"
    for said in ("row 3: Date “soon”", "“Q1” (text)", "left out: “Notes”", "“Watr” is close to “water”"):
        assert said in printed.err
    assert not (Message.objects.exists() or Import.objects.exists() or FileVersion.objects.exists())

    with pytest.raises(SystemExit, match="1"):
        run_command("import_messages", [*arguments, "--label=watr=Water", "--partly-coded"])
    printed = capsys.readouterr()
    assert printed.out == "Messages imported: 2. Without a date: 1. Rejected rows: 1.\n"
    assert verdicts() == {("no water", "water", "yes")}
    assert command(*printed.err.split()[-2:]).startswith("Messages removed: 2.")
