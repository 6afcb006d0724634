"""Runs long sums in a short-lived child, so that they neither hold a worker's interpreter nor bloat it."""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from lexicons.errors import InputError

Answer = TypeVar("Answer")

MAX_SECONDS = 20 * 60
MAX_MEMORY_BYTES = 1024**3
TOO_LONG = "This takes too long. Try less data or simpler settings."
TOO_LARGE = "This needs too much memory. Try less data or simpler settings."


def run_apart(function: Callable[..., Answer], *arguments: Any) -> Answer:
    """`function` must need no Django. Pickles cross only these two private pipes, and are never kept."""
    try:
        child = subprocess.run(
            [sys.executable, "-m", __name__],
            input=pickle.dumps((function, arguments)),
            capture_output=True,
            cwd=Path(__file__).parents[2],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(TOO_LONG) from None
    if child.returncode:
        # What it printed may quote a message, so it stays out of the log.
        raise ChildProcessError(f"{function.__name__} ended with code {child.returncode}")
    answer = pickle.loads(child.stdout)
    if isinstance(answer, Exception):
        raise answer
    return answer


def _serve() -> None:
    with contextlib.suppress(ImportError, ValueError):  # Not every system has these caps.
        import resource

        os.nice(5)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS,) * 2)  # In case the worker is gone.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES,) * 2)
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        answer = function(*arguments)
    except MemoryError:
        answer = InputError(TOO_LARGE)
    except Exception as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
