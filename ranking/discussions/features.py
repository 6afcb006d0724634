"""Features for whether a line replies to an earlier one. Their names are keys in link_weights.json."""

from collections.abc import Iterator

import numpy as np

from ranking.discussions.bands import DISTANCE, earlier, nearest
from ranking.discussions.evidence import LONG_AGO, NOBODY, ParsedChat

Features = Iterator[tuple[str, np.ndarray]]


def start_features(chat: ParsedChat) -> Features:
    """One value for each line."""
    names = chat.named[0] != NOBODY
    yield "any line", np.ones(len(names))
    yield "names someone", names
    yield "first line of speaker", chat.silence == LONG_AGO
    yield "silence", np.log(chat.silence)
    yield "has no partner", chat.partner == NOBODY
    yield "length", np.log1p(chat.length)
    yield "question", chat.question
    yield "newcomer's question", chat.question & (chat.silence > 60) & ~names
    yield "only greets", chat.only_greets
    yield "command", _commands(chat)
    yield "reaction", _reactions(chat)
    yield "few speakers", _few_speakers(chat)
    yield "pause before", np.log1p(np.minimum(np.diff(chat.clock, prepend=0), 1000))
    for kind in ("greeting", "thanks", "request", "addressing", "claim"):
        yield kind, chat.cues[kind]


def reply_features(chat: ParsedChat) -> Features:
    """Yield one band at a time, so that a long chat never has them all in memory."""
    names = chat.named[0] != NOBODY
    same, calls = chat.same_speaker(), chat.names_earlier_speaker()
    called = np.any([earlier(named, NOBODY) == chat.speaker for named in chat.named], axis=0)
    their_speaker, their_named = earlier(chat.speaker, -2), earlier(chat.named[0], NOBODY)
    open_to_all = their_named == NOBODY
    latest = earlier(_lines_until_next(chat.speaker)) >= DISTANCE
    own_last, last_call = same & latest, nearest(called)
    unanswered = chat.silence > DISTANCE
    partner = their_speaker == chat.partner
    previous, far = DISTANCE == 1, np.log(np.maximum(DISTANCE, 1))
    asked = earlier(chat.question | chat.cues["request"])
    opener = earlier(chat.silence > 60) & open_to_all
    overlap = np.log1p(chat.shared)
    waited = np.log1p(np.minimum(chat.waited(), 1000))
    reaction = _reactions(chat)
    after_command = earlier(_commands(chat))
    few_speakers = _few_speakers(chat)
    stranger = ~(same | calls | called | partner)

    yield "distance", far
    yield "distance in lines", DISTANCE / 10
    yield "previous line", previous
    yield "distance, few speakers", far * few_speakers
    yield "previous line, another's, few speakers", (previous & ~same) * few_speakers
    yield (
        "previous line, another's question",
        previous & ~same & earlier(chat.question) & (open_to_all | called),
    )
    yield "own line, few speakers", same * few_speakers
    yield "stranger, few speakers", stranger * few_speakers
    yield "time waited", waited
    yield "time waited, named", waited * calls
    yield "shared concepts", overlap
    yield "shared concepts, own line", overlap * same
    yield "shared concepts, stranger", overlap * stranger
    yield "any shared concept", overlap > 0
    yield "speaker's latest", latest
    yield "since own last line", unanswered
    yield "own line", same
    yield "own last line", own_last
    yield "own last line, just before", own_last & previous
    yield "own last line, distance", own_last * far
    yield "own last line, names someone", own_last & names
    yield "own last line, called since", own_last & (called & unanswered).any(axis=0)
    yield "own line to the same person", same & names & (their_named == chat.named[0])
    yield (
        "own last line to a person silent since",
        own_last & names & ~(calls & unanswered).any(axis=0) & (their_named == chat.named[0]),
    )
    yield "own last line, both to all", own_last & open_to_all & ~names
    yield "own last line, was an opener", own_last & opener
    yield "own last line, only greeted", own_last & earlier(chat.only_greets)
    yield "own last line, reaction", own_last & reaction
    yield "own last line, request", own_last & chat.cues["request"]
    yield "named", calls
    yield "named, latest", calls & latest
    yield "named, distance", calls * far
    yield "named, since own last line", calls & unanswered
    yield "named, each other", calls & called
    yield "named, last to call back", nearest(calls & called)
    yield "named, busy with another", calls & ~open_to_all & ~called
    yield "named, asked", calls & asked
    yield "named, new partner asked", calls & ~partner & asked & open_to_all
    yield "named, new partner's opener", calls & ~partner & opener
    yield "named, new partner's length", (calls & ~partner) * earlier(np.log1p(chat.length))
    yield "called", called
    yield "called, last", last_call
    yield "called, unanswered", called & unanswered & ~names
    yield "called, reaction", called & reaction
    yield "partner", partner & ~names
    yield "partner's latest, unanswered", partner & latest & unanswered & ~names
    yield "busy with another", ~open_to_all & ~called & ~same
    yield "stranger, names another", stranger & names
    yield "stranger, distance", stranger * far
    yield "stranger's opener", stranger & opener
    yield "took turns lately", _turn_taking(chat, same) * ~names
    yield "asked", asked & ~same
    yield "asked, reaction", asked & ~same & reaction & unanswered
    yield "says you", chat.cues["addressing"] & ~same
    yield "thanks another", chat.cues["thanks"] & ~same
    yield "earlier length", earlier(np.log1p(chat.length))
    yield "earlier is empty", earlier(~chat.has_content)
    yield "earlier thanks", earlier(chat.cues["thanks"])
    yield "earlier suggests", earlier(chat.cues["claim"]) & ~same
    yield "both greet", earlier(chat.cues["greeting"]) & chat.only_greets & ~same
    yield "after a command", after_command & (DISTANCE <= 3) & ~same
    yield "bot after a command", nearest(after_command) & _bots(chat)
    yield "command after a question", _commands(chat) & asked & ~same


def _commands(chat: ParsedChat) -> np.ndarray:
    return np.array([text[:1] in ("!", "/") and text[1:2].isalpha() for text in chat.texts])


def _reactions(chat: ParsedChat) -> np.ndarray:
    return chat.cues["agreement"] | chat.cues["concession"] | chat.cues["rebuttal"] | chat.cues["thanks"]


def _few_speakers(chat: ParsedChat) -> np.ndarray:
    """Near 0 in a crowd, and 1 where two people wrote the last 15 lines."""
    speakers = (earlier(chat.silence, -1)[:15] + DISTANCE[:15] >= 15) & (earlier(chat.speaker, -1)[:15] >= 0)
    return (2 / np.maximum(speakers.sum(axis=0), 2)).astype(np.float32)


def _bots(chat: ParsedChat) -> np.ndarray:
    """Lines of speakers who mostly speak straight after another's command."""
    prompted = (earlier(_commands(chat)) & ~chat.same_speaker())[1:3].any(axis=0)
    return (np.bincount(chat.speaker, prompted) / (np.bincount(chat.speaker) + 1) >= 0.5)[chat.speaker]


def _lines_until_next(speaker: np.ndarray) -> np.ndarray:
    order = np.argsort(speaker, kind="stable")
    gaps = np.full(len(speaker), LONG_AGO, np.int32)
    gaps[order[:-1]] = np.where(np.diff(speaker[order]) == 0, np.diff(order), LONG_AGO)
    return gaps


def _turn_taking(chat: ParsedChat, same: np.ndarray) -> np.ndarray:
    """How often, lately, the earlier line's speaker spoke next to this line's speaker."""
    beside = np.zeros_like(same)
    beside[1:] |= same[:-1]
    beside[:-1] |= same[1:]
    beside[:2] = False
    speakers = earlier(chat.speaker, -2)
    turns = np.zeros(same.shape, np.int8)
    for distance in range(2, 30):
        turns += (speakers == speakers[distance]) & beside[distance]
    return np.log1p(turns * ~same, dtype=np.float32)
