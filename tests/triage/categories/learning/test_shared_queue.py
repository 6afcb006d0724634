import itertools
import json
import random
from types import SimpleNamespace

import numpy as np
import pytest

from lexicons.keywords import Keyword
from triage.categories import jobs
from triage.categories.access.visibility import worked_categories
from triage.categories.catalogue import make_restricted
from triage.categories.learning import queues, summaries
from triage.categories.learning.orders import best
from triage.categories.learning.queues import Cursor
from triage.categories.learning.scores import OrderChangedError, ranker_for
from triage.categories.learning.shared_queue import SharedQueue
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import mark_stale
from triage.categories.models import Category, Coding, ModelVersion, Restriction
from triage.categories.verdicts import set_coding, set_verdicts, undo_coding


@pytest.fixture
def food(make_category):
    return make_category("food", "food")


@pytest.fixture
def reader(make_user):
    return make_user()


def queue_of(*categories, cursor=None):
    return SharedQueue(current_matrix(), categories or Category.objects.all(), cursor)


def ids_in(mask):
    return set(current_matrix().message_id[mask].tolist())


def in_order(queue, limit=None, below=None):
    rows = np.flatnonzero(queue.waiting)
    return queue.matrix.message_id[rows[best(queue.order.keys(rows), limit, below)]].tolist()


def suggested(queue, pk):
    return {each.category.slug: each.ticked for each in queue.suggestions(queue.matrix.rows_of([pk]))[0]}


def test_each_message_is_listed_once_with_keyword_matches_first_and_ticked(water, food, receive):
    hello, thirsty, both = receive("hello my friend", "we need water", "no food and no water")
    queue = queue_of()
    assert in_order(queue) == [both, thirsty, hello]
    assert ids_in(queue.likely) == {both, thirsty}
    assert queue.matches(queue.matrix.rows_of([both, hello])).tolist() == [True, False]
    assert suggested(queue, thirsty) == {"water": True, "food": False}
    assert suggested(queue, hello) == {"water": False, "food": False}


def test_an_exclusion_counts_only_in_its_own_category(make_category, receive):
    make_category("water", "water", Keyword("water melon", "exclusion"))
    make_category("food", "melon", Keyword("water", "hint"))
    melon, plain = receive("a water melon", "some water")
    assert suggested(queue_of(), melon) == {"food": True, "water": False}
    assert suggested(queue_of(), plain) == {"food": False, "water": True}


def test_a_category_that_has_no_model_yet_suggests_by_its_keywords(receive, make_category):
    (pk,) = receive("no water")
    make_category("water", "water")
    assert suggested(queue_of(), pk) == {"water": True}


def test_a_colleagues_reading_spares_yours_only_in_their_categories(water, food, receive, reader):
    both, thirsty, hello = receive("no food and no water", "no water", "hello")
    set_verdicts(reader, water, [both, thirsty], "yes")
    queue = queue_of()
    assert in_order(queue) == [both, hello, thirsty]
    assert ids_in(queue.likely) == {both}
    assert suggested(queue, both) == {"food": True}
    assert in_order(queue_of(water)) == [hello]
    set_coding(reader, [both, hello], [water, food])
    assert in_order(queue_of()) == [thirsty]


def test_an_archived_category_keeps_nothing_waiting(water, food, receive, reader):
    (pk,) = receive("no food and no water")
    Category.objects.filter(pk=food.pk).update(archived=True)
    assert suggested(queue_of(), pk) == {"water": True}
    set_verdicts(reader, water, [pk], "yes")
    assert in_order(queue_of()) == []


def test_an_implied_no_is_listed_last_in_its_queue_and_is_not_likely(water, food, receive, reader, listed):
    coded, thirsty, hello = receive("water water", "we have no water here at all", "hello")
    set_coding(reader, [coded], [water, food])
    matrix = current_matrix()
    assert listed(reader, category="water") == [thirsty, hello, coded]
    assert ids_in(queues.wanted_rows(matrix, ranker_for(water))) == {thirsty}
    assert ids_in(queues.queue_order(matrix, ranker_for(water)).tiers == 3) == {thirsty}
    assert ids_in(queues.unsorted_rows(matrix)) == {hello}


def test_an_implied_no_teaches_but_gives_way_to_a_verdict(water, food, receive, reader, work):
    accepted, other = receive("no water", "hello")
    set_verdicts(reader, water, [accepted], "yes")
    set_coding(reader, [accepted, other], [water, food])
    work()
    counts = [each.versions.values_list("yes_count", "no_count").latest("pk") for each in (water, food)]
    assert counts == [(1, 1), (0, 2)]
    assert ids_in(current_matrix().implied.has(water.pk)) == {other}


def test_a_yes_teaches_the_parent_and_spares_it_a_tick(water, make_category, receive, reader, work):
    pumps = make_category("pumps", "pump")
    Category.objects.filter(pk=pumps.pk).update(parent=water)
    (pk,) = receive("the water pump is broken")
    assert suggested(queue_of(*worked_categories(reader)), pk) == {"pumps": True}
    set_coding(reader, [pk], [water, pumps])
    work()
    set_verdicts(reader, Category.objects.get(pk=pumps.pk), [pk], "yes")
    work()
    assert water.versions.values_list("yes_count", "no_count").latest("pk") == (1, 0)


def test_undoing_a_second_coding_keeps_the_first_and_a_colleagues(water, food, receive, reader, make_user):
    (pk,) = receive("hello")
    first = set_coding(reader, [pk], [water])
    second = json.loads(json.dumps(set_coding(reader, [pk], [water, food])))
    assert set_coding(reader, [pk], [food]) == []
    undo_coding(reader, second)
    assert current_matrix().implied.tolist() == [[water.pk]]
    set_coding(make_user(), [pk], [food])
    undo_coding(reader, first)
    assert current_matrix().implied.tolist() == [[food.pk]]
    assert Coding.objects.count() == 1


def test_a_restricted_category_gets_no_implied_no_and_keeps_its_hold(water, abuse, receive, reader):
    thirsty, secret = receive("no water", "she was raped")
    assert in_order(queue_of()) == [secret, thirsty]
    assert in_order(queue_of(abuse)) == [secret]
    assert suggested(queue_of(), secret) == {"abuse": True, "water": False}
    assert suggested(queue_of(), thirsty) == {"water": True}
    set_coding(reader, [thirsty, secret], [water, abuse])
    assert in_order(queue_of()) == [secret]
    assert not Restriction.objects.get().released
    set_verdicts(reader, abuse, [secret], "yes")
    assert in_order(queue_of()) == []


def test_implied_noes_stop_counting_when_a_category_is_made_restricted(water, receive, reader, listed, work):
    coded, hello = receive("no water", "hello")
    set_coding(reader, [coded], [water])
    make_restricted(None, water)
    water.members.add(reader)
    work()
    assert listed(reader, category="water") == [coded, hello]
    assert in_order(queue_of()) == [coded]
    assert water.versions.latest("pk").no_count == 0


def test_coding_a_held_message_changes_nothing_for_uncleared_staff(water, abuse, receive, reader, work):
    _, secret = receive("no water", "raped at the water tap")
    before = queue_of(water).version_id
    set_coding(reader, [secret], [water, abuse])
    work()
    assert queue_of(water).version_id == queue_of(water, abuse).version_id == before


@pytest.mark.parametrize("fewest_shared", [1, 20])
def test_paging_gives_each_row_once_while_models_are_refitted(
    fewest_shared, water, food, receive, reader, work, wait, monkeypatch
):
    monkeypatch.setattr(summaries, "FEWEST_SHARED_MODELS", fewest_shared)
    chance, words = random.Random(0), ["water", "food", "pump", "rice", "dry", "hungry", "well", "we", "need"]
    receive(*(" ".join(chance.sample(words, 3)) for _ in range(20)))
    expected, walked, cursor = in_order(queue_of()), [], None
    while len(walked) < len(expected):
        queue = queue_of(cursor=cursor)
        page = in_order(queue, 5, cursor and cursor.key)
        walked += [pk for pk in page if pk in expected]
        cursor = Cursor.parse(
            str(Cursor(queue.version_id, int(queue.order.keys(queue.matrix.rows_of(page))[-1])))
        )
        queue.keep_for_paging()
        for category in (water, food):
            set_verdicts(reader, category, receive(" ".join(chance.sample(words, 3))), "yes")
        wait(minutes=2)
        work()
    assert walked == expected
    assert in_order(queue_of()) != expected

    ModelVersion.objects.filter(category=water).exclude(paged_at=None).delete()
    with pytest.raises(OrderChangedError):
        queue_of(cursor=cursor)


def test_counts_equal_those_of_each_queue_however_many_categories_want_a_row(make_category, receive, reader):
    chance, words = random.Random(0), [f"need{letter}" for letter in "abcdefghijk"]
    categories = [make_category(word, word) for word in words]
    ids = receive(*(" ".join(["hello", *chance.sample(words, count)]) for count in [*range(12), 11, 11]))
    for pk in ids[::2]:
        set_coding(reader, [pk], chance.sample(categories, 9))
    set_verdicts(reader, categories[0], ids[:6], "no")
    matrix = current_matrix()
    likely = {
        each.pk: queues.wanted_rows(matrix, ranker_for(each)) & queues.waiting_rows(matrix, each)
        for each in categories
    }
    assert queues.likely_counts(matrix, np.ones(len(matrix), bool)) == {k: v.sum() for k, v in likely.items()}
    somewhere = np.any(list(likely.values()), axis=0)
    assert ids_in(queue_of().likely) == ids_in(somewhere)
    assert np.array_equal(queue_of().matches(np.arange(len(matrix))), somewhere)
    assert ids_in(queues.unsorted_rows(matrix)) == ids_in(~somewhere)


def test_pages_read_no_model_that_the_worker_has_prepared(
    water, food, receive, reader, work, make_user, monkeypatch
):
    monkeypatch.setattr(summaries, "FEWEST_SHARED_MODELS", 1)
    make_user(categories=[food])
    (first,) = receive("no water")
    set_coding(reader, [first], [water, food])
    work()
    monkeypatch.setattr(summaries, "load_models", lambda _: pytest.fail("The models were read."))
    Category.objects.update(fitted_entries=99)
    (later,) = receive("no food")
    assert in_order(queue_of()) == in_order(queue_of(food)) == [later]


def test_readers_with_different_categories_do_not_load_the_models_in_turn(water, food, receive, monkeypatch):
    (pk,) = receive("no water and no food")
    before = [suggested(queue_of(*each), pk) for each in ([water], [food], [water, food])]
    monkeypatch.setattr(summaries, "load_models", lambda _: pytest.fail("The models were read."))
    assert [suggested(queue_of(*each), pk) for each in ([water], [food], [water, food])] == before


def test_a_large_installation_rests_while_readings_go_on_and_refits_once_they_stop(
    water, receive, reader, monkeypatch
):
    ids, now = receive(*["hello"] * 3), [0.0]
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: now[0]))
    jobs._rest.begin(60)
    for pk in ids:
        set_coding(reader, [pk], [water])
        now[0] += jobs.QUIET_SECONDS - 1
        assert jobs.refit() == 0
    now[0] += jobs.QUIET_SECONDS
    assert jobs.refit() == 1

    jobs._rest.begin(60)
    now[0] += jobs.QUIET_SECONDS
    assert jobs.refit() == 0
    mark_stale([water.pk])
    assert jobs.refit() == 1  # One change after a lull does not wait.


def test_a_large_installation_rests_only_after_the_second_refit_that_follows_a_lull(water, monkeypatch):
    clock = itertools.count(1000, 0.1)
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(jobs, "_rest", jobs._Rest())
    monkeypatch.setattr(jobs, "SMALLEST_RESTING_ENTRIES", 0)
    refitted = []
    for _ in range(3):
        mark_stale([water.pk])
        refitted.append(jobs.refit())
    assert refitted == [1, 1, 0]


def test_new_messages_do_not_refit_an_archived_category(water, food, receive):
    receive("hello")
    Category.objects.filter(pk=food.pk).update(archived=True)
    receive("no food", "no water")
    assert [Category.objects.get(pk=each.pk).fitted_entries for each in (water, food)] == [3, 1]
