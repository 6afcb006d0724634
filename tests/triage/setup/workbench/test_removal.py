from triage.accounts.models import Team
from triage.categories.models import Category
from triage.setup.workbench import removal

# These hold nothing that staff made, or nothing that means anything without the category.
UNANNOUNCED = {
    "AuditRestriction",
    "Category",  # One that has children cannot be removed.
    "KeywordEdit",
    "ModelVersion",
    "Restriction",
    "ScreenSweep",
    "AccessNotice",
    "FormerHold",
    "DismissedSuggestion",
}


def test_every_table_that_goes_with_a_category_is_announced():
    relations = [
        each.related_model._meta
        for each in Category._meta.get_fields(include_hidden=True)
        if each.one_to_many
    ]
    tables = {
        meta.label for meta in relations if not meta.auto_created and meta.object_name not in UNANNOUNCED
    }
    assert tables == {*removal.SET_UP, *removal.WORK}


def test_the_preview_names_what_goes_and_an_open_referral_prevents_it(
    water, receive, api, decide, admin, pages
):
    client, (pk,) = api(admin), receive("no water")
    client.post("/api/v1/shifts/", {"user": admin.username, "category": "water", "days": [0]})
    client.post("/api/v1/reply-templates/", {"text": "A truck is coming", "category": "water"})
    decide(admin, "yes", pk, category="water")
    partner = Team.objects.create(name="Wells", is_partner=True)
    body = {"category": "water", "partner": partner.pk, "shared": ["text"]}
    referral = client.post(f"/api/v1/messages/{pk}/referrals/", body).json()
    assert "open referrals" in client.delete("/api/v1/categories/water/").json()["detail"]
    water.referrals.filter(pk=referral["id"]).update(status="withdrawn")
    page = pages(admin).get("/keywords/water/removal/").text
    assert all(
        f"{name} (1)" in page for name in ("Shifts on the rota", "Reply templates", "Referrals", "Verdicts")
    )
    assert client.delete("/api/v1/categories/water/").status_code == 204


def test_an_uncleared_admin_is_given_no_count_of_restricted_work(abuse, api, admin):
    losses = api(admin).get("/api/v1/categories/abuse/removal/").json()["losses"]
    assert {loss["what"]: loss["count"] for loss in losses}["Verdicts"] is None
