from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from triage.categories.models import Category

REPORT = "my uncle forced me to sleep with him last night"
FRAUD = "the chairman sells our ration cards and keeps the money"


@pytest.fixture
def review(api):
    return lambda user, **body: api(user).post("/api/v1/screen/reviews/", body).json()


def test_the_lane_gives_reasons_and_due_times_with_urgent_messages_first(
    screened, receive, lane, officer, analyst
):
    (fraud,), (keyword,) = receive(FRAUD), receive("they ask for a bribe")
    (report,) = receive(REPORT)
    suspects = lane(officer)
    assert [each["message"]["id"] for each in suspects] == [report, fraud, keyword]
    assert "sleep" in suspects[0]["holds"][0]["reason"]
    assert suspects[2]["holds"] == [
        {"category": "fraud", "cause": "keyword", "reason": "It has the keyword “bribe”."}
    ]
    waited = datetime.fromisoformat(suspects[0]["due_at"]) - datetime.fromisoformat(
        suspects[0]["message"]["received_at"]
    )
    assert timedelta(hours=4) <= waited < timedelta(hours=5)
    assert lane(analyst) == []


def test_a_review_keeps_and_releases_once_and_can_be_undone(
    screened, receive, review, lane, listed, api, officer, analyst
):
    report, fraud = receive(REPORT, FRAUD)
    for _attempt in range(2):
        assert review(officer, keep=[report], release=[fraud], key="k") == {
            "key": "k",
            "kept": 1,
            "released": 1,
            "skipped": 0,
        }
    assert (lane(officer), listed(analyst), listed(officer, category="abuse", state="to_do")) == (
        [],
        [fraud],
        [report],
    )
    today = api(officer).get("/api/v1/screen/days/").json()["results"][0]
    assert (today["held"], today["released"]) == (2, 1)
    assert api(officer).delete("/api/v1/screen/reviews/k/").status_code == 204
    assert (len(lane(officer)), listed(analyst)) == (2, [])


def test_a_page_that_is_stale_cannot_release_what_a_colleague_kept(
    screened, receive, review, listed, make_user, officer, analyst
):
    (report,) = receive(REPORT)
    review(officer, keep=[report])
    assert review(make_user("analyst", [screened]), release=[report])["skipped"] == 1
    assert review(analyst, release=[report])["skipped"] == 1
    assert listed(analyst) == []


def test_a_message_that_a_file_labelled_no_can_be_released(
    screened, receive, review, decide, api, admin, listed, officer, analyst
):
    (pk,) = receive("the kiboko tree fell")
    screened.verdicts.create(message_id=pk, answer="no")
    screened.restrictions.create(message_id=pk, cause="keyword")
    assert review(officer, release=[pk])["released"] == 1
    assert listed(analyst) == [pk]


def test_keeping_and_releasing_teach_the_screen(
    screened, receive, review, decide, work, holds, officer, analyst
):
    wrong = "my uncle slapped me with a pillow and forced me to sing"
    missed = "omusajja ankuba buli lunaku era antiisa"
    suspects = receive(*(f"{wrong} {end}" for end in ("now", "today", "again")))
    assert review(officer, release=suspects)["released"] == 3
    moved = receive(*(f"{missed} {end}" for end in ("nnyo", "ddala", "leero")))
    decide(analyst, "move", *moved, target="abuse")
    decide(officer, "yes", *moved, category="abuse")
    work()
    again = receive(wrong, missed)
    assert [holds(pk) for pk in again] == [{}, {"abuse": "screen"}]


def test_staff_release_a_page_and_undo_it_in_a_browser(screened, receive, browse, listed, officer, analyst):
    report, *others = receive(REPORT, FRAUD, "they ask for a bribe")
    tab = browse(officer, "/inbox/?category=abuse")
    tab.get_by_role("link", name="To screen").click()
    expect(tab.get_by_role("button", name="Save")).to_be_disabled()
    tab.locator(f"[name=release][value='{report}']").check()
    tab.locator(f"[name=keep][value='{report}']").check()
    tab.get_by_role("button", name="Mark the rest for release").click()
    tab.get_by_role("button", name="Save").click()
    expect(tab.get_by_text("Kept: 1. Released: 2.")).to_be_visible()
    assert sorted(listed(analyst)) == others
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator(".suspect")).to_have_count(3)
    assert not Category.objects.filter(verdicts__isnull=False)
