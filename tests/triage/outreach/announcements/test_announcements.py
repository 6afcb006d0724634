import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.models import Message, Outgoing, Sender
from ingest.senders import sender_for
from lexicons.errors import InputError
from tests.support.gazetteers import load
from triage.gazetteer.models import Place
from triage.outreach.announcements import groups
from triage.outreach.announcements.models import Announcement
from triage.outreach.announcements.proposing import take_tag

URGENT = "Flood warning: evacuate now"
MIDDLING = "The clinic is closed tonight"
LOW = "Thank you all for a good year"
NUMBERS = [f"+2567001110{n:02}" for n in range(45)]


@pytest.fixture
def boss(make_user, line):
    return make_user("supervisor")


@pytest.fixture
def group(boss):
    made = groups.add_group(boss, "Officers")
    groups.add_members(boss, made, NUMBERS[:3])
    return made


@pytest.fixture
def announce(boss, group, api):
    client = api(boss)

    def post(text, step="", **fields):
        return client.post(f"/api/v1/announcements/{step}", {"group": group.pk, "text": text, **fields})

    return post


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[sms] Meet at 3", ("Meet at 3", True)),
        ("Meet [ No SMS ] at 3", ("Meet at 3", False)),
        ("Meet at 3[SMS]", ("Meet at 3", True)),
        ("Meet [sms]at 3", ("Meet at 3", True)),
        ("Send an sms [today]", ("Send an sms [today]", None)),
    ],
)
def test_a_tag_is_read_and_stripped(written, expected):
    assert take_tag(written) == expected


def test_opposite_tags_are_refused():
    with pytest.raises(InputError, match="both"):
        take_tag("[sms] hello [nosms]")


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["[", "]", "sms", "[sms]", " ", "a"])).map("".join))
def test_no_tag_is_left_in_the_text(written):
    text, _tag = take_tag(written)
    assert take_tag(text) == (text, None)


@pytest.mark.parametrize(
    ("policy", "texted"),
    [("tags-only", []), ("catch-forgotten", [URGENT]), ("unless-low", [URGENT, MIDDLING])],
)
def test_the_policy_decides_unless_there_is_a_tag(policy, texted, announce, api, boss):
    api(boss).put("/api/v1/announcements/policy/", {"policy": policy})
    drafts = [URGENT, MIDDLING, LOW, f"[nosms] {URGENT}", f"[sms] {LOW}"]
    assert [text for text in drafts if announce(text, "preview/").json()["by_sms"]] == [*texted, drafts[-1]]


def test_the_preview_counts_what_is_then_sent_once(announce, boss, group, work):
    groups.add_members(boss, group, NUMBERS)
    Sender.objects.filter(pk=sender_for(NUMBERS[0]).pk).update(opted_out=True)
    text = "é" * 161
    preview = announce(f"[sms] {text}", "preview/").json()
    assert [preview[name] for name in ("recipients", "left_out", "segments", "total_segments")] == [
        44,
        1,
        2,
        88,
    ]
    assert not Announcement.objects.exists()
    for _ in range(2):
        announce(f"[sms] {text}", key="once")
        work("announcements")
    assert list(Outgoing.objects.values_list("text", flat=True)) == [text] * 44


def test_nothing_is_posted_if_the_proposal_has_changed_since_the_preview(announce):
    assert announce(URGENT, by_sms=False).status_code == 409


@pytest.mark.parametrize("text", ["[sms]", "x" * 1999])
def test_an_empty_or_overlong_text_is_refused(text, announce):
    assert announce(text).status_code == 400


@pytest.mark.parametrize("count", [6, 12])
def test_tags_teach_the_proposals(count, announce, work, api, boss):
    api(boss).post("/api/v1/digests/", {"address": NUMBERS[0]})
    assert not announce("Payday moved for team 99", "preview/").json()["by_sms"]
    for number in range(count):
        announce(f"[sms] Payday moved for team {'abcdefghijkl'[number]}")
        announce(f"[nosms] Minutes filed for team {'abcdefghijkl'[number]}")
    work("announcements")
    assert announce("Payday moved for team 99", "preview/").json()["by_sms"]
    assert announce(URGENT, "preview/").json()["by_sms"]
    assert not announce("Minutes filed for team 99", "preview/").json()["by_sms"]


def test_tags_mean_nothing_in_a_citizens_message(group, receive, work):
    calm, plea = Message.objects.filter(pk__in=receive("[sms] hello all", "[nosms] we are trapped")).order_by(
        "pk"
    )
    work("announcements")
    assert (calm.text, calm.entry.urgent, plea.entry.urgent) == ("[sms] hello all", False, True)
    assert not Outgoing.objects.exists()


def test_a_place_reaches_the_subscribers_of_places_inside_it_once(boss, api):
    load("pcode,name,parent_pcode\nUG1,Kotido,\nUG11,Kotido,UG1\nUG2,Léogâne,\n")
    district, village = (Place.objects.get(pcode=pcode) for pcode in ("UG1", "UG11"))
    groups.add_members(boss, groups.subscribers_of(district), NUMBERS[:2])
    groups.add_members(boss, groups.subscribers_of(village), NUMBERS[1:4])
    assert [groups.members_of(place.subscribers).count() for place in (district, village)] == [4, 3]
    assert "UG11" in api(boss).post("/api/v1/groups/", {"place": "kotido"}).json()["detail"]
    assert api(boss).post("/api/v1/groups/", {"place": "ug11"}).json()["size"] == 3
    assert api(boss).post("/api/v1/groups/", {"place": "leogane"}).json()["place"] == "UG2"


def test_members_come_from_text_or_a_file_and_are_never_linked_to_a_pseudonym(boss, group, api):
    client, url = api(boss), f"/api/v1/groups/{group.pk}/"
    assert "Entry 2" in client.post(f"{url}members/", {"numbers": f"{NUMBERS[5]}\nOfficer"}).text
    assert client.post(f"{url}members/", {"numbers": f"{NUMBERS[0]}, {NUMBERS[5]}"}).data["changed"] == 1
    sheet = SimpleUploadedFile("list.csv", f"Name,Phone number\nOfficer,{NUMBERS[6]}\n".encode())
    assert client.post(f"{url}members/", {"file": sheet}, format="multipart").data["changed"] == 1
    assert client.post(f"{url}removals/", {"numbers": NUMBERS[0]}).data["changed"] == 1
    members = client.get(f"{url}members/").json()["results"]
    assert sorted(member["number_ending"] for member in members) == ["001", "002", "005", "006"]
    assert members[0].keys() == {"id", "number_ending", "opted_out", "joined_at"}


def test_an_analyst_cannot_announce(make_user, api, group):
    assert (
        api(make_user()).post("/api/v1/announcements/", {"group": group.pk, "text": URGENT}).status_code
        == 403
    )


@pytest.mark.django_db(transaction=True)
def test_the_page_sends_only_what_was_previewed(browse, boss, group):
    tab = browse(boss, f"/announcements/?group={group.pk}")
    send = tab.get_by_role("button", name="Send", exact=True)
    for text in (f"[sms] {LOW}", URGENT):
        tab.locator("textarea").fill(text)
        assert not send.is_visible()
        tab.get_by_role("button", name="Preview").click()
        send.wait_for()
    send.click()
    tab.get_by_text("Queued: 3").wait_for()
    assert Announcement.objects.get().text == URGENT
