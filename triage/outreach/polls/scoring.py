"""Scores waiting replies. Only the slow queue imports this, and only once a reply waits."""

import json
from functools import lru_cache

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, QuerySet

from ingest.languages import message_languages
from ingest.models import Message
from lexicons.readings import corrected_text
from ranking.encoder import Encoder, Remembering, current_encoder
from ranking.offtopic.detector import THRESHOLD, appraise
from ranking.offtopic.short_answers import AnswerForm
from triage.categories.access.visibility import holds_on
from triage.categories.models import State
from triage.desk.inbox.cases.follow_ups import join_follow_ups
from triage.outreach.polls.models import Poll

STEP = 250
WRITES_AT_ONCE = 25
PEERS = 300
BACKGROUND = 1000
# `No, we drink from the river` makes a choice, which is evidence too. This is not used for an urgent reply.
THRESHOLD_WITH_CHOICE = 0.85


def score_next_batch(poll: Poll) -> int:
    """Restricted replies are scored in batches of their own, so they affect no score that others see."""
    replies = Message.objects.filter(poll_reply__poll=poll)
    waiting = replies.filter(poll_reply__score=None).order_by("pk")
    peers = _unrestricted(replies).filter(poll_reply__score__isnull=False, poll_reply__is_bare=False)
    answers = _read(peers.filter(poll_reply__ruled_by__isnull=False, poll_reply__off_topic=False), PEERS)
    earliest = _read(peers.order_by("pk"), PEERS)
    if batch := _read(_unrestricted(waiting), STEP):
        # The first replies had few others to be compared with, so they are scored again.
        batch |= earliest if len(earliest) < PEERS else {}
    elif not (batch := _read(waiting, STEP)):
        return 0

    texts = batch | earliest | answers
    appraisal = appraise(
        [poll.question] * len(texts),
        list(texts.values()),
        message_languages(),
        _remembering(current_encoder(settings.DATA_DIR)),
        choices=poll.choices,
        answers=list(answers.values()),
        background=_read(_unrestricted(Message.objects.order_by("-pk")), BACKGROUND).values(),
    )
    form = AnswerForm(poll.question, poll.choices)
    found = zip(batch.items(), appraisal.scores().tolist(), appraisal.is_bare_answer.tolist(), strict=False)
    _save(poll, [(pk, score, is_bare, form.choice_of(text)) for (pk, text), score, is_bare in found])
    return len(batch)


@lru_cache(maxsize=1)
def _remembering(encoder: Encoder | None) -> Remembering | None:
    return Remembering(encoder) if encoder else None


def _unrestricted(messages: QuerySet[Message]) -> QuerySet[Message]:
    return messages.filter(~Exists(holds_on("pk")), entry__state__lt=State.ERASED)


def _read(messages: QuerySet[Message], limit: int) -> dict[int, str]:
    rows = messages.values_list("pk", "text", "entry__corrections")[:limit]
    return {pk: corrected_text(text, json.loads(changes)) for pk, text, changes in rows}


def _save(poll: Poll, results: list[tuple[int, float, bool, int | None]]) -> None:
    scored = Message.objects.filter(pk__in=[pk for pk, *_ in results])
    ordinary = set(_unrestricted(scored).filter(entry__urgent=False).values_list("pk", flat=True))
    for start in range(0, len(results), WRITES_AT_ONCE):
        with transaction.atomic():
            for pk, score, is_bare, choice in results[start : start + WRITES_AT_ONCE]:
                threshold = THRESHOLD_WITH_CHOICE if choice is not None and pk in ordinary else THRESHOLD
                reply, measured = poll.replies.filter(pk=pk), {"score": score, "is_bare": is_bare}
                if not reply.filter(ruled_by=None).update(
                    off_topic=score > threshold, choice=choice, **measured
                ):
                    reply.update(**measured)
    # What turns out to be no answer may be a follow-up to the person's case.
    strays = poll.replies.filter(message__in=scored, off_topic=True, message__sender__cases__isnull=False)
    if ids := set(strays.values_list("pk", flat=True)):
        join_follow_ups(ids)
