import random
import sqlite3
import string
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from ingest.models import Message
from lexicons.errors import InputError
from triage.core import sqlite, storage
from triage.governance.protection import vacuuming
from triage.governance.protection.erasure import erase_number
from triage.governance.protection.frame import vacuum_needs_room
from triage.governance.protection.models import FileCleanup

pytestmark = pytest.mark.standalone
PHONE = "+256772123456"
MARKER = "zqxmarker"


@pytest.fixture
def admin(traces, make_user):
    return make_user("admin")


@pytest.fixture
def split_pages(traces, receive):
    """Words in an order that splits the pages of their index, which leaves stray copies."""
    generator = random.Random(0)
    for _ in range(15):
        words = ["".join(generator.choices(string.ascii_lowercase, k=7)) for _ in range(400)]
        receive(" ".join(word + MARKER for word in words[:100]), sender=PHONE)
        receive(" ".join(words[100:]))


@pytest.fixture
def vacuums(monkeypatch):
    """The times at which VACUUM ran, on a file that counts as large."""
    times, vacuum = [], sqlite.vacuum
    monkeypatch.setattr(vacuuming, "LARGE_FILE_BYTES", 0)
    monkeypatch.setattr(sqlite, "vacuum", lambda file: (times.append(timezone.localtime()), vacuum(file)))
    return times


def test_the_command_leaves_no_stray_copy_even_in_a_large_file(split_pages, traces, vacuums, command):
    assert "Erased" in command("erase_sender", PHONE)
    assert traces(MARKER) == []


def test_a_page_says_that_stray_copies_remain_and_the_worker_removes_them(split_pages, traces, admin, work):
    assert "Stray copies" in erase_number(admin, PHONE).summary
    assert traces(MARKER) == [str(vacuuming.database_file())]
    work("protection")
    assert traces(MARKER) == []


def test_a_full_disk_is_reported_and_the_worker_waits_for_room(
    split_pages, traces, admin, command, work, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(storage, "free_bytes", lambda: storage.LOW_BYTES)
        assert vacuum_needs_room(admin) is None
        with pytest.raises(InputError, match=r"the disk needs \d+ MB more"):
            command("erase_sender", PHONE)
        work("protection")
        assert traces(MARKER)
        assert "Erased text may still be" in vacuum_needs_room(admin).text
    work("protection")
    assert (traces(MARKER), vacuum_needs_room(admin)) == ([], None)


def test_a_long_read_is_reported_and_the_worker_finishes_after_it(
    traces, receive, command, work, monkeypatch
):
    monkeypatch.setattr(vacuuming, "COMMAND_TRIES", 1)
    monkeypatch.setattr(sqlite, "CHECKPOINT_WAIT_SECONDS", 0)
    receive(MARKER, sender=PHONE)
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM ingest_message")
        with pytest.raises(InputError, match="a long read"):
            command("erase_sender", PHONE)
        work("protection")
        assert traces(MARKER)
    work("protection")
    assert traces(MARKER) == []


def test_a_large_file_is_rewritten_once_a_day_in_the_quietest_hour(traces, receive, vacuums, time_machine):
    midnight = timezone.localtime().replace(hour=0, minute=10)
    for hour in set(range(24)) - {14}:
        Message.objects.filter(pk__in=receive("water")).update(received_at=midnight + timedelta(hours=hour))
    for half_hours in range(96):
        time_machine.move_to(midnight + timedelta(days=1, minutes=30 * half_hours))
        vacuuming.schedule_cleanup()
        vacuuming.continue_cleanup()
    assert [at.hour for at in vacuums] == [14, 14]


@pytest.mark.parametrize("days", [2.1, -30])
def test_a_missed_hour_or_a_clock_set_back_does_not_stop_it(traces, vacuums, time_machine, days):
    vacuuming.schedule_cleanup()
    time_machine.move_to(FileCleanup.load().vacuum_due_at + timedelta(days=days))
    vacuuming.continue_cleanup()
    assert (len(vacuums), FileCleanup.load().vacuum_due_at) == (1, None)
