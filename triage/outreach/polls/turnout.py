"""Who was asked and what they answered, as far as one reader may see. Every count of people starts here."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from triage.categories.matrix.arrays import Mask, Matrix, Rows
from triage.categories.models import State
from triage.fields.tables import Split, Table
from triage.outreach.polls.models import Poll
from triage.outreach.polls.standing import standings


class Person(NamedTuple):
    """Rows of the matrix, or -1 for someone who has never written."""

    row: int  # their answer, or else their last message
    placed_row: int  # the message that says where they are
    has_answered: bool = False
    choice: int | None = None


class Turnout:
    """Each person counts once, with their latest choice. A message without a sender counts as a person."""

    def __init__(self, poll: Poll, matrix: Matrix, readable: Mask, until: datetime | None = None) -> None:
        self.poll, self.matrix = poll, matrix
        readable = readable & (matrix.state != State.SPAM.value)
        replies = (
            standings().filter(poll=poll, is_flagged__isnull=False).order_by("message__received_at", "pk")
        )
        replies = replies.filter(message__received_at__lt=until) if until else replies
        found = list(replies.values_list("pk", "is_flagged", "is_unsettled", "vote"))
        rows, asked = (
            matrix.rows_of(each[0] for each in found),
            list(poll.recipients.values_list("sender", flat=True)),
        )
        theirs = readable & np.isin(matrix.sender, [*asked, *matrix.sender[rows[rows >= 0]].tolist()])
        # A plain `yes` names no place, so we use the sender's last message that named one.
        last, last_placed = _last_rows(matrix, theirs), _last_rows(matrix, theirs & (matrix.place > 0))
        people = {pk: Person(last.get(pk, -1), last_placed.get(pk, last.get(pk, -1))) for pk in asked}
        # Retention erases the list of who was asked.
        self.knows_who_was_asked = bool(people)
        self.unsettled: list[Person] = []  # one for each reply
        for row, (pk, is_flagged, is_unsettled, choice) in zip(rows.tolist(), found, strict=True):
            if row < 0 or not readable[row]:
                continue
            sender = int(matrix.sender[row]) or -pk
            person = Person(row, row if matrix.place[row] else last_placed.get(sender, row), True, choice)
            if is_unsettled:
                self.unsettled.append(person)
            elif not is_flagged and (
                choice is not None or sender not in people or people[sender].choice is None
            ):
                people[sender] = person
        self.people = list(people.values())

    @property
    def answered(self) -> list[Person]:
        return [person for person in self.people if person.has_answered]

    def place_of(self, person: Person) -> int | None:
        return int(self.matrix.place[person.placed_row]) or None if person.placed_row >= 0 else None

    @property
    def options(self) -> list[int | None]:
        """The choices, and then None if some people made none."""
        if not self.poll.choices:
            return []
        return [*range(len(self.poll.choices)), *{person.choice for person in self.answered} & {None}]

    def table(self, split: Split, *, by_place: bool = False) -> tuple[Table, list[float | None]]:
        """A row for each of `options`, and the share of each group's asked people who answered."""
        answered = self.answered
        parts = [rows_of([each for each in answered if each.choice == at], by_place) for at in self.options]
        table = split.table(rows_of(answered, by_place), parts)
        rows = rows_of(self.people, by_place)
        asked = split.messages_in(rows).tolist()
        strangers = len(self.people) - len(rows)
        return table, [
            rate(count, size + strangers * (not group.value)) if count and self.knows_who_was_asked else None
            for group, count, size in zip(table.groups, table.total, asked, strict=False)
        ]


def rows_of(people: Sequence[Person], by_place: bool) -> Rows:
    return np.array([each.placed_row if by_place else each.row for each in people if each.row >= 0], np.intp)


def rate(answered: int, asked: int) -> float | None:
    """Someone may answer although their text was reported as failed."""
    return round(min(answered / asked, 1), 4) if asked else None


def _last_rows(matrix: Matrix, mask: Mask) -> dict[int, int]:
    """By sender."""
    rows = np.flatnonzero(mask & (matrix.sender > 0))
    rows = rows[np.argsort(matrix.message_id[rows])]
    return dict(zip(matrix.sender[rows].tolist(), rows.tolist(), strict=True))
