import pytest
from playwright.sync_api import expect

from triage.accounts.models import Team

NUMBER = "+256772123456"


def test_messages_have_fields_and_are_filtered_by_them(post, api, listed, supervisor):
    girl, woman, boy, unknown = post(sex="F", age=17), post(sex="F", age=20), post(sex="M", age=17), post()
    client = api(supervisor)
    assert client.get(f"/api/v1/messages/{girl}/").json()["fields"] == {"sex": "F", "age": "12–17"}
    assert [each["fields"].get("sex") for each in client.get("/api/v1/messages/").json()["results"]] == [
        *(None, "M", "F", "F")
    ]
    assert listed(supervisor, field=["sex:female", "", "age:12-17"]) == [girl]
    assert listed(supervisor, field="age:12-17,age:18-24") == [boy, woman, girl]
    assert listed(supervisor, field="sex:") == [unknown]
    for wrong in ("height:3", "sex:tall", "age:15-19", ","):
        assert client.get("/api/v1/messages/", {"field": wrong}).status_code == 400


def test_a_viewer_learns_nothing_from_lists_pages_or_filters(post, api, pages, make_user, admin, set_fields):
    pk, viewer = post(), make_user("viewer")
    set_fields(admin, pk, disability="yes", age=17)
    for path in (
        "/api/v1/messages/",
        f"/api/v1/messages/{pk}/",
        f"/messages/{pk}/context/",
        "/inbox/filters/",
    ):
        text = pages(viewer).get(path).text.lower()
        assert "disability" not in text and "12–17" not in text
    for path in ("/api/v1/messages/", "/api/v1/messages/count/", "/api/v1/messages/groups/", "/inbox/"):
        assert pages(viewer).get(path, {"field": "disability:yes"}).status_code == 403


def test_a_stale_write_is_refused_only_if_it_replaces_a_value(
    post, api, shown, admin, supervisor, set_fields
):
    pk = post()
    set_fields(admin, pk, sex="F")

    def put(overwrite=False, **fields):
        body = {"fields": fields, "version": 0, "overwrite": overwrite}
        return api(supervisor).put(f"/api/v1/messages/{pk}/fields/", body).status_code

    assert (put(sex="F"), put(age=30), put(sex="M")) == (200, 200, 409)
    assert shown(pk)["sex"] == "F"
    assert put(overwrite=True, sex="M") == 200
    assert shown(pk)["sex"] == "M"


@pytest.mark.parametrize(("ticked", "seen"), [([], {}), (["sex", "age"], {"sex": "F"})])
def test_a_partner_gets_only_ticked_fields_and_none_from_a_held_message(
    post, api, make_user, supervisor, decide, water, abuse, ticked, seen
):
    agency = Team.objects.create(name="Shelter", is_partner=True)
    pk = post(sender=NUMBER, sex="F", disability="yes")
    decide(supervisor, "yes", pk, category="water")
    body = {"partner": agency.pk, "category": "water", "shared": ["text"], "fields": ticked}
    assert api(supervisor).post(f"/api/v1/messages/{pk}/referrals/", body).status_code == 200
    post("I was raped", sender=NUMBER, age=15)
    (referral,) = api(make_user("partner", team=agency)).get("/api/v1/referrals/").json()["results"]
    assert referral["fields"] == seen


def test_staff_set_a_field_beside_the_message_and_filter_by_two(browse, post, shown, supervisor):
    pk, _boy = post("no water here", age=17), post("no food here", sex="M", age=17)
    tab = browse(supervisor, f"/inbox/?ids={pk}")
    tab.locator("[name='fields.sex']").select_option("F")
    expect(tab.get_by_text("set a field")).to_be_visible()
    assert shown(pk)["sex"] == "F"
    tab.goto("/inbox/?q=here&field=sex:F&field=age:12–17")
    tab.get_by_label("Filter", exact=True).click()
    expect(tab.locator("#filters").get_by_label("Sex")).to_have_value("sex:F")
    tab.locator("#search").press("Enter")
    tab.wait_for_url("**field=sex%3AF%2Cage*")
    expect(tab.locator("#total")).to_have_text("1 message")
