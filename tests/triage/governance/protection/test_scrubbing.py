import random
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from triage.core.apart import run_apart
from triage.governance.protection import scrubbing

pytestmark = pytest.mark.standalone
MARKER = "zqxmarker"


def connect(path):
    database = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
    database.executescript("PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA synchronous=OFF")
    return database


def write(database, chance, count, ending=""):
    """Rows of all lengths, some of which overflow their page, in an order that splits pages."""
    rows = [(f"{chance.random()}{ending}" * chance.choice([1, 1, 1, 5, 300]),) for _ in range(count)]
    database.execute("BEGIN IMMEDIATE")
    database.executemany("INSERT INTO words VALUES (?)", rows)
    database.execute("COMMIT")
    return rows


def has_marker(path):
    return subprocess.run(["grep", "-rqaF", MARKER, path.parent], check=False).returncode == 0


@pytest.fixture
def path(tmp_path):
    return tmp_path / "database"


@pytest.fixture
def database(path):
    """Rows with the marker were deleted from it, and the others stay."""
    with closing(connect(path)) as database:
        database.execute("CREATE TABLE words (text UNIQUE)")
        chance = random.Random(0)
        for _ in range(10):
            write(database, chance, 100, MARKER)
            write(database, chance, 300)
        database.execute("DELETE FROM words WHERE instr(text, ?)", [MARKER])
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        yield database


def test_stale_copies_go_and_all_else_stays_while_others_write(database, path):
    expected, chance = set(database.execute("SELECT text FROM words")), random.Random(1)
    assert has_marker(path)
    with ThreadPoolExecutor(1) as pool:
        scrub = pool.submit(run_apart, scrubbing.scrub_file, path)
        while not scrub.done() and len(expected) < 6000:
            expected.update(write(database, chance, 1))
    assert scrub.result() or run_apart(scrubbing.scrub_file, path)
    # It had the stale pages in its cache, and must not write them back.
    expected.update(write(database, chance, 1000))
    assert not has_marker(path)
    assert set(database.execute("SELECT text FROM words")) == expected
    assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_it_gives_up_while_a_long_read_holds_the_log(database, path, monkeypatch):
    monkeypatch.setattr(scrubbing, "PATIENCE_SECONDS", 0)
    with closing(connect(path)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM words")
        write(database, random.Random(1), 1)
        assert not scrubbing.scrub_file(path)


def test_a_stale_copy_goes_even_if_a_writer_moves_its_page_after_the_search(database, path, monkeypatch):
    take_turn, chance, counts = scrubbing._take_turn, random.Random(1), [1500]

    def write_first(*arguments):
        if counts:
            write(database, chance, counts.pop())
        return take_turn(*arguments)

    monkeypatch.setattr(scrubbing, "_take_turn", write_first)
    assert scrubbing.scrub_file(path)
    assert not has_marker(path)
