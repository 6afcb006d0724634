"""Reads waiting replies. Only the slow queue imports this, and only once a reply waits."""

import json
from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from ingest.crypto import keyed_hash
from ingest.languages import message_languages
from ingest.models import Message, Outgoing
from lexicons.readings import Change, corrected_text
from ranking.encoder import Encoder, Remembering, current_encoder
from ranking.offtopic.detector import THRESHOLD, appraise
from ranking.offtopic.votes import Ballot, Outcome, Vote
from triage.categories.access.visibility import holds_on
from triage.categories.matrix.ledger import changing
from triage.categories.models import State
from triage.outreach.polls.attaching import join_cases
from triage.outreach.polls.models import Poll
from triage.outreach.polls.rulings import follow_earlier_rulings

STEP = 250
WRITES_AT_ONCE = 25
PEERS = 300
BACKGROUND = 1000


class Text(NamedTuple):
    written: str
    corrections: list[Change]

    @property
    def corrected(self) -> str:
        return corrected_text(self.written, self.corrections)


class Scored(NamedTuple):
    score: float
    is_bare: bool


def score_next_batch(poll: Poll) -> int:
    """Restricted replies are scored in batches of their own, so they affect no score that others see."""
    replies = Message.objects.filter(poll_reply__poll=poll)
    waiting = replies.filter(poll_reply__score=None).order_by("pk")
    is_unrestricted = bool(batch := _read(_unrestricted(waiting), STEP))
    if not (batch := batch or _read(waiting, STEP)):
        return 0
    ballot = Ballot(poll.question, poll.choices, message_languages())
    votes = {pk: ballot.read(*text) for pk, text in batch.items()}
    doubtful = {
        pk: batch[pk] for pk, vote in votes.items() if not poll.choices or vote.outcome is Outcome.SILENT
    }
    scores = _score(poll, doubtful) if doubtful else {}
    asked_since = _asked_by_staff(poll, batch)
    readings = {pk: _reading(poll, vote, scores.get(pk), pk in asked_since) for pk, vote in votes.items()}
    ids = list(readings)
    for start in range(0, len(ids), WRITES_AT_ONCE):
        with changing():
            some = {pk: readings[pk] for pk in ids[start : start + WRITES_AT_ONCE]}
            for pk, reading in some.items():
                poll.replies.filter(pk=pk).update(**reading)
            follow_earlier_rulings(poll, {reading["likeness"] for reading in some.values()} - {""}, some)
            join_cases(poll.replies.filter(pk__in=some))
    if is_unrestricted:
        _clear_earlier_flags(poll, {pk: score for pk, (score, _) in scores.items() if pk not in batch})
    return len(batch)


def _reading(poll: Poll, vote: Vote, scored: Scored | None, was_asked: bool) -> dict[str, Any]:
    """`scored` is None where the words alone decide. `was_asked`: it may answer another question."""
    is_report = vote.outcome in (Outcome.MENTION, Outcome.REPORT)
    if scored is None:
        is_unclear = vote.outcome in (Outcome.MENTION, Outcome.UNCLEAR)
    else:  # It is on the topic, but names no choice or reports some harm.
        is_unclear = scored.score <= THRESHOLD and (is_report or bool(poll.choices))
    score, is_bare = scored or Scored(0, False)
    score = 1 if is_report else score
    off_topic = score > THRESHOLD
    # No ruling on another reply may change a clear answer.
    stands_alone = was_asked or vote.outcome is Outcome.VOTE or (is_bare and not is_unclear)
    return {
        "score": score,
        "is_bare": is_bare or vote.is_bare,
        "off_topic": off_topic,
        "is_unclear": is_unclear or (was_asked and not off_topic),
        "choice": vote.choice,
        "likeness": "" if stands_alone else keyed_hash(vote.gist),
    }


def _score(poll: Poll, batch: dict[int, Text]) -> dict[int, Scored]:
    """The poll's first replies are scored again with the batch."""
    replies = _unrestricted(Message.objects.filter(poll_reply__poll=poll))
    peers = replies.filter(poll_reply__score__isnull=False, poll_reply__is_bare=False)
    answers = _read(
        peers.filter(poll_reply__ruled_by__isnull=False, poll_reply__ruled_off_topic=False), PEERS
    )
    earliest = _read(peers.order_by("pk"), PEERS)
    background = _read(_unrestricted(Message.objects.order_by("-pk")), BACKGROUND)
    texts = batch | earliest | answers
    appraisal = appraise(
        [" ".join([poll.question, ", ".join(poll.choices)])] * len(texts),
        [text.corrected for text in texts.values()],
        message_languages(),
        _remembering(current_encoder(settings.DATA_DIR)),
        answers=[text.corrected for text in answers.values()],
        background=[text.corrected for text in background.values()],
    )
    found = zip(texts, appraisal.scores().tolist(), appraisal.is_bare_answer.tolist(), strict=True)
    return {
        pk: Scored(score, is_bare) for pk, score, is_bare in found if pk in batch or len(earliest) < PEERS
    }


def _clear_earlier_flags(poll: Poll, scores: dict[int, float]) -> None:
    """The first replies had few others to be compared with. A flag may go, but what counts stays counted."""
    flagged = poll.replies.filter(off_topic=True, score__gt=THRESHOLD, score__lt=1)
    on_topic = [pk for pk, score in scores.items() if score <= THRESHOLD]
    for pk in flagged.filter(pk__in=on_topic).values_list("pk", flat=True):
        flagged.filter(pk=pk).update(score=scores[pk], off_topic=False, is_unclear=bool(poll.choices))


def _asked_by_staff(poll: Poll, message_ids: Collection[int]) -> set[int]:
    """Those whose sender staff asked something else after the poll. Their `yes` may answer that."""
    questions = Outgoing.objects.filter(
        Q(text__contains="?") | Q(text__contains="؟"),
        ~Exists(holds_on("in_reply_to")),
        purpose=Outgoing.Purpose.REPLY,
        sender=OuterRef("sender"),
        created_at__range=(poll.opens_at, OuterRef("received_at")),
    )
    return set(
        Message.objects.filter(Exists(questions), pk__in=list(message_ids)).values_list("pk", flat=True)
    )


@lru_cache(maxsize=1)
def _remembering(encoder: Encoder | None) -> Remembering | None:
    return Remembering(encoder) if encoder else None


def _unrestricted(messages: QuerySet[Message]) -> QuerySet[Message]:
    return messages.filter(~Exists(holds_on("pk")), entry__state__lt=State.ERASED)


def _read(messages: QuerySet[Message], limit: int) -> dict[int, Text]:
    rows = messages.values_list("pk", "text", "entry__corrections")[:limit]
    return {pk: Text(text, json.loads(changes)) for pk, text, changes in rows}
