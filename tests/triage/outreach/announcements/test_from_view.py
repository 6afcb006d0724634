from datetime import UTC, datetime

import pytest

from tests.triage.browser.actions import follow
from triage.outreach.announcements import from_view, groups
from triage.outreach.announcements.models import Group, Membership

URL = "/api/v1/groups/from-view/"
ONE, TWO, THREE = (f"+25670011100{digit}" for digit in "123")


@pytest.fixture
def boss(make_user):
    return make_user("supervisor", may_see_numbers=True)


@pytest.fixture
def written(make_category, receive):
    make_category("water", "water")
    receive("no water", "still no water", sender=ONE)
    receive("water is brown", sender=TWO, received_at=datetime(2026, 1, 5, tzinfo=UTC))
    receive("good morning", sender=THREE)
    receive("buy water today", sender="SHOP")


def numbers_in(name):
    return {member.number for member in Group.objects.get(name=name).members.all()}


def test_it_takes_each_person_whom_the_heading_counts_once(written, boss, api):
    client, asked = api(boss), {"category": "water", "name": "Dry"}
    assert client.get(URL, {"category": "water", "since": "2026-02-01"}).json() == {"people": 1}
    first, second = (client.post(URL, asked).json() for _ in range(2))
    assert (first["changed"], second) == (2, first | {"changed": 0})
    assert numbers_in("Dry") == {ONE, TWO}
    assert client.post(URL, {"group": first["id"]}).json() == first | {"size": 3, "changed": 1}


def test_what_is_refused_makes_no_group(written, boss, api, monkeypatch):
    client, officers = api(boss), groups.add_group(boss, "Officers")
    for wrong in ({}, {"name": "officers"}, {"name": "A", "group": officers.pk}, {"name": "A", "q": "zebra"}):
        assert client.post(URL, wrong).status_code == 400
    monkeypatch.setattr(from_view, "MOST_PEOPLE", 2)
    assert "more than 2" in client.post(URL, {"name": "All"}).text
    assert (Group.objects.get().from_view, Membership.objects.count()) == (False, 0)


def test_nobody_is_taken_from_a_restricted_message(written, boss, make_category, make_user, receive, api):
    abuse = make_category("abuse", "beaten", restricted=True)
    cleared = make_user("supervisor", [abuse], is_limited=False, may_see_numbers=True)
    for sender in (ONE, THREE):
        receive("beaten at the water point", sender=sender)
    for user in (boss, cleared):
        assert api(user).get(URL, {"q": "beaten"}).json() == {"people": 0}
        api(user).post(URL, {"q": "water", "name": user.username})
        assert numbers_in(user.username) == {ONE, TWO}


def test_it_tells_nothing_to_those_who_may_not_see_numbers(written, boss, make_user, api, pages):
    other = make_user("supervisor")
    client = api(other)
    assert "permission to see numbers" in client.post(URL, {"name": "Mine"}).text
    assert "from-view" not in pages(other).get("/inbox/?q=brown").text
    pk = api(boss).post(URL, {"q": "brown", "name": "Brown"}).json()["id"]
    answers = [
        client.get(f"/api/v1/groups/{pk}/members/"),
        client.post(f"/api/v1/groups/{pk}/members/", {"numbers": TWO}),
        client.post(f"/api/v1/groups/{pk}/removals/", {"numbers": TWO}),
        client.delete(f"/api/v1/memberships/{Membership.objects.get().pk}/"),
    ]
    assert {answer.status_code for answer in answers} == {403}
    assert ["•••002" in pages(user).get(f"/groups/{pk}/").text for user in (boss, other)] == [True, False]


def test_the_page_keeps_the_views_filters(written, boss, pages, browse):
    assert "/groups/from-view/?q=water" in pages(boss).get("/inbox/?q=water").text
    tab = browse(boss, "/groups/from-view/?q=water&since=2026-02-01")
    tab.get_by_role("heading", name="1 person").wait_for()
    tab.get_by_label("New group").fill("Dry")
    follow(tab.get_by_role("button", name="Add group"))
    assert numbers_in("Dry") == {ONE}
