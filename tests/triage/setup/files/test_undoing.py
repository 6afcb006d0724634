import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest.models import Message, Sender
from ingest.senders import find_sender
from ingest.tables.reader import Upload
from lexicons.errors import InputError
from lexicons.keywords import Keyword
from triage.categories.keywords import edit_keywords
from triage.categories.models import Category, Entry, State, Verdict
from triage.fields.models import Value
from triage.governance.protection.erasure import erase_number
from triage.setup.files import storing, undoing
from triage.setup.files.importing import ImportOptions, MessageFile
from triage.setup.files.models import Import

ANN, BEN = "+256772000001", "+256772000002"
FILE = f"text,sender,category,sex\nno water,{ANN},Watr,F\nno food,{BEN},Food,M\nSTOP,{BEN},,\n"


@pytest.fixture
def client(api, supervisor):
    return api(supervisor)


@pytest.fixture
def load(client, work):
    """Imports a file, and gives its address."""

    def run(content):
        file = SimpleUploadedFile("old.csv", content.encode())
        url = f"/api/v1/imports/{client.post('/api/v1/imports/', {'file': file}, 'multipart').json()['id']}/"
        client.post(url + "start/")
        work("files")
        return url

    return run


@pytest.fixture
def undo(client, work):
    def run(url):
        assert client.post(url + "undo/").status_code == 200
        work("files")
        return client.get(url + "undo/").json()

    return run


def texts():
    return sorted(Message.objects.exclude(entry__state=State.ERASED).values_list("text", flat=True))


def pk_of(text):
    return Message.objects.get(text=text).pk


def test_an_undo_leaves_only_the_stop_and_the_file_can_be_imported_again(
    load, undo, ready_made, listed, admin
):
    url = load(FILE)
    assert undo(url) == {"state": "undone", "obstacle": "", "spared": 0, "removed": 3, "categories": []}
    assert not any([texts(), listed(admin), *(each.objects.exists() for each in (Category, Verdict, Value))])
    assert (find_sender(BEN).opted_out, [each.number for each in Sender.objects.all()]) == (True, [""])

    load(FILE.replace("Watr", "Water"))
    assert undo(url)["removed"] == 3  # A second undo takes nothing of the new import.
    assert texts() == ["STOP", "no food", "no water"]


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("post", "decisions/", {"action": "yes", "category": "water"}),
        ("post", "decisions/", {"action": "spam", "overwrite": True}),
        ("post", "messages/{}/notes/", {"text": "called her"}),
        ("post", "messages/{}/replies/", {"text": "A truck is coming"}),
        ("put", "messages/{}/fields/", {"fields": {"age": "30"}}),
        ("put", "messages/{}/quote/", {}),
    ],
)
def test_what_staff_worked_on_is_spared_and_the_mended_file_does_not_double_it(
    method, path, body, load, undo, client, water, line, ready_made
):
    url, pk = load(FILE), pk_of("no water")
    body = body | {"messages": [pk]} if path == "decisions/" else body
    assert getattr(client, method)("/api/v1/" + path.format(pk), body).status_code < 300
    assert client.get(url + "undo/").json()["spared"] == 1
    assert (undo(url)["spared"], texts()) == (1, ["no water"])
    assert list(Category.objects.all()) == [water]

    mended = f"text,sender,category,date\nno water,{ANN},Wells,2026-03-14\nno food,{BEN},,2026-03-15\n"
    assert [client.get(load(mended)).json()["added"] for _ in range(2)] == [1, 0]
    assert Verdict.objects.get(category__name="Wells").message_id == pk


def test_a_new_category_that_staff_have_built_on_stays(load, undo):
    url = load(FILE)
    edit_keywords(None, Category.objects.get(name="Food"), [Keyword("rice")])
    assert undo(url)["categories"] == ["Food"]


def test_messages_that_were_here_lose_only_what_the_file_gave_them(
    load, undo, ready_made, decide, admin, work
):
    load("id,text,category\n1,maji,Water\n2,asante,Water\n")
    url = load(
        "id,text,category,sex,urgent,translation,language\n1,maji,Food,F,1,no water,so\n2,asante,Food\n"
    )
    entry = Entry.objects.filter(message__external_id="1").values_list(
        "urgent_marked", "translation", "language"
    )
    assert entry.get() == (True, "no water", "so")
    decide(admin, "no", pk_of("asante"), category="food", overwrite=True)
    assert undo(url)["removed"] == 0
    assert (entry.get()[:2], entry.get()[2] == "so", Value.objects.exists()) == ((None, ""), False, False)
    assert sorted(Verdict.objects.values_list("category__slug", "answer")) == [
        ("food", "no"),
        *[("water", "yes")] * 2,
    ]


def test_an_undo_tells_nothing_of_a_restricted_message_and_opens_none(
    load, undo, client, abuse, make_user, decide, receive, listed, supervisor, pages
):
    content = f"text,sender\nshe was raped,{ANN}\nhe was raped,{BEN}\nno water,\n"
    url, cleared = load(content), make_user("analyst", [abuse], is_limited=False)
    follow_up = receive("it happened again", sender=BEN)
    decide(cleared, "yes", pk_of("she was raped"), category="abuse")
    assert client.get(url + "undo/").json()["spared"] == 0
    assert [undo(url)[name] for name in ("spared", "removed")] == [0, None]
    assert "Messages removed" not in pages(supervisor).get(url.removeprefix("/api/v1")).text
    assert (listed(supervisor), set(listed(cleared))) == ([], {pk_of("she was raped"), *follow_up})
    assert [client.get(load(content)).json()["added"] for _ in range(2)] == [3, 0]
    assert texts().count("she was raped") == 1


def test_a_stop_that_the_file_ended_applies_again(load, undo, receive):
    receive("STOP", sender=ANN)
    Sender.objects.update(opted_at="2026-01-01T00:00Z")
    url = load(f"text,sender,date\nSTART,{ANN},2026-03-14\n")
    assert not find_sender(ANN).opted_out
    undo(url)
    assert find_sender(ANN).opted_out


def test_someone_who_was_erased_does_not_come_back_after_an_undo(load, undo):
    url = load(FILE)
    erase_number(None, ANN)
    undo(url)
    load(FILE)
    assert texts() == ["STOP", "no food"]


def test_an_undo_stops_its_running_import_and_goes_on_after_a_crash(db, monkeypatch):
    def start(content):
        file = MessageFile(Upload("old.csv", content.encode()), ImportOptions())
        return file.store(None, upload := file.record(None)), upload

    monkeypatch.setattr(storing, "BATCH_ROWS", 1)
    monkeypatch.setattr(undoing, "STEP", 1)
    (batches, upload), (others, _upload) = start(FILE), start("text,category\nrice,Food\nbeans,Watr\n")
    next(batches), next(batches), next(others)
    undoing.begin(None, upload)
    assert (list(batches), undoing.undo_step(), len(texts())) == ([], 1, 2)

    again, _upload = start(FILE)  # It finishes the undo first, or it would take `no food` for known.
    assert (sum(added for _rows, added in again), len(list(others))) == (3, 1)
    assert texts() == ["STOP", "beans", "no food", "no water", "rice"]


def test_an_import_that_was_stopped_can_be_undone(client, undo, monkeypatch, supervisor):
    monkeypatch.setattr(storing, "BATCH_ROWS", 1)
    next(MessageFile(Upload("old.csv", FILE.encode()), ImportOptions()).store(supervisor))
    client.delete(url := f"/api/v1/imports/{Import.objects.get().pk}/")
    assert (client.get(url).json()["state"], undo(url)["removed"]) == ("stopped", 1)


def test_an_older_import_says_that_it_cannot_be_undone(client, supervisor, command, pages, api, admin):
    pk = Import.objects.create(user=supervisor, state="done", added=3).pk
    assert "older version" in client.post(f"/api/v1/imports/{pk}/undo/").json()["detail"]
    assert "older version" in pages(supervisor).get(f"/imports/{pk}/").text
    assert api(admin).post(f"/api/v1/imports/{pk}/undo/").status_code == 404
    for asked in (pk, 10**30):
        with pytest.raises(InputError, match="older version"):
            command("undo_import", asked)
