"""What only a large installation does, on a small one whose thresholds are lowered."""

from itertools import permutations

import numpy as np
import pytest

from lexicons.keywords import Keyword
from ranking.shared import ModelStack
from triage.categories.keywords import edit_keywords
from triage.categories.learning import scores
from triage.categories.learning.scores import Ranker
from triage.categories.learning.summaries import open_panel
from triage.categories.matrix import arrays as matrix
from triage.categories.matrix import row_cache
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.row_cache import RowCache
from triage.categories.models import Rereading
from triage.categories.reading import rereading
from triage.desk.inbox import counts
from triage.desk.inbox.warming import warm_inbox


@pytest.fixture
def as_if_large(monkeypatch):
    def shrink():
        monkeypatch.setattr(matrix, "BLOCK_ROWS", 1)
        monkeypatch.setattr(row_cache, "SPARE_ROWS", 2)
        monkeypatch.setattr(row_cache, "SMALLEST_SHARED_ROWS", 1)
        monkeypatch.setattr(scores, "SMALLEST_SHARED_ROWS", 1)
        monkeypatch.setattr(counts, "SMALLEST_SHARING_ROWS", 1)
        monkeypatch.setattr(counts, "SHARED_SECONDS", 3600)

    return shrink


@pytest.mark.parametrize("filters", [{}, {"order": "oldest"}, {"category": "water"}, {"lane": "unsorted"}])
def test_blocks_give_the_order_of_one_pass(
    filters, as_if_large, make_category, make_user, receive, listed, api
):
    make_category("water", "water")
    receive(*(f"{'no water' if number % 3 else 'dry pump'} {'here ' * (number % 5)}" for number in range(23)))
    user = make_user()
    expected = listed(user, **filters)
    as_if_large()
    page = api(user).get("/api/v1/messages/", {"limit": 4, **filters}).json()
    walked = page["results"]
    while page["next"]:
        page = api(user).get(page["next"]).json()
        walked += page["results"]
    assert [message["id"] for message in walked] == expected


def test_another_process_works_out_only_the_rows_after_a_shared_file(as_if_large, receive):
    as_if_large()
    starts = []

    def doubled_ids(cache):
        now = current_matrix()
        values = cache.get(now, "doubled", lambda start: starts.append(start) or now.message_id[start:] * 2)
        assert np.array_equal(values, now.message_id * 2)

    receive("one", "two", "three")
    doubled_ids(RowCache(1, shared=True))
    other = RowCache(1, shared=True)
    for texts in (["four"], ["five", "six", "seven"]):
        receive(*texts)
        doubled_ids(other)
    doubled_ids(RowCache(1, shared=True))
    assert starts == [0, 3, 4, 3]


def test_a_keyword_edit_scores_only_its_own_category_for_the_shared_queue(
    as_if_large, make_category, receive, work, monkeypatch
):
    water, *_ = (make_category(name, name) for name in ("water", "food", "tent"))
    receive(*(" ".join(words) for words in permutations(["water", "food", "tent", "dry", "pump"], 3)))
    as_if_large()
    work()
    warm_inbox()
    scored, score = [], Ranker._scores_from
    with monkeypatch.context() as patch:
        patch.setattr(ModelStack, "scores", lambda *_: pytest.fail("Every category was scored."))
        patch.setattr(
            Ranker, "_scores_from", lambda *given: scored.append(given[0].category) or score(*given)
        )
        edit_keywords(None, water, [Keyword("pump")])
        work()
        panel, now = open_panel(), current_matrix()
        kept = panel.summaries(now)
    assert scored == [water]
    monkeypatch.setattr(row_cache, "SMALLEST_SHARED_ROWS", 1000)
    assert kept.tobytes() == panel._summaries_from(now, 0).tobytes()


def test_counts_are_shared_only_by_those_who_see_the_same(
    as_if_large, make_category, make_user, receive, api
):
    as_if_large()
    make_category("water", "water")
    abuse = make_category("abuse", "beaten", restricted=True)
    receive("no water", "beaten at the water tap")

    def water_count(user):
        shelves = api(user).get("/api/v1/shelves/").json()["results"]
        return next(shelf["to_read"] for shelf in shelves if shelf["category"] == "water")

    assert water_count(make_user(categories=[abuse], is_limited=False)) == 2
    assert water_count(make_user()) == 1
    receive("water please")
    assert water_count(make_user()) == 1


def test_a_new_keyword_has_only_what_it_can_change_read_again(make_category, receive, work):
    water = make_category("water", "water")
    _, _, corrected, near = receive("the school", "school for chidlren", "the watter is bad", "our scohol")
    edit_keywords(None, water, [Keyword("school"), Keyword("watter")])
    rereading.reread_step()
    assert np.frombuffer(Rereading.objects.get().message_ids, "<i8").tolist() == [near, corrected]
    work()
    assert not Rereading.objects.exists()
