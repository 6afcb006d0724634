import pytest
from django.db import connection, transaction

from ingest.id_lists import id_list
from ingest.intake import Incoming, store
from ingest.large_writes import large_write
from ingest.models import Message


@pytest.mark.django_db(transaction=True)
def test_a_large_write_gives_its_memory_back_even_if_it_fails():
    is_sqlite = connection.vendor == "sqlite"

    def cache_size():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA cache_size" if is_sqlite else "SHOW work_mem")
            return cursor.fetchone()

    usual = cache_size()
    with pytest.raises(ZeroDivisionError), large_write(1000), transaction.atomic():
        assert (cache_size() != usual) == is_sqlite
        raise ZeroDivisionError
    assert cache_size() == usual


@pytest.mark.django_db
def test_a_list_of_ids_may_be_empty_or_hold_none():
    first, _second = store(None, [Incoming("one"), Incoming("two")])
    assert not Message.objects.filter(pk__in=id_list([])).exists()
    assert Message.objects.get(pk__in=id_list([None, first.id, first.id, 2**40])).text == "one"
