"""Texting one person must not show an uncleared user whether that person has a restricted case."""

import pytest

from ingest.models import Gateway, Message, Outgoing
from ingest.senders import sender_for
from triage.outreach.announcements.models import Group

WITH_CASE, WITHOUT = "+256772000001", "+256772000002"


@pytest.fixture
def text_one(api, admin, abuse, line, receive, work):
    """Texts one number in each bulk way, and gives the figures that come back."""
    client = api(admin)
    written = {number: receive("we need seeds", sender=number)[0] for number in (WITH_CASE, WITHOUT)}
    receive("I was raped", sender=WITH_CASE)

    def send(number):
        group = Group.objects.create(name=number[-1])
        group.members.add(sender_for(number))
        client.post("/api/v1/polls/", {"question": "Is the pump working?", "group": group.pk, "send": True})
        client.post("/api/v1/announcements/", {"text": "[sms] Flood", "group": group.pk})
        bulk = client.post(
            "/api/v1/bulk-replies/", {"messages": [written[number]], "text": "Hi", "segments": 1}
        )
        work("polls")
        work("announcements")
        poll = max(client.get("/api/v1/polls/").json()["results"], key=lambda each: each["id"])
        posted = client.get("/api/v1/announcements/").json()["results"][0]
        return [poll["asked"], poll["left_out"], posted["recipients"], posted["refused"], bulk.json()]

    return send


def test_no_count_or_row_tells(text_one, api, admin, line, work, make_user, abuse, pages):
    def seen(user):
        paths = ["outbox/", "outbox/counts/", f"gateways/{line.pk}/"]
        return [api(user).get(f"/api/v1/{path}").json() for path in paths]

    figures, before = text_one(WITH_CASE), seen(admin)
    assert not Outgoing.objects.exists()
    assert text_one(WITHOUT) == figures
    work("gateways")
    assert Gateway.objects.get().spent
    assert seen(admin) == before
    assert "Used today" not in pages(admin).get(f"/gateways/{line.pk}/").text
    listing, _counts, gateway = seen(make_user("admin", [abuse], is_limited=False))
    assert len(listing["results"]) == 3 and gateway["spent_today"]


def test_an_uncleared_supervisor_can_still_stop_bulk_texts(text_one, api, admin, pages):
    text_one(WITHOUT)
    assert "Cancel every queued text" in pages(admin).get("/outbox/?state=queued").text
    one = api(admin).post("/api/v1/outbox/cancellations/", {"id": Outgoing.objects.first().pk})
    assert one.status_code == 400
    assert api(admin).post("/api/v1/outbox/cancellations/", {"all": True}).json() == {"changed": 0}
    assert set(Outgoing.objects.values_list("state", flat=True)) == {"failed"}


def test_nor_does_the_conversation_or_an_outcome(text_one, api, admin, water, decide):
    client, ids = api(admin), list(Message.objects.filter(text="we need seeds").values_list("pk", flat=True))
    decide(admin, "yes", *ids, category="water")
    client.post("/api/v1/outcomes/", {"messages": ids, "category": "water", "outcome": "needs_reply"})
    assert text_one(WITH_CASE) == text_one(WITHOUT)
    assert set(water.needs.values_list("outcome", flat=True)) == {"resolved"}
    for pk in ids:
        assert len(client.get(f"/api/v1/messages/{pk}/conversation/").json()["results"]) == 1
