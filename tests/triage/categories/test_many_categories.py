import csv
import io
import random

import numpy as np
import pytest

from triage.categories.access.restrictions import release, restrict
from triage.categories.access.visibility import Visibility, visible_messages, visible_rows
from triage.categories.catalogue import remove_category
from triage.categories.learning.refit import Fitting, refit_categories
from triage.categories.matrix.cache import Store, current_matrix
from triage.categories.matrix.category_sets import CategorySets, positions_of
from triage.categories.models import Category, Cause, Ledger
from triage.categories.verdicts import import_labels, set_verdicts


@pytest.fixture
def fill_positions(receive):
    """`fill_positions(n)` adds n categories that each have a verdict, so later ones get high positions."""

    def fill(count):
        (pk,) = receive("filler")
        fitted = {"fitted_changes": 99, "fitted_entries": 99}
        names = [f"filler-{number}" for number in range(count)]
        added = Category.objects.bulk_create(Category(name=name, slug=name, **fitted) for name in names)
        import_labels({pk: []}, added)
        current_matrix()

    return fill


def ids_in(matrix, mask):
    return set(matrix.message_id[mask].tolist())


@pytest.mark.parametrize("count", [0, 1, 63, 64, 127, 128, 500])
def test_category_sets_behave_like_sets(count):
    chance = random.Random(count)
    ids = chance.sample(range(1, 10_000), count)
    rows = [set(chance.sample(ids, min(count, chance.randrange(4)))) for _ in range(40)] + [set(ids)]
    members = [(row, pk) for row, own in enumerate(rows) for pk in own]
    sets = CategorySets.of(members, len(rows), positions_of(ids))
    assert list(map(set, sets.tolist())) == rows
    assert sets.any().tolist() == list(map(bool, rows))
    assert sets[np.arange(0)].tolist() == []
    for row, own in enumerate(rows):
        assert sets.has(*own, 10_001).tolist() == [bool(own & other) for other in rows]
        assert sets.equal_to(sets[[row]]).tolist() == [own == other for other in rows]
        assert sets.has_all(*own).tolist() == [own <= other for other in rows]
    groups = [([row], list(own)) for row, own in enumerate(reversed(rows))]
    others = CategorySets.of_groups(groups, len(rows), positions_of(ids))
    left = [own - other for own, other in zip(rows, reversed(rows), strict=True)]
    assert list(map(set, (sets - others).tolist())) == left
    assert (sets - others).any().tolist() == list(map(bool, left))
    asked = [*ids, 10_001]
    found = sets.has_each(asked, *np.indices((len(rows), len(asked))).reshape(2, -1))
    assert found.tolist() == [pk in own for own in rows for pk in asked]


def test_high_positions_work_in_the_access_rule_queues_exports_and_refits(
    fill_positions, make_category, make_user, receive, listed, decide, api
):
    fill_positions(130)
    water = make_category("water", "water")
    abuse, fraud = (
        make_category(name, word, restricted=True) for name, word in [("abuse", "raped"), ("fraud", "bribe")]
    )
    dry, dirty, raped, bribe = receive("no water", "dirty water", "she was raped", "he took a bribe")
    analyst, officer = make_user("supervisor"), make_user("supervisor", [abuse], is_limited=False)
    assert decide(analyst, "yes", dry, category="water").status_code == 200
    assert listed(officer, category="abuse")[0] == raped
    assert decide(officer, "yes", raped, category="abuse").status_code == 200

    matrix = current_matrix()
    assert min(matrix.held.positions[each.pk] for each in (water, abuse, fraud)) > 128
    for user, secrets in [(analyst, set()), (officer, {raped})]:
        seen = ids_in(matrix, visible_rows(user, matrix))
        assert seen == set(visible_messages(user).values_list("pk", flat=True))
        assert seen & {raped, bribe} == secrets
        export = b"".join(api(user).get("/api/v1/export/").streaming_content).decode("utf-8-sig")
        accepted = {int(row["id"]): row["accepted_in"] for row in csv.DictReader(io.StringIO(export))}
        assert accepted == dict.fromkeys(seen, "") | {dry: "water"} | dict.fromkeys(secrets, "abuse")
    assert listed(analyst, category="water")[0] == dirty
    assert listed(analyst, category="water", state="accepted") == [dry]

    for category, secrets in [(water, set()), (abuse, {raped})]:
        assert ids_in(matrix, Fitting(matrix, [category]).rows) & {raped, bribe} == secrets
        refit_categories([category])
        assert category.versions.latest("pk").yes_count == 1


def test_an_older_view_opens_nothing_while_the_matrix_widens(abuse, fill_positions, make_user, receive):
    secret, plain = receive("she was raped", "hello")
    older = current_matrix()
    other_process = Store(older.folder)
    other_process.catch_up(Ledger.load().revision)
    fill_positions(70)
    fraud = Category.objects.create(name="fraud", slug="fraud", restricted=True)
    restrict(fraud, [secret], Cause.PERSON)
    release(abuse, [secret])
    newer = current_matrix()

    assert (len(older.held.planes), len(newer.held.planes)) == (1, 2)
    for user in (make_user(), make_user(categories=[abuse])):
        assert ids_in(older, visible_rows(user, older)) == {plain}
    caught_up = other_process.catch_up(Ledger.load().revision)
    assert ids_in(caught_up, caught_up.held.has(fraud.pk)) == {secret}


def test_a_removed_categorys_clearance_opens_no_newer_one(abuse, make_category, make_user, receive, admin):
    first, second = receive("she was raped", "he took a bribe")
    earlier = Visibility.of(make_user(categories=[abuse]))
    older = current_matrix()
    set_verdicts(None, abuse, [first], "no")
    remove_category(admin, abuse)
    make_category("fraud", "bribe", restricted=True)
    for matrix in (current_matrix(), older):
        assert ids_in(matrix, earlier.rows(matrix)) == {first}
        assert ids_in(matrix, matrix.held.any()) == {second}
