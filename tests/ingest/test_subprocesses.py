import os
import sys

import pytest

from ingest.subprocesses import MAX_MEMORY_BYTES, run_in_subprocess
from lexicons.errors import InputError
from lexicons.languages import language_codes


def test_it_runs_in_another_process():
    assert run_in_subprocess(os.getpid) != os.getpid()


def test_a_mistake_comes_back_as_it_was_raised():
    with pytest.raises(InputError, match="not a language code"):
        run_in_subprocess(language_codes, "?")


def test_memory_is_capped():
    with pytest.raises(InputError, match="too much memory"):
        run_in_subprocess(bytearray, 2 * MAX_MEMORY_BYTES)


def test_time_is_capped():
    with pytest.raises(InputError, match="too long"):
        run_in_subprocess(sum, range(10**12), seconds=1)


def test_a_crash_is_reported_without_what_the_process_printed():
    with pytest.raises(ChildProcessError, match=r"^exit ended with code 1$"):
        run_in_subprocess(sys.exit, "a message's text")
