import os

import pytest

from lexicons.errors import InputError
from lexicons.languages import language_codes
from triage.core import apart
from triage.core.apart import run_apart


def test_it_runs_in_another_process():
    assert run_apart(os.getpid) != os.getpid()


def test_a_mistake_comes_back_as_it_was_raised():
    with pytest.raises(InputError, match="not a language code"):
        run_apart(language_codes, "?")


def test_memory_is_capped():
    with pytest.raises(InputError, match="too much memory"):
        run_apart(bytearray, 2 * apart.MAX_MEMORY_BYTES)


def test_time_is_capped(monkeypatch):
    monkeypatch.setattr(apart, "MAX_SECONDS", 0.1)
    with pytest.raises(InputError, match="too long"):
        run_apart(sum, range(10**12))
