import pytest
from django.utils import timezone

from triage.accounts.audit import audit


@pytest.fixture
def log(api):
    return lambda reader, **filters: api(reader).get("/api/v1/audit/", filters).json()["results"]


@pytest.mark.parametrize("ending", ["held", "released", "erased"])
def test_the_uncleared_read_nothing_of_restricted_messages(
    abuse, make_user, receive, api, pages, decide, log, ending
):
    admin, cleared = make_user("admin"), make_user("supervisor", [abuse], may_see_numbers=True)
    (pk,) = receive("she was raped", sender="+256772123456")
    before = log(admin)
    api(cleared).get(f"/api/v1/messages/{pk}/")
    api(cleared).post(f"/api/v1/messages/{pk}/sender/number/", {"reason": "to call her"})
    if ending == "released":
        decide(cleared, "no", pk, category="abuse")
    if ending == "erased":
        api(admin).post("/api/v1/erasures/", {"number": "+256772123456"})
    assert [event for event in log(admin) if event["action"] != "erasure requested"] == before
    assert log(admin, message=pk) == []
    assert "revealed" not in pages(admin).get("/audit/").text
    assert {"restricted message seen", "number revealed"} <= {event["action"] for event in log(cleared)}


def test_older_events_hide_when_their_message_is_restricted(abuse, make_user, receive, api, decide, log):
    admin, (pk,) = make_user("admin"), receive("come quickly", sender="+256772123456")
    api(admin).put(f"/api/v1/messages/{pk}/sender/contact-rule/", {"contact_rule": "call"})
    assert log(admin, message=pk)
    decide(admin, "move", pk, target="abuse")
    assert not log(admin, message=pk)
    api(admin).post("/api/v1/erasures/", {"number": "+256772123456"})
    assert not log(admin, message=pk)


def test_the_size_of_a_cleared_export_is_withheld_from_the_uncleared(abuse, make_user, receive, api, log):
    admin, cleared = make_user("admin"), make_user("supervisor", [abuse])
    receive("she was raped", "he was raped")
    b"".join(api(cleared).get("/api/v1/export/", {"category": "abuse"}).streaming_content)
    details = [log(reader, action="exported")[0]["detail"] for reader in (admin, cleared)]
    assert [detail.split(" as ")[0] for detail in details] == ["… messages", "2 messages"]


def test_filters_narrow_the_log(make_user, log, pages):
    admin, other = make_user("admin"), make_user()
    audit(admin, "exported", "<b>")
    audit(other, "logged in")
    today = timezone.localdate()
    assert [event["action"] for event in log(admin, since=today, until=today)] == ["logged in", "exported"]
    assert [event["action"] for event in log(admin, user=other.username)] == ["logged in"]
    assert log(admin, until="2000-01-01") == []
    assert "&lt;b&gt;" in pages(admin).get("/audit/?action=exported&user=&message=&since=").text


def test_a_removed_categorys_events_stay_secret(abuse, make_category, make_user, receive, api, decide, log):
    admin, cleared = make_user("admin"), make_user("supervisor", [abuse])
    (pk,) = receive("she was raped")
    b"".join(api(cleared).get("/api/v1/export/", {"category": "abuse"}).streaming_content)
    decide(cleared, "no", pk, category="abuse")
    assert log(cleared, message=pk)
    assert api(admin).delete("/api/v1/categories/abuse/").status_code == 204
    newcomer = make_user("supervisor", [make_category("fraud", "bribe", restricted=True)])
    for reader in (admin, newcomer):
        assert log(reader, message=pk) == []
        assert log(reader, action="exported")[0]["detail"].startswith("… messages")
