from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from ingest.attachments import file_at, position_at
from ingest.crypto import encrypt
from ingest.fetching import fetch_due
from ingest.intake import Incoming, store
from ingest.models import Attachment, AttachmentFile, Message
from tests.support.fake_gateway import Answer
from triage.categories.models import Bar
from triage.categories.screen.sweeps import start_screening
from triage.detection.places.models import Edition
from triage.gazetteer.models import Place
from triage.governance.protection.replaying import replay_journal
from triage.governance.protection.retention import apply_retention, set_retention

NUMBER, SOUND = "+256772123456", b"OggS\x00\xff" * 100
HERE = position_at("3.0123", "34.0456", "Behind the school")


@pytest.fixture
def send(line, fake, work):
    """`send()` is the address of a message with a voice note and a position, triaged and fetched."""

    def take(text="", content_type="audio/ogg", sender=f"whatsapp:{NUMBER}", attachments=None):
        fake.answer = lambda seen: Answer(200, SOUND, {"Content-Type": content_type})
        attachments = [file_at(fake.url, content_type), HERE] if attachments is None else attachments
        ((pk, _is_new),) = store(line, [Incoming(text, sender, attachments=attachments)])
        fetch_due()
        work()
        return f"/api/v1/messages/{pk}/"

    return take


@pytest.fixture
def abuse(make_category):
    category = make_category("Abuse", "raped", restricted=True)
    start_screening({"abuse": category})
    return category


@pytest.fixture
def places(db):
    def square(west, south, side):
        return [[west, south], [west + side, south], [west + side, south + side], [west, south + side]]

    def add(name, level, parent=None, **fields):
        return Place.objects.create(name=name, pcode=name, level=level, parent=parent, **fields)

    region = add("Region", 1, boundary=[[square(33, 2, 3)]])
    district = add("Kotido", 2, region, boundary=[[square(34, 3, 1), square(34.6, 3.6, 0.2)]])
    add("Camp", 3, district, lon=34.3, lat=3.3, added_by_staff=True)
    add("Far district", 2, add("Far region", 1, lon=10.1, lat=10), lon=10.2, lat=10)
    Edition.objects.create(pk=1)


def page_of(client, url):
    return client.get(url.removeprefix("/api/v1") + "context/").text


def test_a_message_says_what_came_and_staff_open_it(send, api, pages, make_user):
    url, user = send(), make_user()
    message = api(user).get(url).json()
    voice, position = message["attachments"]
    assert (message["text"], message["channel"], voice["kind"], position["kind"]) == (
        "",
        "whatsapp",
        "voice",
        "position",
    )
    assert message["fields"]["channel"] == "whatsapp"
    assert api(user).get(voice["url"]).content == SOUND
    part = api(user).get(voice["url"], headers={"Range": "bytes=2-5"})
    assert (part.status_code, part["Content-Range"], part.content) == (206, "bytes 2-5/600", SOUND[2:6])
    assert api(user).get(position["url"]).json()["coordinates"] == [34.0456, 3.0123]
    assert [api(user).get(f"{url}attachments/{number}/").status_code for number in (0, 3, 10**9)] == [404] * 3
    assert all(
        words in pages(user).get("/inbox/?q=").text for words in ("[Voice note] [Position]", "WhatsApp")
    )
    shown = page_of(pages(user), url)
    assert all(words in shown for words in ("<audio", "3.0123, 34.0456", "By WhatsApp"))
    assert "SMS:" not in shown


@pytest.mark.parametrize(
    "content_type", ["text/html", "image/svg+xml", "application/javascript", "image/png"]
)
def test_no_file_can_run_as_a_page(send, pages, make_user, content_type):
    answer = pages(make_user()).get(f"{send(content_type=content_type)}attachments/1/")
    assert answer["Content-Security-Policy"].startswith("sandbox;")
    assert (answer["X-Content-Type-Options"], "no-store" in answer["Cache-Control"]) == ("nosniff", True)
    served = (
        answer["Content-Type"],
        answer["Content-Disposition"].split(";")[0],
        answer["Content-Disposition"][-4:-1],
    )
    assert served == (
        ("image/png", "inline", "png")
        if content_type == "image/png"
        else ("application/octet-stream", "attachment", "bin")
    )


def test_where_the_screen_is_on_others_see_a_place_until_cleared_staff_release_it(
    send, abuse, places, api, pages, make_user
):
    url, other, cleared = send("look at this"), make_user("admin"), make_user("analyst", [abuse])

    def opens(user):
        statuses = {api(user).get(f"{url}attachments/{number}/").status_code for number in (1, 2)}
        shown = [page_of(pages(user), url), api(user).get(f"{url}attachments/").text]
        told = {secret in each for each in shown for secret in ("3.0123", "34.0456", "Behind the school")}
        assert (statuses, told) in (({200}, {True}), ({403}, {False}))
        return statuses == {200}

    def waiting(user):
        count = len(api(user).get("/api/v1/attachments/waiting/").json()["results"])
        assert ("look at this" in pages(user).get("/attachments/").text) == bool(count)
        assert ("wait for you to release" in pages(user).get("/outbox/").text) == bool(count)
        return count

    assert api(other).get(url).json()["place"] == "Kotido"
    assert (opens(other), opens(cleared), waiting(other), waiting(cleared)) == (False, True, 0, 1)
    assert api(other).post(f"{url}attachments/release/").status_code == 403
    assert api(other).post(f"{url}removals/", {"attachment": 1}).status_code == 403
    assert api(cleared).post(f"{url}attachments/release/").status_code == 204
    assert (opens(other), waiting(cleared)) == (True, 0)
    api(cleared).delete(f"{url}attachments/release/")
    assert (opens(other), waiting(cleared)) == (False, 1)


def test_a_release_leaves_out_a_file_that_nobody_could_open_yet(
    send, abuse, line, fake, work, api, make_user
):
    ((pk, _),) = store(line, [Incoming("", NUMBER, attachments=[HERE, file_at(fake.url)])])
    work()
    url, cleared = f"/api/v1/messages/{pk}/attachments/", api(make_user("analyst", [abuse]))
    assert cleared.get(f"{url}2/").status_code == 409
    cleared.post(f"{url}release/")
    fetch_due()
    assert [each["locked"] for each in api(make_user()).get(url).json()["results"]] == [False, True]


def test_a_hold_or_a_bar_hides_even_a_released_attachment(send, abuse, api, make_user):
    url, cleared, barred = send(), make_user("analyst", [abuse]), make_user("analyst", [abuse])
    message = Message.objects.get()
    api(cleared).post(f"{url}attachments/release/")
    api(cleared).post("/api/v1/decisions/", {"action": "yes", "category": "abuse", "messages": [message.pk]})
    Bar.objects.create(user=barred, message=message, sender=message.sender)
    statuses = [api(user).get(f"{url}attachments/1/").status_code for user in (cleared, barred, make_user())]
    assert statuses == [200, 404, 404]


def test_a_position_places_a_message_before_its_text_does(send, places, api, make_user):
    expected = {
        (3.5, 34.5): "Kotido",
        (3.7, 34.7): "Region",
        (3.31, 34.31): "Camp",
        (10, 10): "Far district",
        (-3, 34): None,
    }
    client = api(make_user())
    for number, ((lat, lon), name) in enumerate(expected.items()):
        url = send(sender=f"telegram:{number}", attachments=[position_at(str(lat), str(lon))])
        assert client.get(url).json()["place"] == name


def test_messages_with_one_caption_are_not_folded(send, pages, make_user):
    for number in range(2):
        send("our pump", sender=f"telegram:{number}")
    shown = pages(make_user()).get("/inbox/?q=pump").text
    assert (shown.count("<li data-ids"), shown.count(">Telegram<")) == (2, 2)


@pytest.mark.parametrize("how", ["erasure", "retention"])
def test_erasure_and_retention_take_attachments(send, api, make_user, work, time_machine, how):
    url, admin = send(), make_user("admin")
    if how == "erasure":
        api(admin).delete(f"{url}sender/")
    else:
        time_machine.shift(timedelta(days=9))
        set_retention(admin, message_days=7)
        apply_retention()
    assert (Attachment.objects.count(), AttachmentFile.objects.count(), Message.objects.get().attached) == (
        0,
        0,
        None,
    )


def test_a_removed_attachment_stays_removed_in_a_restored_backup(
    send, places, api, make_user, work, django_capture_on_commit_callbacks
):
    url, supervisor = send(), api(make_user("supervisor"))
    assert api(make_user()).post(f"{url}removals/", {"attachment": 1}).status_code == 403
    with transaction.atomic():
        with django_capture_on_commit_callbacks(execute=True):
            assert [
                supervisor.post(f"{url}removals/", {"attachment": each}).status_code for each in (1, 2, 2)
            ] == [204] * 3
        transaction.set_rollback(True)  # The database is now as an older backup has it.
    assert AttachmentFile.objects.exists()
    replay_journal()
    work("places")
    assert set(Attachment.objects.values_list("state", "source_encrypted")) == {("removed", "")}
    assert (AttachmentFile.objects.count(), Message.objects.get().entry.place) == (0, None)


def test_the_json_endpoint_takes_attachments(line, client, fake):
    attachments = [{"url": fake.url, "content_type": "image/png"}, {"latitude": 0, "longitude": 34.5}, "?"]
    login = {"Authorization": f"Bearer {line.secret}"}
    client.post(
        "/api/v1/messages/", {"sender": NUMBER, "attachments": attachments}, "application/json", headers=login
    )
    assert list(Attachment.objects.values_list("kind", "state")) == [
        ("picture", "waiting"),
        ("position", "ready"),
        ("file", "missing"),
    ]


def test_a_plain_sms_makes_no_query_about_attachments(line, places, work, receive):
    with CaptureQueriesContext(connection) as queries:
        receive("no water")
    assert not [query for query in queries if "ingest_attachment" in query["sql"]]


def test_a_bulk_reply_counts_only_sms(send, api, make_user):
    ids = [
        int(send("no water", sender=each, attachments=[]).split("/")[-2]) for each in ("telegram:1", NUMBER)
    ]
    plan = api(make_user()).post("/api/v1/bulk-replies/preview/", {"messages": ids, "text": "a" * 200}).json()
    assert (plan["recipients"], plan["segments"]) == (2, 2)


COORDINATES = st.one_of(st.floats().map(str), st.floats(-90, 90).map(str), st.text(max_size=4))


@given(COORDINATES, COORDINATES, st.text(st.characters(), max_size=9))
def test_any_position_is_missing_or_can_be_read_back(latitude, longitude, label):
    kind, source = position_at(latitude, longitude, label)
    if source:
        position = Attachment(kind=kind, state="ready", source_encrypted=encrypt(source)).position
        assert position[:2] == (float(latitude), float(longitude))
        assert abs(position.latitude) <= 90
