from contextlib import suppress

import pytest
from django.db import transaction

from triage.categories.access.visibility import Visibility, clearances, known_categories, worked_categories
from triage.categories.models import Bar
from triage.core.request_cache import cache_reads


def in_a_request(view):
    return cache_reads(lambda request: view())(None)


@pytest.fixture
def abuse(make_category):
    return make_category("abuse", "rape", restricted=True)


def test_a_request_reads_each_users_access_once(abuse, make_user, django_assert_max_num_queries):
    officer, analyst = make_user(categories=[abuse]), make_user()

    def view():
        return [(known_categories(user), worked_categories(user)) for user in (officer, analyst, officer)]

    with django_assert_max_num_queries(2):
        assert in_a_request(view) == [([abuse], [abuse]), ([], []), ([abuse], [abuse])]


def test_a_request_sees_its_own_changes_and_their_rollback(abuse, make_user, receive):
    officer, (pk,) = make_user(categories=[abuse]), receive("hello")

    def view():
        before = Visibility.of(officer)
        with suppress(ZeroDivisionError), transaction.atomic():
            abuse.members.clear()
            Bar.objects.create(user=officer, message_id=pk)
            assert Visibility.of(officer).bars
            assert not clearances(officer)
            raise ZeroDivisionError
        assert Visibility.of(officer) == before

    in_a_request(view)


def test_nothing_is_kept_outside_a_request_even_one_that_failed(abuse, make_user, django_assert_num_queries):
    officer = make_user(categories=[abuse])
    with pytest.raises(ZeroDivisionError):
        in_a_request(lambda: known_categories(officer) and 1 / 0)
    with django_assert_num_queries(3):
        known_categories(officer)
        known_categories(officer)
        in_a_request(lambda: known_categories(officer))
