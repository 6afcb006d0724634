"""How a chat's lines and graph are kept, a block at a time."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from django.db import transaction

from ingest.crypto import decrypt, encrypt
from ranking.discussions.bands import REACH
from ranking.discussions.utterances import Utterance
from triage.analysis.discussions.models import Block, Chat

BLOCK_LINES = 500


def save_lines(chat: Chat, lines: Sequence[Utterance]) -> None:
    for number, part in _parts(len(lines)):
        Block.objects.create(chat=chat, number=number, lines=_seal(lines[part]))


def save_findings(chat: Chat, anonymised: Sequence[Utterance], graph: np.ndarray) -> None:
    for number, part in _parts(len(anonymised)):
        packed = zlib.compress(graph[:, part].astype("<f4").tobytes(), 1)
        with transaction.atomic():
            for block in chat.blocks.filter(number=number).select_for_update():
                # Someone may have been erased during the analysis.
                block.anonymised, block.graph = _seal(_emptied(anonymised[part], _open(block.lines))), packed
                block.save(update_fields=["anonymised", "graph"])


def rewrite_lines(change: Callable[[Utterance], Utterance]) -> bool:
    """Rewrites every chat, and returns whether any changed. Only a changed block takes the write lock."""
    changed = False
    for pk in list(Block.objects.values_list("pk", flat=True)):
        found = Block.objects.filter(pk=pk)
        if all(
            change(line) == line for sealed in found.values_list("lines", flat=True) for line in _open(sealed)
        ):
            continue
        changed = True
        with transaction.atomic():
            for block in found.select_for_update():
                lines = list(map(change, _open(block.lines)))
                block.lines = _seal(lines)
                block.anonymised = block.anonymised and _seal(_emptied(_open(block.anonymised), lines))
                block.save(update_fields=["lines", "anonymised"])
    return changed


def speakers() -> set[str]:
    """The speakers of all chats."""
    return {
        line.speaker
        for sealed in Block.objects.values_list("lines", flat=True).iterator(10)
        for line in _open(sealed)
    }


def load_lines(chat: Chat, numbers: Iterable[int], anonymised: bool = False) -> list[Utterance]:
    """The lines with these numbers, which count from 1 and must rise."""
    wanted: dict[int, list[int]] = {}
    for number in numbers:
        block, at = divmod(number - 1, BLOCK_LINES)
        wanted.setdefault(block, []).append(at)
    blocks = chat.blocks.filter(number__in=wanted).order_by("number")
    lines = []
    for block, sealed in blocks.values_list("number", "anonymised" if anonymised else "lines"):
        stored = _open(sealed)
        lines += [stored[at] for at in wanted[block]]
    return lines


def load_graph(chat: Chat, start: int, end: int) -> np.ndarray:
    """The columns of lines `start` to `end`."""
    first, skipped = divmod(start - 1, BLOCK_LINES)
    blocks = chat.blocks.filter(number__range=(first, (end - 1) // BLOCK_LINES)).order_by("number")
    bands = [
        np.frombuffer(zlib.decompress(packed), "<f4").reshape(REACH + 1, -1)
        for packed in blocks.values_list("graph", flat=True)
    ]
    return np.hstack(bands)[:, skipped : skipped + end - start + 1]


def _parts(size: int) -> Iterator[tuple[int, slice]]:
    return enumerate(slice(at, at + BLOCK_LINES) for at in range(0, size, BLOCK_LINES))


def _emptied(anonymised: Sequence[Utterance], lines: Sequence[Utterance]) -> list[Utterance]:
    """Without the texts that the lines themselves have lost."""
    return [
        copy if line.text else copy._replace(text="") for copy, line in zip(anonymised, lines, strict=True)
    ]


def _open(sealed: str) -> list[Utterance]:
    return [Utterance(*line) for line in json.loads(decrypt(sealed))]


def _seal(lines: Sequence[Utterance]) -> str:
    return encrypt(json.dumps(lines))
