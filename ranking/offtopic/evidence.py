"""How close each reply is to its question, and to the other replies that answer that question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lexicons.stems import Stemmer
from ranking.offtopic import subjects
from ranking.offtopic.learnt import Embedder, LearntVectors, evenly

MAX_PEERS = 1000
_BLOCK = 2000
_ROUNDS = 4
_LEVEL_SHARE = 0.4
# This many typical replies join each average, so that one or two real ones cannot swing it.
_PSEUDO_COUNT = 3
# A long question names subjects in passing. Between these lengths, they go from counting fully to not at all.
_QUESTION_WORDS = (12, 20)
_SUBJECT_IN_MEANING, _USUAL_AGREEMENT = 15.0, 0.02


@dataclass(frozen=True)
class Blend:
    """How the evidence is mixed. The values are round numbers chosen on training files."""

    encoder_to_question: float  # The encoder's share of the similarity. Learnt vectors have the rest.
    encoder_to_peers: float
    peers: float  # The other replies' share of closeness; the question has the rest.
    midpoint: float  # A reply with this closeness gets a trust of 0.5.
    temperature: float
    usual_level: float
    margin: float  # The closeness that a reply needs beyond its share of the trusted replies' level.
    subject: float  # The log-odds for keywords of the question's subject.


WITH_ENCODER = Blend(
    0.8, 0.5, peers=0.75, midpoint=0.15, temperature=0.04, usual_level=0.35, margin=0.05, subject=3
)
WITHOUT_ENCODER = Blend(
    0, 0, peers=0.85, midpoint=0.08, temperature=0.025, usual_level=0.18, margin=0.01, subject=6
)


class TextSpace:
    """Distinct texts, each embedded once. `background` only teaches which words are rare or related."""

    def __init__(
        self,
        texts: Iterable[str],
        languages: Iterable[str],
        encoder: Embedder | None = None,
        background: Iterable[str] = (),
    ) -> None:
        distinct = sorted(set(texts))
        self._rows = {text: row for row, text in enumerate(distinct)}
        stemmer = Stemmer(languages)
        self.learnt = LearntVectors(distinct + sorted(set(background) - set(distinct)), stemmer)
        self.keywords = subjects.keyword_counts(self.learnt.corpus.take(slice(len(distinct))), stemmer)
        self.bag = self.learnt.corpus.bag[: len(distinct)]
        self.blend = WITH_ENCODER if encoder else WITHOUT_ENCODER
        self.sentences = self.words = None
        if encoder:
            self.sentences = encoder.embed(distinct)
            self.subjects = subjects.subject_vectors(encoder, stemmer.languages)
            # Words are numbered as they first appear, so those of the background come last.
            self.words = encoder.embed(self.learnt.corpus.words[: self.bag.indices.max(initial=0) + 1])

    def rows(self, texts: Iterable[str]) -> np.ndarray:
        return np.array([self._rows[text] for text in texts], dtype=int)

    def weigh(self, question: str, replies: Sequence[str], answers: Sequence[str] = ()) -> np.ndarray:
        """The log-odds that each reply is off topic, from its closeness beside that of the trusted replies.

        This is label propagation. A reply that is close to the question is trusted, and raises the closeness
        of similar replies (its peers). Similarity to untrusted replies lowers it. Copies count once, and no
        reply supports itself. `answers` are replies known to be on topic.
        """
        rows, inverse = np.unique(self.rows(replies), return_inverse=True)
        asked = self.rows([question])
        direct, same_subject = self._to_question(asked, rows), self._same_subject(asked[0], rows)
        chosen = evenly(len(rows), MAX_PEERS)
        peers, known = rows[chosen], np.isin(rows[chosen], self.rows(answers))
        among_peers = self._to_peers(peers, peers)
        closeness = direct[chosen]
        for _ in range(_ROUNDS):
            trust = np.maximum(self._trust(closeness, same_subject[chosen]), known)
            closeness = self._closeness(direct[chosen], among_peers, trust)
        final = np.maximum(self._trust(closeness, same_subject[chosen]), known)
        level = (final @ closeness + _PSEUDO_COUNT * self.blend.usual_level) / (final.sum() + _PSEUDO_COUNT)
        if len(peers) < len(rows):
            blocks = [slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK)]
            closeness = np.concatenate(
                [self._closeness(direct[part], self._to_peers(rows[part], peers), trust) for part in blocks]
            )
        needed = self.blend.margin + _LEVEL_SHARE * level
        return ((needed - closeness) / self.blend.temperature - same_subject)[inverse]

    def _same_subject(self, asked: int, rows: np.ndarray) -> np.ndarray:
        """What the starter lists add to the log-odds that each reply is on topic."""
        odds = self.blend.subject * subjects.agreement_in_words(self.keywords[asked], self.keywords[rows])
        if (vectors := self.sentences) is not None:
            agreement = subjects.agreement_in_meaning(vectors[asked], vectors[rows], self.subjects)
            odds += _SUBJECT_IN_MEANING * (agreement - _USUAL_AGREEMENT)
        return odds * np.interp(self.bag[asked].nnz, _QUESTION_WORDS, (1, 0))

    def _trust(self, closeness: np.ndarray, same_subject: np.ndarray) -> np.ndarray:
        return expit((closeness - self.blend.midpoint) / self.blend.temperature + same_subject)

    def _closeness(
        self, direct: np.ndarray, peer_similarity: tuple[np.ndarray, np.ndarray], trust: np.ndarray
    ) -> np.ndarray:
        squares, is_other = peer_similarity
        # The root mean square favours a few close peers over many distant ones. The question is a peer too.
        support = np.sqrt((squares @ trust + direct.clip(0) ** 2) / (is_other @ trust + 1))
        opposition = np.sqrt(squares @ (1 - trust) / (is_other @ (1 - trust) + _PSEUDO_COUNT))
        return (1 - self.blend.peers) * direct + self.blend.peers * (support - opposition / 2)

    def _to_peers(self, rows: np.ndarray, peers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        similarity = self._learnt_similarity(rows, peers)
        if self.sentences is not None:
            encoded = self.sentences[rows] @ self.sentences[peers].T
            similarity += self.blend.encoder_to_peers * (encoded - similarity)
        is_other = (rows[:, None] != peers).astype(np.float32)
        return similarity.clip(0) ** 2 * is_other, is_other

    def _to_question(self, question: np.ndarray, rows: np.ndarray) -> np.ndarray:
        similarity = self._learnt_similarity(rows, question)[:, 0]
        if self.sentences is None or self.words is None:
            return similarity
        question_vector = self.sentences[question[0]]
        # The closest single word counts too, since a message may list many needs.
        words = self.bag[rows]
        used, places = np.unique(words.indices, return_inverse=True)
        words.data = (self.words[used] @ question_vector)[places]
        encoded = (self.sentences[rows] @ question_vector + words.max(axis=1).toarray()[:, 0]) / 2
        return similarity + self.blend.encoder_to_question * (encoded - similarity)

    def _learnt_similarity(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        terms, topics = self.learnt.terms, self.learnt.topics
        return ((terms[rows] @ terms[others].T).toarray() + topics[rows] @ topics[others].T) / 2
