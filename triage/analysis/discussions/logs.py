"""An analysed discussion as one user may read it: an uploaded chat, or the notes on a message."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.chats import SECONDS_A_DAY
from ingest.languages import message_languages
from ranking.discussions.utterances import Utterance
from triage.accounts.models import User
from triage.analysis.discussions.blocks import load_lines
from triage.analysis.discussions.chats import QUICK_LINES, chats_of
from triage.analysis.discussions.models import Chat, Region
from triage.analysis.discussions.study import STRUCTURE, study
from triage.categories.access.masking import text_for
from triage.categories.access.visibility import audit_held, visible_message
from triage.core.errors import ConflictError
from triage.desk.inbox.models import Event
from triage.desk.inbox.timeline import timeline

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
COLOURS = 10  # As in discussions.css.


class Line(NamedTuple):
    number: int
    speaker: str
    text: str
    time: str
    speaker_number: int
    parent: int  # Its own number, if it starts a thread.
    thread: int
    explicit: bool
    confidence: float

    @property
    def colour(self) -> int:
        return (self.speaker_number - 1) % COLOURS


class Log(ABC):
    user: User
    anonymous: bool
    structure: np.ndarray

    @abstractmethod
    def utterances(self, numbers: Sequence[int]) -> list[Utterance]: ...

    @abstractmethod
    def stored_regions(self) -> list[Region]: ...

    @cached_property
    def regions(self) -> list[Region]:
        """Best first, for showing only. A title may name someone."""
        regions = self.stored_regions()
        for region in regions:
            region.title = "" if self.anonymous else text_for(self.user, region.title)
        return regions

    def select(self, thread: int | None = None) -> "Lines":
        chosen = self.structure["thread"] == thread if thread else np.ones(len(self.structure), bool)
        return Lines(self, np.flatnonzero(chosen) + 1)

    def lines(self, numbers: Sequence[int]) -> list[Line]:
        lines = []
        for number, said in zip(numbers, self.utterances(numbers), strict=False):
            links = self.structure[number - 1].item()
            speaker = said.speaker
            # Masked numbers would all look alike.
            if not speaker or text_for(self.user, speaker) != speaker:
                speaker = _("Speaker %d") % links[0]
            lines.append(Line(number, speaker, text_for(self.user, said.text), _time(said.seconds), *links))
        return lines


class Lines:
    """A list of lines that loads only the slice that is asked for."""

    def __init__(self, log: Log, numbers: np.ndarray) -> None:
        self.log, self.numbers = log, numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, window: slice) -> list[Line]:
        return self.log.lines(self.numbers[window].tolist())


class ChatLog(Log):
    def __init__(self, user: User, pk: int, anonymous: bool = False) -> None:
        self.user, self.chat, self.anonymous = user, analysed_chat(user, pk), anonymous
        self.structure = np.frombuffer(self.chat.structure, STRUCTURE)

    def utterances(self, numbers: Sequence[int]) -> list[Utterance]:
        return load_lines(self.chat, numbers, self.anonymous)

    def stored_regions(self) -> list[Region]:
        return list(self.chat.regions.select_related("edited_by"))


class NotesLog(Log):
    """Worked out at each reading and never stored, since readers may see different notes."""

    def __init__(self, user: User, message_id: int, anonymous: bool = False) -> None:
        self.user, self.message, self.anonymous = user, visible_message(user, message_id), anonymous
        audit_held(user, [message_id])
        newest = timeline(user, self.message).filter(kind=Event.Kind.NOTE).reverse()[:QUICK_LINES]
        notes = [
            Utterance(str(note.pk), str(note.user), note.text, _wall_clock(note.at))
            for note in reversed(list(newest))
        ]
        self._found = study(notes, (), message_languages())
        self._notes = self._found.anonymised if anonymous else notes
        self.structure = self._found.structure

    def utterances(self, numbers: Sequence[int]) -> list[Utterance]:
        return [self._notes[number - 1] for number in numbers]

    def stored_regions(self) -> list[Region]:
        return [Region(**region._asdict()) for region in self._found.regions]


def analysed_chat(user: User, pk: int) -> Chat:
    chat = get_object_or_404(chats_of(user), pk=pk, size__gt=0)
    if chat.progress != Chat.Progress.DONE:
        raise ConflictError(chat.error or _("This chat has not been analysed yet."))
    return chat


def _wall_clock(moment: datetime) -> float:
    """Local time taken as UTC, as a chat's file gives it."""
    return timezone.localtime(moment).replace(tzinfo=UTC).timestamp()


def _time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    moment = EPOCH + timedelta(seconds=seconds)
    return f"{moment:%H:%M}" if 0 <= seconds <= SECONDS_A_DAY else f"{moment:%Y-%m-%d %H:%M}"
