"""Runs a function in a short-lived process, with limits on its time and memory."""

import os
import pickle
import resource
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lexicons.errors import InputError

Result = TypeVar("Result")

MAX_SECONDS = 20 * 60
MAX_MEMORY_BYTES = 1024**3
TOO_LONG = "This takes too long. Try less data or simpler settings."
TOO_LARGE = "This needs too much memory. Try less data or simpler settings."


class LimitError(InputError):
    """The function needed more time or memory than it was allowed."""


def run_in_subprocess(
    function: Callable[..., Result],
    *arguments: Any,
    seconds: int = MAX_SECONDS,
    memory_bytes: int = MAX_MEMORY_BYTES,
    niceness: int = 5,
    environment: Mapping[str, str] | None = None,
) -> Result:
    """Returns the function's result, or raises its exception. Django is not set up in the subprocess.

    Pickles pass only through these two private pipes, and are never stored.
    """
    try:
        child = subprocess.run(
            [sys.executable, "-m", __name__, str(seconds), str(memory_bytes), str(niceness)],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            cwd=Path(__file__).parents[1],
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", **(environment or {})},
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise LimitError(TOO_LONG) from None
    if child.returncode:
        # Python prints MemoryError. A library in Rust aborts with "memory allocation failed".
        if b"MemoryError" in child.stderr or b"memory allocation" in child.stderr:
            raise LimitError(TOO_LARGE)
        # What it printed may quote a message, so it stays out of the log.
        raise ChildProcessError(f"{function.__name__} ended with code {child.returncode}")
    result = pickle.loads(child.stdout)
    if isinstance(result, MemoryError):
        raise LimitError(TOO_LARGE)
    if isinstance(result, Exception):
        raise result
    return result


def _run_as_child(seconds: int, memory_bytes: int, niceness: int) -> None:
    os.nice(niceness)
    with suppress(ValueError):  # Not every system allows these limits.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds + 1,) * 2)  # It applies even if the parent has died.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes,) * 2)
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        result = function(*arguments)
    except Exception as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _run_as_child(*map(int, sys.argv[1:]))
