"""How a chat's lines and graph are kept, a block at a time."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ingest.crypto import decrypt, encrypt
from ranking.discussions.bands import REACH
from ranking.discussions.utterances import Utterance
from triage.discussions.models import Block, Chat

BLOCK_LINES = 500


def save_lines(chat: Chat, lines: Sequence[Utterance]) -> None:
    for number, part in _parts(len(lines)):
        Block.objects.create(chat=chat, number=number, lines=_seal(lines[part]))


def save_findings(chat: Chat, anonymised: Sequence[Utterance], graph: np.ndarray) -> None:
    for number, part in _parts(len(anonymised)):
        packed = zlib.compress(graph[:, part].astype("<f4").tobytes(), 1)
        chat.blocks.filter(number=number).update(anonymised=_seal(anonymised[part]), graph=packed)


def load_lines(chat: Chat, numbers: Iterable[int], anonymised: bool = False) -> list[Utterance]:
    """The lines with these numbers, which count from 1 and must rise."""
    wanted: dict[int, list[int]] = {}
    for number in numbers:
        block, at = divmod(number - 1, BLOCK_LINES)
        wanted.setdefault(block, []).append(at)
    blocks = chat.blocks.filter(number__in=wanted).order_by("number")
    lines = []
    for block, sealed in blocks.values_list("number", "anonymised" if anonymised else "lines"):
        stored = json.loads(decrypt(sealed))
        lines += [Utterance(*stored[at]) for at in wanted[block]]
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


def _seal(lines: Sequence[Utterance]) -> str:
    return encrypt(json.dumps(lines))
