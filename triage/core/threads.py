import gc
import sys


def share_time_fairly() -> None:
    """For a process that has finished loading, and whose threads take turns at the database."""
    # After each call to the database a thread waits this long for a busy one, perhaps holding the write lock.
    sys.setswitchinterval(0.0005)
    # What is loaded by now stays, so the collector need not stop every thread to look through it.
    gc.freeze()
