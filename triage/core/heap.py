"""How our long-running processes ask glibc for memory, and give it back."""

import ctypes
import gc
import sys
import threading
import time

TRIM_SECONDS = 5
MOST_NEW_BLOCKS = 200_000  # About 20 MB of Python objects.


def malloc_settings(megabytes: int) -> dict[str, str]:
    """New memory is slow, so glibc reuses blocks up to this size. It returns larger ones to the system."""
    size = megabytes * 2**20
    return {
        "MALLOC_MMAP_THRESHOLD_": str(size),
        "MALLOC_TRIM_THRESHOLD_": str(3 * size),
        "MALLOC_ARENA_MAX": "1",  # Or each thread would keep the most that it ever needed.
    }


def collect_if_grown(blocks: int) -> int:
    """Takes and gives the size of Python's heap after the last full collection.

    A message and its entry refer to each other, so only the collector frees them. A batch lives long
    enough to reach its oldest generation, which it would not visit again for hours.
    """
    if (now := sys.getallocatedblocks()) - blocks <= MOST_NEW_BLOCKS:
        return min(blocks, now)
    gc.collect()
    return sys.getallocatedblocks()


def keep_trimming() -> None:
    """glibc returns the memory that a large job has freed only when we ask it to."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)

    def trim_now_and_then() -> None:
        blocks = sys.getallocatedblocks()
        while True:
            time.sleep(TRIM_SECONDS)
            blocks = collect_if_grown(blocks)
            if trim:
                trim(0)

    threading.Thread(target=trim_now_and_then, daemon=True).start()
