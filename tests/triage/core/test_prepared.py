import random
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from triage.accounts.models import Token
from triage.categories.models import Category
from triage.core.prepared import prepared


def usual(user, ids, name, before):
    tokens = Token.objects.filter(user=user, pk__in=ids, created_at__lt=before).exclude(name=name)
    return tokens.select_related("user")


quick = prepared(usual)


@pytest.fixture
def tokens(make_user):
    users, now = [make_user(), make_user()], timezone.now()
    return [
        Token.objects.create(
            user=users[n % 2], name=f"'{n % 3}%s", digest=n, created_at=now - timedelta(hours=n)
        )
        for n in range(80)
    ]


def test_it_gives_what_the_usual_query_gives(tokens):
    chance = random.Random(0)
    for size in [0, 1, 2, 8, 9, 33, 64, 65, *range(10, 30)]:
        one, ids = chance.choice(tokens), [token.pk for token in chance.sample(tokens, size)]
        for user in (one.user, one.user_id, None):
            arguments = user, ids, one.name, one.created_at
            expected = [(token, token.user.username, token.created_at) for token in usual(*arguments)]
            assert [(token, token.user.username, token.created_at) for token in quick(*arguments)] == expected


def test_it_can_be_refined_counted_and_used_inside_another_query(tokens):
    first, _, third = tokens[:3]
    arguments = first.user, [token.pk for token in tokens[:4]], "", timezone.now()
    assert list(quick(*arguments).exclude(pk=first.pk)) == [third]
    assert (quick(*arguments).count(), quick(*arguments).last(), quick(*arguments)[0]) == (2, third, first)
    assert list(Token.objects.filter(pk__in=quick(*arguments))) == [first, third]


def test_it_is_built_once_and_still_sees_changes(tokens):
    builds = []

    @prepared
    def named(name):
        builds.append(name)
        return Token.objects.filter(name=name)

    assert not named("new")
    Token.objects.filter(pk=tokens[5].pk).update(name="new")
    assert list(named("new")) == [tokens[5]]
    assert len(builds) == 1


@pytest.mark.django_db(transaction=True)
def test_threads_keep_their_own_values_and_connections(tokens):
    def fetch(token):
        try:
            return [list(quick(token.user_id, [token.pk], "", timezone.now())) for _ in range(20)]
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(fetch, tokens[:8])) == [[[token]] * 20 for token in tokens[:8]]


def test_a_number_too_large_for_its_column_matches_nothing(make_category):
    in_slot = prepared(lambda slot: Category.objects.filter(slot=slot, name__contains="a"))
    water = make_category("water")
    assert [list(in_slot(slot)) for slot in (water.slot, 2**40)] == [[water], []]


@pytest.mark.django_db(transaction=True)
def test_it_outlives_a_rollback_and_a_new_connection(tokens):
    named = prepared(lambda name: Token.objects.filter(name=name))
    with transaction.atomic():
        expected = list(named(tokens[0].name))
        transaction.set_rollback(True)
    assert set(named(tokens[0].name)) == set(expected) == set(tokens[::3])
    connection.close()
    assert set(named(tokens[0].name)) == set(expected)
