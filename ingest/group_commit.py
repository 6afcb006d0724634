"""Posts that arrive together share a transaction, and so one wait for the disk.

There is no writer thread. The first request in the queue writes for all the requests that wait.
Each request returns only after its own messages are committed.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from django.db import InterfaceError, OperationalError

from ingest.intake import Draft, Incoming, Stored, draft, save_drafts
from ingest.models import Gateway

GATHER_SECONDS = 0.0005


@dataclass
class Post:
    drafts: list[Draft]
    outcome: list[Stored] | Exception | None = None
    # Set when this post has been stored, or when it is its turn to write for the others.
    woken: threading.Event = field(default_factory=threading.Event)


_lock = threading.Lock()
_posts: list[Post] = []  # The first is the one that writes.


def store_together(gateway: Gateway, incoming: Sequence[Incoming]) -> list[Stored]:
    """Like `store`, for a request that is in no transaction."""
    post = Post(draft(gateway, incoming))
    with _lock:
        _posts.append(post)
        is_first = len(_posts) == 1
    if not is_first:
        post.woken.wait()
    if post.outcome is None:
        if not is_first:
            _let_others_join()
        _write_for_all()
    if isinstance(post.outcome, Exception):
        raise post.outcome
    assert post.outcome is not None
    return post.outcome


def _let_others_join() -> None:
    """Waits while posts keep arriving. Each one takes a web thread, so the wait cannot last long."""
    seen = 0
    while len(_posts) > seen:
        seen = len(_posts)
        time.sleep(GATHER_SECONDS)


def _write_for_all() -> None:
    with _lock:
        group = list(_posts)
    try:
        _save(group)
    finally:
        with _lock:
            del _posts[: len(group)]
            next_writer = _posts[:1]
        for post in (*next_writer, *group):
            post.woken.set()


def _save(group: list[Post]) -> None:
    try:
        stored = iter(save_drafts([item for post in group for item in post.drafts]))
    except Exception as error:
        for post in group:
            if len(group) == 1 or isinstance(error, OperationalError | InterfaceError):
                post.outcome = error
            else:
                _save([post])  # Only one post may be at fault, so each is tried alone.
    else:
        for post in group:
            post.outcome = list(islice(stored, len(post.drafts)))
