"""What we did in a period. It counts what was done then, and so says nothing of what still waits."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
from django.db.models import Count, Exists, OuterRef

from ingest.models import Outgoing
from triage.analysis.insights.workload import UNSENT
from triage.analysis.reports.periods import Period
from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.models import Category, Entry, State
from triage.categories.scheme import with_descendants
from triage.desk.inbox.cases.grouping import live_needs
from triage.desk.inbox.models import Case, Event
from triage.desk.referrals.models import Referral


class Responses:
    """Counts cases. A message without a case counts as one."""

    def __init__(self, matrix: Matrix, allowed: Mask, period: Period) -> None:
        self.matrix, self.allowed = matrix, allowed
        first, end = period.span
        self.span = first, end - datetime.resolution

        answered = matrix.known_rows(self._answered_ids())
        self.answered = self._cases(answered[allowed[answered]])
        # A follow-up may be answered, so the case's categories count, and not only that message's.
        with_verdicts = np.flatnonzero(allowed & matrix.accepted.any())
        self._answered = with_verdicts[np.isin(self._keys(with_verdicts), self._keys(answered))]

        # One that has a ground was made while its message was restricted.
        referrals = Referral.objects.filter(at__range=self.span, ground="", category__restricted=False)
        stand = referrals.exclude(status__in=[Referral.Status.DECLINED, Referral.Status.WITHDRAWN])
        self._referred = self._pairs(stand.values_list("message", "category"))
        self.referred = self._cases(self._referred[0])

        # A case also ends when all its messages are set aside, but nothing was done for that one.
        is_live = Exists(Entry.objects.filter(case=OuterRef("pk"), state=State.OPEN))
        ended = Case.objects.filter(is_live, resolved_at__range=self.span).values_list("pk", flat=True)
        resolved = matrix.known_rows(ended)
        self.resolved = self._cases(resolved[allowed[resolved]])
        needs = live_needs().filter(message__entry__case__in=ended)
        self._resolved = self._pairs(needs.values_list("message", "category"))

    def counts_in(self, category: Category) -> dict[str, int]:
        ids = [each.pk for each in with_descendants(category) if not each.restricted]
        referred, resolved = (rows[np.isin(of, ids)] for rows, of in (self._referred, self._resolved))
        return {
            "answered": self._cases(self._answered[self.matrix.accepted[self._answered].has(*ids)]),
            "referred": self._cases(referred),
            "resolved": self._cases(resolved),
        }

    def _answered_ids(self) -> set[int]:
        """A reply by staff that did not fail. An automatic acknowledgement is no answer.

        A reply to many is read from the timelines, since a text that is missing from the outbox would reveal
        a hold on its sender.
        """
        purposes = [Outgoing.Purpose.REPLY, Outgoing.Purpose.BULK]
        texts = Outgoing.objects.filter(
            created_at__range=self.span, purpose__in=purposes, in_reply_to__isnull=False
        )
        failed = dict(texts.filter(state__in=UNSENT).values_list("in_reply_to").annotate(Count("pk")))
        lines = Event.objects.filter(kind=Event.Kind.REPLY, at__range=self.span).order_by()
        noted = {
            pk
            for pk, count in lines.values_list("message").annotate(Count("pk"))
            if count > failed.get(pk, 0)
        }
        sent = texts.filter(purpose=Outgoing.Purpose.REPLY).exclude(state__in=UNSENT)
        return noted | set(sent.values_list("in_reply_to", flat=True))

    def _pairs(self, pairs: Iterable[tuple[int, int]]) -> tuple[Rows, np.ndarray]:
        """The rows of the messages that may be counted, and the category's id beside each."""
        message_ids, category_ids = np.array(list(pairs), np.int64).reshape(-1, 2).T
        rows = self.matrix.rows_of(message_ids)
        is_kept = rows >= 0
        is_kept[is_kept] = self.allowed[rows[is_kept]]
        return rows[is_kept], category_ids[is_kept]

    def _keys(self, rows: Rows) -> np.ndarray:
        """A case has the id of its first message, so the two kinds of id never clash."""
        return np.where(self.matrix.case[rows] > 0, self.matrix.case[rows], self.matrix.message_id[rows])

    def _cases(self, rows: Rows) -> int:
        return len(np.unique(self._keys(rows)))
