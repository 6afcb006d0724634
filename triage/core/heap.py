"""How our long-running processes ask glibc for memory, and give it back."""

import ctypes
import threading
import time

TRIM_SECONDS = 5


def malloc_settings(megabytes: int) -> dict[str, str]:
    """New memory is slow, so glibc reuses blocks up to this size. It returns larger ones to the system."""
    size = megabytes * 2**20
    return {
        "MALLOC_MMAP_THRESHOLD_": str(size),
        "MALLOC_TRIM_THRESHOLD_": str(3 * size),
        "MALLOC_ARENA_MAX": "1",  # Or each thread would keep the most that it ever needed.
    }


def keep_trimming() -> None:
    """glibc returns the memory that a large job has freed only when we ask it to."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)

    def trim_now_and_then() -> None:
        while trim:
            time.sleep(TRIM_SECONDS)
            trim(0)

    threading.Thread(target=trim_now_and_then, daemon=True).start()
