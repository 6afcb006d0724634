from datetime import UTC, datetime, time

import pytest

from triage.detection.alerts import rota
from triage.detection.alerts.models import Shift

MONDAY = datetime(2026, 3, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("starts", "ends", "day", "hour", "covered"),
    [
        (8, 17, 9, 5, True),
        (8, 17, 9, 4, False),
        (8, 17, 9, 14, False),
        (22, 6, 9, 19, True),
        (22, 6, 10, 2, True),
        (22, 6, 9, 2, False),
        (0, 0, 8, 21, True),
        (0, 0, 9, 21, False),
        (8, 8, 10, 4, True),
    ],
)
def test_a_monday_shift_keeps_local_time_and_may_pass_midnight(
    db, starts, ends, day, hour, covered, settings
):
    settings.TIME_ZONE = "Africa/Kampala"
    assert (
        Shift(days=[0], starts=time(starts), ends=time(ends)).covers(MONDAY.replace(day=day, hour=hour))
        is covered
    )


def test_the_next_gap_is_found(duty, settings):
    settings.TIME_ZONE = "UTC"
    duty()
    assert rota.next_gap(MONDAY) is None
    Shift.objects.update(days=[0, 1])
    assert rota.next_gap(MONDAY) == MONDAY.replace(day=11)


def test_an_empty_rota_warns_the_admin(duty, make_user, make_category, pages):
    admin = pages(make_user("admin"))
    assert "alert no one" in admin.get("/inbox/").text
    duty()
    assert "alert no one" not in admin.get("/inbox/").text
    make_category("Abuse", restricted=True)
    assert "Nobody on duty is cleared for Abuse" in admin.get("/inbox/").text


def test_a_shift_needs_someone_who_could_answer(make_user, make_category, api):
    make_category("Abuse", restricted=True)
    supervisor = make_user("supervisor")

    def add(user, **fields):
        return api(supervisor).post("/api/v1/shifts/", {"user": user.username, "days": [0], **fields})

    assert add(make_user("viewer")).status_code == 400
    assert "not cleared" in add(supervisor, category="abuse").text
    assert add(supervisor).status_code == 200


def test_only_a_supervisor_sets_a_number_and_it_is_never_shown_whole(duty, make_user, api, pages):
    user, colleague = make_user("supervisor"), duty()

    def set_phone(whose, phone):
        return api(user).patch(f"/api/v1/responders/{whose.pk}/", {"phone": phone})

    for whose, change, status in [
        (colleague, {"phone": "+256700111222"}, 403),
        (user, {"language": "fr"}, 403),
        (colleague, {"language": "fr"}, 200),
    ]:
        assert api(colleague).patch(f"/api/v1/responders/{whose.pk}/", change).status_code == status
    assert set_phone(user, "reception").status_code == 400
    assert set_phone(user, colleague.contact.phone.number).status_code == 400
    assert set_phone(user, "+256700111222").json()["obstacles"]["sms"] == ""
    assert "700111" not in pages(user).get("/my-alerts/").text
    assert set_phone(user, "").json()["obstacles"]["sms"] == "No phone number."


@pytest.mark.django_db(transaction=True)
def test_from_an_empty_rota_to_an_acknowledged_alert_in_a_browser(browse, make_user, line, receive, work):
    user = make_user("supervisor")
    tab = browse(user, "/rota/")
    tab.get_by_role("button", name="Add shift").click()
    tab.locator("details.person[open]").wait_for()
    tab.get_by_label("Phone").fill("+256700111222")
    tab.get_by_role("button", name="Save number").click()
    tab.locator(".badge.good", has_text="On duty").wait_for()
    receive("we are trapped, help us")
    work("alerts")
    tab.goto(f"/a/{user.notifications.get().pk}/")
    tab.get_by_role("button", name="Acknowledge and read").click()
    tab.get_by_text(f"Acknowledged by {user}").wait_for()
    assert "someone trapped" in tab.content()


def test_listing_responders_takes_no_query_for_each(duty, make_user, api, django_assert_max_num_queries):
    client, on_duty = api(make_user("supervisor")), [duty() for _ in range(12)]
    with django_assert_max_num_queries(10):
        listed = client.get("/api/v1/responders/").json()["results"]
    assert {each["id"] for each in listed if not each["obstacles"]["sms"]} == {user.pk for user in on_duty}


def test_closing_an_account_frees_its_phone_and_ends_its_shifts(duty, admin, api):
    leaver = duty()
    number = leaver.contact.phone.number
    api(admin).post(f"/api/v1/users/{leaver.pk}/closure/")
    assert api(admin).patch(f"/api/v1/responders/{admin.pk}/", {"phone": number}).status_code == 200
    api(admin).delete(f"/api/v1/users/{leaver.pk}/closure/")
    assert api(admin).get("/api/v1/shifts/").json()["results"] == []


def test_so_does_a_role_that_cannot_answer(duty, admin, api):
    user = duty()
    api(admin).put(f"/api/v1/users/{user.pk}/", {"role": "viewer"})
    user.contact.refresh_from_db()
    assert (user.contact.phone, user.shifts.count()) == (None, 0)
