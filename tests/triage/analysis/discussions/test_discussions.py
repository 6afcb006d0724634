from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from ingest.chats import read_chats
from ingest.tables.reader import Upload
from ranking.discussions.analysis import analyse
from ranking.discussions.utterances import Utterance
from tests.triage.browser.actions import follow
from triage.analysis.discussions import blocks, chats
from triage.analysis.discussions.models import Block, Chat, Region
from triage.categories.access.restrictions import release, restrict
from triage.categories.models import Cause
from triage.desk.inbox.timeline import record
from triage.governance.protection.signals import retention_due

TALK = [
    ("Alpha", "Good morning"),
    ("Bravo", "The bridge at Kasese is down. How do we get the tarps across?"),
    ("Alpha", "Bravo, we could take the tarps by boat, because the bridge will take weeks"),
    ("+1 (555) 123\u20114567", "I agree, but the boat needs fuel. Call 0772 123456 <b>now</b>"),
    ("Bravo", "Alpha, I have fuel for the boat"),
    ("Alpha", "ok Bravo, bring the fuel and the tarps to the boat"),
    ("Delta", "Who has the office printer key?"),
    ("Foxtrot", "Delta, the printer key is with me"),
]
EXPORT = "".join(
    f"14/03/2026, 09:{at:02} - {name}: {text}\n" for at, (name, text) in enumerate(TALK)
).encode()
TABLE = b"""id,speaker,text,reply_to
a,Nurse,where?,a
b,Driver,lunch,b
c,Warden,at the pump,a
d,Clerk,yes please,b
"""


@pytest.fixture
def upload(api, supervisor):
    def post(data=EXPORT, name="WhatsApp Chat with +256772999888.txt", **fields):
        fields = {"file": SimpleUploadedFile(name, data), **fields}
        return api(supervisor).post("/api/v1/chats/", fields, format="multipart").json()

    return post


@pytest.fixture
def url(upload, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_LINES", 3)
    return f"/api/v1/chats/{upload()['id']}/"


def listed(client, url, **query):
    return client.get(url, query).json()["results"]


def test_a_small_chat_is_analysed_at_once_as_the_command_would(api, supervisor, url):
    found = analyse([Utterance(*line) for line in read_chats(Upload("chat.txt", EXPORT))[""]])
    lines, regions = (listed(api(supervisor), url + part) for part in ("lines/", "regions/"))
    assert [line["parent"] - 1 for line in lines] == [link.parent for link in found.links]
    assert [(each["start"] - 1, each["end"] - 1, each["score"]) for each in regions] == found.regions != []
    assert (lines[1]["speaker"], lines[1]["time"]) == ("Bravo", "2026-03-14 09:01")
    assert listed(api(supervisor), url + "lines/", offset=2, limit=3) == lines[2:5]


def test_a_large_chat_waits_for_the_slow_lane(api, pages, supervisor, upload, work, monkeypatch):
    monkeypatch.setattr(chats, "QUICK_LINES", 2)
    pk = upload(TABLE, "chat.csv")["id"]
    assert api(supervisor).get(f"/api/v1/chats/{pk}/lines/").status_code == 409
    assert "in the background" in pages(supervisor).get(f"/discussions/{pk}/").text
    work("discussions")
    thread = listed(api(supervisor), f"/api/v1/chats/{pk}/lines/", thread=2)
    assert [(line["text"], line["explicit"]) for line in thread] == [("lunch", True), ("yes please", True)]


def test_a_table_of_several_chats_gives_each_its_own(upload):
    added = upload(b"chat,speaker,text\nwash,Nurse,hi\nfood,Driver,hello\n", "all.csv")["chats"]
    assert [chat["name"] for chat in added] == ["all.csv · wash", "all.csv · food"]


@pytest.mark.parametrize(
    ("data", "complaint"), [(b"speaker,text\n", "no lines"), (b"a,b\n1,2\n", "no “speaker”")]
)
def test_a_file_that_is_no_chat_is_refused(upload, data, complaint):
    assert complaint in upload(data, "chat.csv")["detail"]
    assert not Chat.objects.exists()


def test_numbers_are_masked_and_stored_encrypted(api, pages, supervisor, url):
    page = f"/discussions/{Chat.objects.get().pk}/"
    shown = api(supervisor).get(url + "lines/").text + api(supervisor).get(url).text
    shown += pages(supervisor).get(page).text + pages(supervisor).get("/discussions/").text
    stored = str(list(Block.objects.values_list("lines", "anonymised")))
    assert not any(secret in shown + stored for secret in ("0772 123456", "123-4567", "772999888"))
    assert "&lt;b&gt;now" in shown
    supervisor.may_see_numbers = True
    supervisor.save()
    assert "0772 123456" in api(supervisor).get(url + "lines/").text


def test_anonymising_hides_names_in_lines_titles_and_the_chats_name(api, pages, supervisor, url):
    Region.objects.update(title="Bravo's plan")
    Chat.objects.update(name="Chat with Alpha")
    shown = pages(supervisor).get(f"/discussions/{Chat.objects.get().pk}/?anonymous=true").text
    shown += "".join(
        api(supervisor).get(url + part, {"anonymous": True}).text for part in ("lines/", "regions/")
    )
    assert "Speaker 2, we could" in shown
    assert "Bravo" not in shown and "Alpha" not in shown


def test_staff_move_name_add_and_remove_regions(api, supervisor, url):
    client = api(supervisor)
    best, *others = listed(client, url + "regions/")
    for other in others:
        assert client.delete(f"/api/v1/regions/{other['id']}/").status_code == 204
    address = f"/api/v1/regions/{best['id']}/"
    named = client.patch(address, {"title": "Boat"}).json()
    assert (named["score"], named["edited_by"]) == (pytest.approx(best["score"]), supervisor.username)
    moved = client.patch(address, {"start": 1, "end": 2}).json()
    assert (moved["title"], moved["score"] < best["score"]) == ("Boat", True)
    for start, end, status in [(2, 4, 409), (4, 4, 400), (7, 9, 400), (3, 8, 200)]:
        assert client.post(url + "regions/", {"start": start, "end": end}).status_code == status


def test_a_chat_is_private_until_shared_and_only_its_uploader_deletes_it(api, supervisor, make_user, url):
    colleague, region = api(make_user("supervisor")), f"/api/v1/regions/{Region.objects.first().pk}/"
    assert colleague.get(url + "lines/").status_code == colleague.delete(region).status_code == 404
    assert api(supervisor).put(url, {"shared": True}).json()["shared"]
    assert colleague.patch(region, {"title": "Boat"}).status_code == 200
    assert colleague.put(url, {"shared": False}).status_code == colleague.delete(url).status_code == 404
    assert api(make_user("expert")).get(url + "lines/").status_code == 403
    assert api(supervisor).delete(url).status_code == 204
    assert not (Block.objects.exists() or Region.objects.exists())


def test_retention_takes_old_chats(url):
    retention_due.send(None, cutoff=timezone.now() - timedelta(days=1))
    assert Block.objects.exists()
    retention_due.send(None, cutoff=timezone.now())
    assert not (Chat.objects.exists() or Block.objects.exists())


def test_a_cases_notes_are_analysed_through_the_access_rule(
    api, pages, supervisor, make_user, make_category, receive
):
    violence, (pk,) = make_category("violence", restricted=True), receive("the bridge is down")
    cleared = make_user("supervisor", [violence], is_limited=False)
    address, page = f"/api/v1/messages/{pk}/discussion/", f"/messages/{pk}/discussion/"
    assert "no notes yet" in pages(supervisor).get(page).text
    assert page not in pages(supervisor).get(f"/messages/{pk}/context/").text
    for at, (_, text) in enumerate(TALK[1:6]):
        record([supervisor, cleared][at % 2], [pk], "note", text=text)
    assert page in pages(supervisor).get(f"/messages/{pk}/context/").text
    assert listed(api(supervisor), address + "regions/")
    assert "Working together" in pages(supervisor).get(page).text

    restrict(violence, [pk], Cause.PERSON)
    record(cleared, [pk], "note", text="she is in the safe house")
    assert api(supervisor).get(address + "lines/").status_code == 404
    release(violence, [pk])
    assert [len(listed(api(user), address + "lines/")) for user in (supervisor, cleared)] == [5, 6]


def test_a_long_chat_is_shown_a_page_at_a_time(pages, supervisor, upload):
    pk = upload(
        b"speaker,text\n" + b"Nurse,is the pump dry?\nDriver,Nurse: the pump is dry\n" * 150, "long.csv"
    )["id"]
    for query, first, last in [("", 1, 80), ("start=81", 81, 160), ("line=9999", 297, 300)]:
        shown = pages(supervisor).get(f"/discussions/{pk}/?{query}")
        assert (shown.context["first"], shown.context["last"]) == (first, last)
        assert shown.text.count("<circle") == last - first + 1


def test_a_supervisor_follows_a_thread_and_draws_a_region_in_the_browser(browse, supervisor):
    tab = browse(supervisor, "/discussions/")
    tab.locator("[name=file]").set_input_files({"name": "chat.csv", "mimeType": "text/csv", "buffer": TABLE})
    follow(tab.get_by_role("button", name="Upload and analyse"))
    tab.locator("circle[data-line='3']").click()
    assert tab.locator(".log li:not(.dimmed) .sms").all_inner_texts() == ["where?", "at the pump"]

    tab.get_by_text("Edit", exact=True).click()
    tab.locator(".region").get_by_label("Title").fill("The pump")
    tab.get_by_role("button", name="Save").click()
    tab.get_by_role("heading", name="The pump").wait_for()
    tab.get_by_text("Edit", exact=True).click()
    tab.on("dialog", lambda question: question.accept())
    tab.get_by_role("button", name="Remove").click()
    tab.get_by_text("No stretch shows").wait_for()
    tab.get_by_text("Add a region").click()
    tab.get_by_label("First line").fill("2")
    tab.get_by_label("Last line").fill("4")
    tab.get_by_role("button", name="Add").click()
    tab.locator(".region").wait_for()
    assert list(Region.objects.values_list("start", "end")) == [(2, 4)]
