"""The entry point: it turns a chat's utterances into regions, links and threads."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lexicons.corpus import Corpus
from lexicons.cues import ChatLexicon
from lexicons.errors import InputError
from lexicons.keywords import Keyword, KeywordMatcher, index_words
from lexicons.stems import Stemmer
from lexicons.translation import gettext as _
from ranking.discussions.bands import REACH, empty_band
from ranking.discussions.evidence import ParsedChat
from ranking.discussions.graph import collaboration
from ranking.discussions.links import (
    Link,
    choose_links,
    find_threads,
    given_parents,
    reply_probabilities,
    with_given,
)
from ranking.discussions.regions import Region, choose_regions, region_scores, score_of
from ranking.discussions.utterances import Utterance

MAX_LINES = 100_000
MAX_CHARACTERS = 15_000_000
DEFAULT_LENGTH = 30
MAX_LENGTH = REACH
LEAST_SCORE = 0.25
SHARE_OF_BEST = 0.6


@dataclass(frozen=True)
class Discussion:
    """Lines are given by their positions among the utterances."""

    regions: list[Region]  # Best first.
    links: list[Link]  # One for each line.
    threads: list[list[int]]
    graph: np.ndarray = field(repr=False, compare=False)

    def score(self, start: int, end: int) -> float:
        """The score of a region that staff chose themselves, which may have any length."""
        if not 0 <= start < end < len(self.links):
            raise InputError("A region needs two lines or more, all within the chat.")
        return score_of(self.graph[:, start : end + 1])


def check_size(utterances: Sequence[Utterance]) -> None:
    if len(utterances) > MAX_LINES:
        raise InputError(_("A chat may have %s lines at most; split it.") % f"{MAX_LINES:,}")
    if sum(len(line.text) for line in utterances) > MAX_CHARACTERS:
        raise InputError(_("A chat may have %s characters at most; split it.") % f"{MAX_CHARACTERS:,}")


def analyse(
    utterances: Sequence[Utterance],
    keywords: Sequence[str | Keyword] = (),
    *,
    languages: Sequence[str] = ("en",),
    max_length: int = DEFAULT_LENGTH,
    top: int | None = None,
) -> Discussion:
    """Analyse one chat, oldest line first. With `keywords`, talk that is far from any counts for less.

    Without `top`, the regions are those that come near the chat's best.
    """
    check_size(utterances)
    if not 2 <= max_length <= MAX_LENGTH:
        raise InputError(f"The longest region must be from 2 to {MAX_LENGTH} lines.")
    if top is not None and top < 1:
        raise InputError("The number of regions must be 1 or more.")
    if not utterances:
        return Discussion([], [], [], empty_band(0))

    lexicon = ChatLexicon(languages)
    chat = ParsedChat(utterances, lexicon)
    probabilities, given = reply_probabilities(chat), given_parents(utterances)
    links = choose_links(probabilities, given)
    has_keyword = _has_keyword(chat.texts, keywords, lexicon.stemmer) if keywords else None
    graph = collaboration(chat, with_given(probabilities, given), has_keyword)
    scores = region_scores(graph, max_length)
    least = max(LEAST_SCORE, 0 if top else SHARE_OF_BEST * float(np.nanmax(scores, initial=0)))
    return Discussion(choose_regions(scores, least, top), links, find_threads(links, given), graph)


def _has_keyword(texts: list[str], keywords: Sequence[str | Keyword], stemmer: Stemmer) -> np.ndarray:
    corpus = Corpus.from_texts(texts)
    topics = [Keyword(keyword) if isinstance(keyword, str) else keyword for keyword in keywords]
    matcher = KeywordMatcher(topics, stemmer, index_words(corpus.words, stemmer))
    return matcher.matches(corpus.ids, corpus.offsets)
