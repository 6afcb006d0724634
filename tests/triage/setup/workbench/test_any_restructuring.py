"""Whatever is moved, merged or archived in whatever order, nobody gains a message."""

import random

import pytest

from triage.categories.access.visibility import visible_messages, visible_rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Answer, Category, Verdict

OPEN, SECRET = ["water", "food", "soap", "tent"], ["raped", "bribe", "beaten"]
NAMES = OPEN + SECRET


def seen_by(user):
    matrix, ids = current_matrix(), set(visible_messages(user).values_list("pk", flat=True))
    assert set(matrix.message_id[visible_rows(user, matrix)].tolist()) == ids
    return ids


@pytest.mark.parametrize("seed", [4, 36])
def test_nobody_gains_a_message_and_no_yes_is_lost(
    seed, make_category, cleared, admin, change, receive, decide, work
):
    rng = random.Random(seed)
    secrets = [
        each for name in NAMES if (each := make_category(name, name, restricted=name in SECRET)).restricted
    ]
    chief = cleared(*secrets)
    staff = [admin, chief, *(cleared(*rng.sample(secrets, size)) for size in (1, 2))]
    ids = [
        pk
        for _ in range(10)
        for pk in receive(
            " ".join(["hello", *rng.sample(NAMES, rng.randrange(3))]),
            sender=f"+25677200000{rng.randrange(7)}",
        )
    ]
    for _ in range(12):
        decide(chief, rng.choice(Answer.values), rng.choice(ids), category=rng.choice(NAMES))
    accepted = Verdict.objects.filter(answer=Answer.YES).values_list("message", flat=True)
    yeses, seen = set(accepted.all()), list(map(seen_by, staff))
    for _ in range(12):
        one, other = rng.choices(list(Category.objects.values_list("slug", flat=True)), k=2)
        action, body = rng.choice(
            [
                *[("move", {"parent": other}), ("merge", {"into": other})] * 3,
                ("move", {"parent": None}),
                ("archive", {}),
                ("restore", {}),
            ]
        )
        assert change(admin, one, action, **body).status_code in (200, 204, 400)
        work()
        before, seen = seen, list(map(seen_by, staff))
        assert all(now <= was for now, was in zip(seen, before, strict=True)), (action, one, other)
        assert (seen[1], set(accepted.all())) == (set(ids), yeses), (action, one, other)
        assert not Category.objects.filter(parent__restricted=True, restricted=False)
