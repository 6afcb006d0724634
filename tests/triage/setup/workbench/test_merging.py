import pytest
from django.apps import apps

from lexicons.keywords import Keyword
from triage.accounts.models import Team
from triage.categories.access.visibility import clearances
from triage.categories.models import Category, Coding, ScreenExample
from triage.core.errors import ConflictError
from triage.desk.quality.models import Draw, Sample
from triage.detection.alerts.models import Webhook
from triage.governance.team.notices import notices_for
from triage.setup.workbench import merging, removal


@pytest.fixture
def soap(make_category):
    return make_category("soap", "soap")


def answers(category):
    return dict(category.verdicts.values_list("message", "answer"))


def test_nothing_is_lost(
    water, soap, admin, api, change, plan, receive, decide, make_user, listed, pages, work
):
    client, (pk, waiting), limited = (
        api(admin),
        receive("hands are dirty", "no soap"),
        make_user(categories=[soap]),
    )
    client.post("/api/v1/categories/", {"name": "Bleach", "parent": "soap"})
    client.post("/api/v1/shifts/", {"user": admin.username, "category": "soap", "days": [0]})
    client.post("/api/v1/reply-templates/", {"text": "Soap is coming", "category": "soap"})
    decide(admin, "yes", pk, category="soap")
    partner = Team.objects.create(name="Wells", is_partner=True)
    client.post(
        f"/api/v1/messages/{pk}/referrals/", {"category": "soap", "partner": partner.pk, "shared": ["text"]}
    )
    tables = [apps.get_model(table) for table in removal.SET_UP | removal.WORK]
    before = [table.objects.filter(category__in=[water, soap]).count() for table in tables]
    assert len(plan(admin, "soap", "merge", into="water")["kept"]) == 7

    assert change(admin, "soap", "merge", into="water").json()["slug"] == "water"
    work()
    assert [table.objects.filter(category=water).count() for table in tables] == before
    assert Category.objects.get(slug="bleach").parent == water
    assert listed(limited, category="soap", state="referred") == [pk]
    assert listed(limited, category="water") == [waiting]
    assert pages(admin).get("/keywords/soap/").url == "/keywords/water/"


def test_conflicts_are_settled_as_for_either_of_the_two(water, soap, expert, change, plan, receive, decide):
    pairs = [("yes", "no"), ("no", "yes"), ("unsure", "no"), ("no", "no"), ("no", None), (None, "no")]
    ids = receive(*(f"message {number}" for number in range(len(pairs))))
    for pk, pair in zip(ids, pairs, strict=True):
        for slug, answer in zip(("soap", "water"), pair, strict=True):
            if answer:
                decide(expert, answer, pk, category=slug)
    unread = receive("we need water", "we need soap")
    decide(expert, "no", unread[0], category="soap")
    decide(expert, "no", unread[1], category="water")
    effects = " ".join(plan(expert, "soap", "merge", into="water")["effects"])
    assert "3 messages have different verdicts" in effects
    assert "2 messages have a no in one" in effects
    change(expert, "soap", "merge", into="water")
    assert answers(water) == dict(zip(ids, ["yes", "yes", "unsure", "no", "no", "no"], strict=True))


@pytest.mark.parametrize(("source", "target"), [("soap", "water"), ("water", "soap")])
def test_unfinished_work_and_strong_keywords_win(
    source, target, water, make_category, expert, api, change, receive, decide, listed
):
    make_category("soap", Keyword("water", "hint"))
    (pk,) = receive("no water or soap")
    for slug, outcome in (("soap", "needs_action"), ("water", "resolved")):
        decide(expert, "yes", pk, category=slug)
        body = {"messages": [pk], "category": slug, "outcome": outcome}
        assert api(expert).post("/api/v1/outcomes/", body).status_code < 300
    change(expert, source, "merge", into=target)
    assert listed(expert, category=target, state="needs_action") == [pk]
    assert Category.objects.get().patterns() == [Keyword("water")]


def test_implied_noes_pass_on_unless_the_message_waits_in_the_other(water, soap, expert, change, receive):
    read_for = {"hello": [soap], "hi": [water], "we need water": [soap], "we need soap": [water]}
    for pk, categories in zip(receive(*read_for), read_for.values(), strict=True):
        Coding.objects.create(message_id=pk, user=expert, categories=[each.pk for each in categories])
    change(expert, "soap", "merge", into="water")
    assert [each.categories for each in Coding.objects.order_by("pk")] == [[water.pk], [water.pk], [], []]


def test_what_a_sample_found_passes_on(water, soap, expert, change, receive):
    (pk,) = receive("hands are dirty")
    Sample.objects.create(user=expert).draws.create(message_id=pk, belongs_in=[soap.pk])
    change(expert, "soap", "merge", into="water")
    assert Draw.objects.get().belongs_in == [water.pk]


def test_a_second_try_or_a_second_expert_never_hits_the_wrong_category(
    water, soap, make_category, admin, api, change
):
    food = make_category("food")
    assert [change(admin, "soap", "merge", into="water").status_code for _ in range(2)] == [200, 200]
    late = [
        change(admin, "water", "merge", into="soap"),
        change(admin, "soap", "merge", into="food"),
        change(admin, "soap", "archive"),
        change(admin, "soap", "restriction"),
        api(admin).delete("/api/v1/categories/soap/"),
    ]
    assert {answer.status_code for answer in late} == {409}
    with pytest.raises(ConflictError):
        merging.merge(admin, food, soap)
    assert "was merged into" in api(admin).post("/api/v1/categories/", {"name": "Soap"}).json()["detail"]
    change(admin, "water", "merge", into="food")
    assert Category.objects.get().former_slugs == ["soap", "water"]


def test_restricted_categories_merge_only_if_nobody_gains_a_message(
    water, abuse, make_category, admin, change, plan, cleared, receive, decide, listed
):
    fraud = make_category("fraud", "bribe", restricted=True)
    both, protector, auditor = cleared(abuse, fraud), cleared(abuse), cleared(fraud)
    ScreenExample.objects.create(category=abuse, text="he follows me", user=both)
    held = receive("she was raped", "raped for a bribe", "raped, and then a bribe")
    decide(both, "no", held[1], category="fraud")
    decide(both, "no", held[2], category="abuse")
    assert "only into another restricted" in change(admin, "abuse", "merge", into="water").json()["detail"]
    assert auditor.username in change(admin, "abuse", "merge", into="fraud").json()["detail"]
    fraud.members.remove(auditor)
    preview = plan(admin, "abuse", "merge", into="fraud")
    assert protector.username in preview["effects"][-1]
    assert {"what": "Verdicts", "count": None} in preview["kept"]

    assert change(admin, "abuse", "merge", into="fraud").status_code == 200
    assert sorted(listed(both, category="fraud")) == held
    assert listed(admin) == listed(protector) == clearances(protector) == []
    assert (notices_for(protector).count(), fraud.examples.count()) == (1, 1)


def test_a_hold_stays_open_while_the_merged_need_is(
    abuse, water, admin, api, change, cleared, receive, decide, listed
):
    insider, (pk,) = cleared(abuse), receive("raped at the water point", sender="+256772000111")
    for slug in ("abuse", "water"):
        decide(insider, "yes", pk, category=slug)
    api(insider).post("/api/v1/outcomes/", {"messages": [pk], "category": "abuse", "outcome": "resolved"})
    assert abuse.restrictions.get().closed
    change(admin, "water", "merge", into="abuse")
    receive("hello again", sender="+256772000111")
    assert (listed(admin), abuse.needs.get().outcome) == ([], "open")


def test_a_limit_does_not_become_a_clearance(
    water, abuse, admin, change, cleared, make_user, receive, listed
):
    limited, insider, ids = make_user(categories=[water]), cleared(abuse), receive("no water")
    change(admin, "water", "merge", into="abuse")
    assert (clearances(limited), listed(admin), listed(insider)) == ([], [], ids)


def test_undo_is_refused_where_a_merge_has_overtaken_it(
    water, soap, expert, admin, api, change, receive, decide
):
    gone, shared, own = receive("one", "two", "three")
    for key, pk, slug in (("gone", gone, "soap"), ("shared", shared, "water"), ("own", own, "water")):
        decide(expert, "yes", pk, category=slug, key=key)
    decide(admin, "yes", shared, category="soap")
    change(admin, "soap", "merge", into="water")
    undone = [api(expert).delete(f"/api/v1/decisions/{key}/") for key in ("gone", "shared", "own")]
    assert [each.status_code for each in undone] == [409, 409, 204]
    assert answers(water) == {gone: "yes", shared: "yes"}


def test_undo_after_a_merge_releases_nothing(
    abuse, make_category, admin, api, change, cleared, receive, decide, listed
):
    fraud = make_category("fraud", restricted=True)
    insider, (kept, hidden) = cleared(abuse, fraud), receive("he follows me", "he waits for me")
    decide(insider, "yes", kept, category="fraud", key="kept")
    decide(insider, "yes", kept, category="abuse")
    decide(admin, "move", hidden, target="abuse", key="hidden", grace=True)
    change(admin, "abuse", "merge", into="fraud")
    for user, key in ((insider, "kept"), (admin, "hidden")):
        assert "since been merged" in api(user).delete(f"/api/v1/decisions/{key}/").text
    assert listed(admin) == []


@pytest.mark.parametrize(("watched", "source"), [("water", "water"), ("fraud", "fraud"), ("abuse", "fraud")])
def test_a_webhook_gains_no_restricted_messages(
    watched, source, water, abuse, make_category, admin, change, cleared
):
    cleared(abuse, make_category("fraud", restricted=True))
    hook = Webhook.objects.create(category=Category.objects.get(slug=watched))
    assert "A webhook would gain" in change(admin, source, "merge", into="abuse").text
    hook.delete()
    assert change(admin, source, "merge", into="abuse").status_code == 200
