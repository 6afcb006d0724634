import pytest

from ingest.models import Message
from triage.categories.access.visibility import clearances, worked_categories
from triage.categories.models import Category, Entry
from triage.desk.inbox.counts import counted_sidebar_items
from triage.desk.inbox.models import Case
from triage.desk.replies.suggestions import likeliest_templates
from triage.governance.team.notices import notices_for


@pytest.fixture
def add(api, admin):
    def post(name, parent=None, user=admin, **fields):
        return api(user).post("/api/v1/categories/", {"name": name, "parent": parent, **fields})

    return post


def slugs(categories):
    return sorted(category.slug for category in categories)


def test_a_category_has_a_parent_a_definition_and_a_kind(add, api, expert, pages):
    add("Praise", user=expert, kind="count")
    made = add("Good staff", "praise", expert, definition="Names a helper").json()
    assert (made["parent"], made["definition"], made["kind"]) == ("praise", "Names a helper", "count")
    changed = api(expert).patch("/api/v1/categories/good-staff/", {"definition": "", "kind": "cases"}).json()
    assert changed == made | {"definition": "", "kind": "cases"}
    assert api(expert).patch("/api/v1/categories/good-staff/", {"parent": None}).status_code == 400
    assert "not a category" in add("Lost", "nowhere").json()["detail"]
    add("Water", definition="Wells and taps")
    found = pages(expert).get("/keywords/", {"q": "STAFF"}).text
    assert ("/keywords/praise/" in found, "/keywords/water/" in found) == (True, False)
    assert "/keywords/water/" in pages(expert).get("/keywords/", {"q": "taps"}).text


def test_there_are_three_levels_and_no_cycles(add, change, plan, admin, api):
    for name, parent in [("a", None), ("b", "a"), ("c", "b"), ("x", None), ("y", "x")]:
        add(name, parent)
    assert "a › b › c › d" in add("d", "c").json()["detail"]
    assert "a › b › x › y" in plan(admin, "x", "move", parent="b")["obstacle"]
    assert "three levels" in change(admin, "x", "merge", into="c").json()["detail"]
    for parent in ("a", "c"):
        assert "under itself" in change(admin, "a", "move", parent=parent).json()["detail"]
    assert "under it" in api(admin).delete("/api/v1/categories/x/").json()["detail"]
    assert change(admin, "x", "move", parent="a").json()["parent"] == "a"
    assert change(admin, "x", "move", parent=None).json()["parent"] is None
    assert Category.objects.count() == 5


def test_a_limit_to_a_parent_takes_in_its_open_children(water, add, make_user):
    add("Wells", "water")
    add("Poisoning", "water", restricted=True)
    add("Food")
    limited = make_user("expert", [water])
    assert add("Taps", "water", limited).status_code == 200
    assert [add("Rice", parent, limited).status_code for parent in (None, "food")] == [403, 400]
    assert slugs(worked_categories(limited)) == ["taps", "water", "wells"]


def test_restricting_a_parent_hides_its_childrens_messages(
    add, change, plan, admin, make_user, receive, listed
):
    add("Safety")
    add("Theft", "safety")
    add("Cattle", "theft", keywords="rustlers")
    secret, plain = receive("rustlers came at night", "good morning")
    reader = make_user()
    assert plan(admin, "safety", "restriction")["hidden"] == 1
    change(admin, "safety", "restriction", cleared=[reader.username])
    assert (listed(admin), listed(reader, category="cattle")[0]) == ([plain], secret)


def test_a_new_child_is_restricted_for_its_parents_staff(abuse, add, cleared, expert, receive, listed):
    (pk,) = receive("he keeps stalking her")
    insider = cleared(abuse, role="expert")
    assert add("Stalking", "abuse", expert).status_code == 400
    assert add("Stalking", "abuse", insider, keywords="stalking").json()["restricted"]
    assert (listed(expert), listed(insider)) == ([], [pk])


def test_clearance_follows_the_parent_that_restricted_a_child(
    abuse, add, api, admin, change, cleared, make_user
):
    first, later = cleared(abuse), make_user()
    add("Stalking", "abuse")
    add("By staff", restricted=True)
    change(admin, "by-staff", "move", parent="abuse")

    def give(*categories):
        body = {"role": "analyst", "categories": categories, "is_limited": False}
        assert api(admin).put(f"/api/v1/users/{later.pk}/", body).status_code == 200
        return slugs(clearances(later))

    assert give("abuse") == give("abuse") == ["abuse", "stalking"]
    assert slugs(notice.category for notice in notices_for(first)) == ["abuse", "stalking"]
    assert give("stalking") == []
    change(admin, "abuse", "restriction", cleared=[later.username])
    assert slugs(clearances(later)) == ["abuse", "stalking"]


def test_moving_under_a_restricted_parent_hides_and_moving_out_releases_nothing(
    water, abuse, admin, expert, change, plan, cleared, receive, decide, listed
):
    match, accepted, plain = receive("no water", "the well is dry", "hello")
    decide(expert, "yes", accepted, category="water")
    assert "Nobody is cleared" in change(admin, "water", "move", parent="abuse").json()["detail"]
    insider = cleared(abuse, role="expert")
    assert change(insider, "water", "move", parent="abuse").status_code == 403
    preview = plan(admin, "water", "move", parent="abuse")
    assert preview["hidden"] == 2
    assert insider.username in preview["effects"][-1]
    for parent in ("abuse", "abuse", None):
        assert change(admin, "water", "move", parent=parent).json()["restricted"]
        assert (listed(expert), sorted(listed(insider))) == ([plain], [match, accepted, plain])


@pytest.mark.parametrize(("action", "field"), [("move", "parent"), ("merge", "into")])
def test_nobody_gains_what_another_category_hides(
    action, field, water, abuse, make_category, admin, change, cleared, receive, decide, listed, work
):
    fraud = make_category("fraud", "bribe", restricted=True)
    protector, auditor = cleared(abuse), cleared(fraud)
    texts = ("no water", "raped at the water point", "hello again", "still no water")
    before, report, *later = (receive(text, sender="+256772000111")[0] for text in texts)
    decide(protector, "yes", report, category="abuse")
    cases = list(Entry.objects.order_by("pk").values_list("case"))
    assert change(admin, "water", action, **{field: "fraud"}).status_code == 200
    work()
    assert list(Entry.objects.order_by("pk").values_list("case")) == cases
    assert (listed(auditor), sorted(listed(protector))) == ([before], [report, *later])
    decide(protector, "no", report, category="abuse")
    assert (sorted(listed(auditor)), listed(admin)) == ([before, report, *later], [])


def test_archiving_keeps_everything_and_can_be_undone(
    water, add, expert, change, plan, receive, decide, listed, pages
):
    add("Wells", "water")
    add("Pumps", "wells")
    (pk,) = receive("no water")
    decide(expert, "yes", pk, category="wells")
    preview = plan(expert, "water", "archive")
    assert {"what": "Verdicts", "count": 1} in preview["kept"]
    assert "1 accepted message is still to do" in preview["effects"][-1]
    assert [change(expert, "water", "archive").status_code for _ in range(2)] == [204, 204]
    assert listed(expert, category="wells", state="to_do") == [pk]
    assert 'value="wells"' not in pages(expert).get("/keywords/").text
    assert all("Restore it first" in add(*each).json()["detail"] for each in (["Taps", "water"], ["Wells"]))
    change(expert, "wells", "restore")
    assert slugs(Category.objects.filter(archived=True)) == ["pumps"]
    change(expert, "water", "restore", with_children=True)
    assert not Category.objects.filter(archived=True).exists()


def test_an_archived_restricted_category_goes_on_hiding(
    water, abuse, admin, change, cleared, receive, listed
):
    insider = cleared(abuse, role="expert")
    change(admin, "abuse", "move", parent="water")
    held = receive("she was raped")
    assert [change(insider, slug, "archive").status_code for slug in ("abuse", "water")] == [403, 403]
    change(admin, "abuse", "archive")
    held += receive("he raped her")
    assert listed(admin) == []
    assert sorted(listed(insider, category="abuse")) == sorted(listed(insider, lane="screen")) == held


def test_a_parents_rule_and_template_serve_its_children(water, admin, api, make_user, receive, decide):
    client, owner = api(admin), make_user()
    client.post("/api/v1/categories/", {"name": "Salty", "parent": "water"})
    client.post("/api/v1/assignment-rules/", {"category": "water", "assignee": f"user-{owner.pk}"})
    for text, slug in (("Thank you.", None), ("A truck is coming.", "water"), ("We will test it.", "salty")):
        client.post("/api/v1/reply-templates/", {"text": text, "category": slug})
    (pk,) = receive("tastes bad")
    decide(admin, "yes", pk, category="salty")
    assert Case.objects.get().user == owner
    offered = likeliest_templates(admin, Message.objects.get(), "")
    assert [each.text for each in offered] == ["We will test it.", "A truck is coming.", "Thank you."]


def test_a_yes_takes_a_message_out_of_the_parents_queue(water, add, admin, receive, decide, listed):
    add("Salty", "water")
    taken, waiting = receive("salty water", "no water")
    decide(admin, "yes", taken, category="salty")
    assert (listed(admin, category="water"), listed(admin, category="water", state="accepted")) == (
        [waiting],
        [taken],
    )
    assert [each.to_read for each in counted_sidebar_items(admin) if each.category == water] == [1]
