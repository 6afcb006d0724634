"""One reading gives a message its codes in all of the reader's categories."""

import random

import pytest

from triage.categories.models import Category, Coding, Restriction, Verdict
from triage.desk.inbox.models import Case, Need
from triage.detection.alerts.models import Alert


@pytest.fixture(autouse=True)
def food(make_category, water):
    return make_category("food", "food")


@pytest.fixture
def health(make_category):
    return make_category("health", "clinic")


@pytest.fixture
def thanks(make_category):
    Category.objects.filter(pk=make_category("thanks", "thanks").pk).update(kind="count")


@pytest.fixture
def code(call):
    return lambda user, pk, *slugs, **rest: call(
        user, "decisions", action="code", messages=[pk], categories=slugs, **rest
    )


@pytest.fixture
def queue(call):
    return lambda user: {each["id"]: each["suggested"] for each in call(user, "queue", "get")["results"]}


@pytest.fixture
def shelves(call):
    return lambda user: {
        each["category"] or each["lane"]: each["to_read"] for each in call(user, "shelves", "get")["results"]
    }


def answers():
    return dict(Verdict.objects.values_list("category__slug", "answer"))


def test_ticked_is_yes_unticked_is_no_and_the_rest_is_stored_once(
    health, owner, receive, call, code, queue, listed, shelves
):
    plain, both = receive("hello there", "no water and no food")
    assert {pk: sorted(slugs) for pk, slugs in queue(owner).items()} == {both: ["food", "water"], plain: []}
    assert (list(queue(owner)), shelves(owner)["all"]) == ([both, plain], 1)
    code(owner, both, "water", key="k")
    code(owner, both, "water", key="k")
    assert (answers(), Coding.objects.count()) == ({"water": "yes", "food": "no"}, 1)
    assert (list(queue(owner)), shelves(owner)["all"]) == ([plain], 0)
    assert listed(owner, category="health") == [plain, both]
    assert [each["name"] for each in call(owner, "decisions", "get")["results"]] == ["Coded: water"]
    call(owner, "decisions/k", "delete")
    assert (answers(), Coding.objects.count(), Case.objects.count()) == ({}, 0, 0)
    assert list(queue(owner)) == [both, plain]


def test_a_code_that_the_reader_never_saw_gets_only_an_implied_no(
    owner, receive, call, code, listed, shelves
):
    seen, other, plain = receive("no food", "food please", "hello")
    code(owner, seen, suggested=["removed-since"])
    assert (answers(), shelves(owner)["food"]) == ({}, 1)
    assert listed(owner, category="food") == [other, plain, seen]
    first = call(owner, "categories/food/queue", "get", limit=1)
    assert [each["id"] for each in first["results"]] == [other]


def test_a_colleagues_reading_spares_only_the_categories_that_they_read_for(
    water, food, owner, make_user, receive, code, queue
):
    (pk,) = receive("no water and no food")
    plumber, cook = (make_user("analyst", [each], is_limited=True) for each in (water, food))
    assert queue(plumber) == {pk: ["water"]}
    code(plumber, pk, "water")
    assert (queue(plumber), queue(cook), queue(owner)) == ({}, {pk: ["food"]}, {pk: ["food"]})
    code(owner, pk, "food")
    assert (queue(cook), answers()) == ({}, {"water": "yes", "food": "yes"})


def test_someone_with_limits_gives_a_no_elsewhere_only_over_their_own_yes(water, make_user, receive, code):
    (pk,), plumber = receive("no water and no food"), make_user("analyst", [water])
    code(plumber, pk, suggested=["food"])
    assert answers() == {}
    code(plumber, pk, "food")
    code(plumber, pk, suggested=["food"])
    assert answers() == {"food": "no"}


def test_a_long_tree_shows_only_the_chosen_branch(water, food, owner, pages, monkeypatch):
    Category.objects.filter(pk=food.pk).update(parent=water)
    client = pages(owner)
    assert client.get("/inbox/").url == "/inbox/?lane=all"
    assert "queue-food" in client.get("/inbox/?lane=all").text
    monkeypatch.setattr("triage.desk.inbox.templatetags.sidebar.MOST_UNFOLDED", 1)
    for query, is_shown in {"lane=all": False, "category=water": True, "category=food": True}.items():
        assert ("queue-food" in client.get(f"/inbox/?{query}").text) == is_shown


def test_only_a_no_that_was_seen_overwrites_a_verdict_and_it_asks_first(owner, make_user, receive, code):
    (pk,), colleague = receive("no water"), make_user()
    code(colleague, pk, "water")
    code(owner, pk)
    assert answers() == {"water": "yes"}
    code(owner, pk, "food", suggested=["water"], status=409)
    assert answers() == {"water": "yes"}
    code(owner, pk, "food", suggested=["water"], overwrite=True)
    assert answers() == {"water": "no", "food": "yes"}


def test_a_reading_stays_until_both_readers_undo_it(owner, make_user, receive, call, code, queue):
    (pk,), people = receive("no water"), [owner, make_user()]
    for person in people:
        code(person, pk, "water", suggested=["water"], key="k")
    call(owner, "decisions/k", "delete")
    assert (queue(owner), answers()) == ({}, {"water": "yes"})
    call(people[1], "decisions/k", "delete")
    assert (queue(owner), answers()) == ({pk: ["water"]}, {})


def test_a_hold_is_released_only_by_a_cleared_reader_who_names_it(
    abuse, owner, make_user, receive, code, queue, listed
):
    (pk,), cleared = (
        receive("he raped her at the water point"),
        make_user("analyst", [abuse], is_limited=False),
    )
    assert (queue(owner), queue(cleared)) == ({}, {pk: ["abuse", "water"]})
    code(owner, pk, suggested=["abuse"], status=404)
    code(cleared, pk, "water")
    assert (listed(owner), queue(cleared)) == ([], {pk: ["abuse"]})
    code(cleared, pk, suggested=["abuse"])
    assert (listed(owner), queue(cleared)) == ([pk], {})


def test_restricted_codes_hide_it_from_an_uncleared_reader_who_can_take_the_slip_back(
    abuse, make_category, owner, receive, call, code, queue, listed
):
    make_category("fraud", restricted=True)
    (pk,) = receive("no water")
    code(owner, pk, "abuse", "fraud", "water", grace=True, key="k")
    assert (listed(owner), answers(), Restriction.objects.count()) == ([], {"water": "yes"}, 2)
    call(owner, "decisions/k", "delete")
    assert (queue(owner), answers(), Restriction.objects.count()) == ({pk: ["water"]}, {}, 0)


def test_a_childs_yes_is_never_a_no_for_its_parent(water, food, owner, receive, code):
    Category.objects.filter(pk=food.pk).update(parent=water)
    code(owner, *receive("no water"), "food", suggested=["water"])
    assert answers() == {"food": "yes"}


def test_a_hold_passes_from_a_parent_to_its_child(
    abuse, make_category, owner, make_user, receive, code, queue
):
    child = make_category("assault", restricted=True)
    Category.objects.filter(pk=child.pk).update(parent=abuse)
    (pk,), cleared = receive("he raped her"), make_user("analyst", [abuse, child])
    code(cleared, pk, "assault", suggested=["abuse"])
    assert (answers(), queue(cleared), queue(owner)) == ({"abuse": "no", "assault": "yes"}, {}, {})


def test_a_counted_code_opens_no_case_and_neither_it_nor_an_implied_no_ends_an_alert(
    thanks, owner, make_user, receive, call, code, listed
):
    (pk,) = receive("thanks")
    call(make_user(), "decisions", action="urgent", messages=[pk])
    code(owner, pk, "thanks")
    assert (answers(), Case.objects.count(), Need.objects.count()) == ({"thanks": "yes"}, 0, 0)
    assert (listed(owner, lane="urgent"), Alert.objects.open().count()) == ([pk], 1)
    call(owner, "outcomes", messages=[pk], category="thanks", outcome="resolved", status=400)
    code(owner, pk, "water")
    assert (listed(owner, lane="urgent"), Alert.objects.open().count()) == ([], 0)


def test_a_counted_restricted_code_keeps_its_message_but_not_the_senders_later_ones(
    abuse, owner, make_user, write, call, code, listed
):
    Category.objects.filter(pk=abuse.pk).update(kind="count")
    pk, cleared = write("he raped her"), make_user("analyst", [abuse])
    code(cleared, pk, "abuse", key="k")
    later = write("no water")
    assert listed(owner) == [later]
    call(cleared, "decisions/k", "delete")
    assert listed(owner) == []


def test_an_archived_category_leaves_the_side_bar_and_takes_no_code(
    food, owner, receive, call, code, queue, shelves
):
    (pk,) = receive("no food")
    Category.objects.filter(pk=food.pk).update(archived=True)
    assert "food" not in shelves(owner) and queue(owner) == {pk: []}
    code(owner, pk, "food", status=400)
    code(owner, pk, "unknown", status=404)
    call(owner, "decisions", action="code", messages=[pk], status=400)
    assert not Coding.objects.exists()


def test_paging_gives_each_message_once_while_readings_refit_the_models(owner, receive, api, code, work):
    ids = receive(*(f"{word} in block {number}" for number in range(6) for word in ("water", "food", "mud")))
    client, url, seen = api(owner), "/api/v1/queue/?limit=4", []
    while url:
        page = client.get(url).json()
        url, seen = page["next"], seen + page["results"]
        code(owner, seen[-1]["id"], "food")
        work()
    assert sorted(each["id"] for each in seen) == ids
    assert [each["keyword_match"] for each in seen] == [True] * 12 + [False] * 6


def test_undoing_any_readings_in_reverse_leaves_nothing(
    health, thanks, make_user, receive, call, code, queue
):
    chance, slugs = random.Random(0), ["water", "food", "health", "thanks"]
    ids, people = receive("no water", "food and water", "thanks", "hello"), [make_user(), make_user()]
    before, done = queue(people[0]), []
    for number in range(15):
        done.append((chance.choice(people), f"k{number}"))
        chosen, seen = (chance.sample(slugs, chance.randint(0, 2)) for _ in range(2))
        code(done[-1][0], chance.choice(ids), *chosen, suggested=seen, key=done[-1][1], overwrite=True)
    for person, key in reversed(done):
        call(person, f"decisions/{key}", "delete")
    assert (answers(), Coding.objects.count(), Case.objects.count(), queue(people[0])) == ({}, 0, 0, before)
