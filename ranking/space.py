"""Features of the words, learnt from the messages alone. All categories share them."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from lexicons.corpus import Corpus
from lexicons.fillers import FILLERS
from lexicons.stems import Stemmer
from ranking.model import damping

SAMPLE_MESSAGES = 16_000
SAMPLE_WORDS = 400_000  # Long messages make for a smaller sample.
LARGEST_KEPT_DESIGN = 2 * SAMPLE_MESSAGES
TYPICAL_WORDS = 14  # The idf is scaled as if a message had this many words, in any language.
STEM_SCALE, SUBWORD_SCALE = 0.8, 0.7  # The weight of a stem's own feature, and that of its character n-grams.
LONGEST_SUBWORDS = 50  # About a rare word of twenty letters. A longer one, such as a link, counts no more.
NGRAM_SIZES = (3, 4, 5)
TOPICS = 20


class WordSpace:
    """Describes each stem by its idf, its character n-grams and the topics of its messages.

    The figures come from a sample of messages; `doc_freq` counts those that have each stem. All arrays are
    indexed by stem, so a linear model over them reduces to one weight for each word.
    """

    def __init__(self, corpus: Corpus, stemmer: Stemmer) -> None:
        self.corpus = corpus
        numbers: dict[str, int] = {}
        stem_ids = [numbers.setdefault(stem, len(numbers)) for stem in stemmer.shared_stems(corpus.words)]
        self.stems, self.stem_of_word = list(numbers), np.array(stem_ids, dtype=np.int32)
        size = min(len(corpus), SAMPLE_MESSAGES, SAMPLE_WORDS * len(corpus) // max(len(corpus.ids), 1) + 1)
        self.sample_rows = np.sort(np.random.default_rng(0).permutation(len(corpus))[:size])
        self.sample = corpus.take(self.sample_rows)
        self.present = self.stems_in(self.sample)
        self.doc_freq = self.present.getnnz(axis=0)
        self.design = self.design_of(self.sample)

    def __len__(self) -> int:
        return len(self.stems)

    def stems_in(self, messages: Corpus) -> sparse.csr_matrix:
        """[messages, stems], with a one where the message has the stem."""
        return self.counts_in(messages).sign()

    def counts_in(self, messages: Corpus) -> sparse.csr_matrix:
        """How many forms of each stem a message has."""
        bag = messages.bag
        cells = (np.ones(bag.nnz), self.stem_of_word[bag.indices], bag.indptr.copy())
        counts = sparse.csr_matrix(cells, shape=(len(messages), len(self)))
        counts.sum_duplicates()
        return counts

    def design_of(self, messages: Corpus) -> sparse.csr_matrix:
        """[messages, stems], such that `design @ weights` is what a WordModel adds to its bias."""
        design = self.counts_in(messages)
        design.data /= np.repeat(damping(np.diff(messages.bag.indptr)), np.diff(design.indptr))
        return design

    def design_at(self, rows: np.ndarray) -> sparse.csr_matrix:
        """`design_of` some rows of the corpus. That of a small corpus is made once, for all categories."""
        if len(self.corpus) > LARGEST_KEPT_DESIGN:
            return self.design_of(self.corpus.take(rows))
        return self._whole_design[rows]

    @cached_property
    def _whole_design(self) -> sparse.csr_matrix:
        return self.design if len(self.sample) == len(self.corpus) else self.design_of(self.corpus)

    @cached_property
    def usual_forms(self) -> np.ndarray:
        """For each stem, the id of the word that stands for it most often."""
        order = np.argsort(-self.sample.bag.getnnz(axis=0), kind="stable")
        return order[np.unique(self.stem_of_word[order], return_index=True)[1]]

    @cached_property
    def is_filler(self) -> np.ndarray:
        """For each stem, whether it usually stands for a word like `the` or `please`."""
        return np.array([self.corpus.words[word] in FILLERS for word in self.usual_forms.tolist()])

    @cached_property
    def idf(self) -> np.ndarray:
        idf = self._idf_of(self.doc_freq)
        return idf * self._scale_for(idf)

    @cached_property
    def char_ngrams(self) -> sparse.csr_matrix:
        """[stems, n-grams], in rows of length 1 or less. They show which stems look alike."""
        owners, hashes = _hashed_ngrams(self.stems)
        uses = self.doc_freq[owners]
        ngrams, places, stem_counts = np.unique(hashes[uses > 0], return_inverse=True, return_counts=True)
        is_repeated = np.bincount(places, uses[uses > 0], len(ngrams)) > 1
        ngrams, stem_counts = ngrams[is_repeated], stem_counts[is_repeated]
        if not len(ngrams):
            return sparse.csr_matrix((len(self), 1))
        columns = np.searchsorted(ngrams, hashes).clip(max=len(ngrams) - 1).astype(np.int32)
        shared = ngrams[columns] == hashes
        weights = np.log(np.count_nonzero(self.doc_freq) / np.where(shared, stem_counts[columns], 1)) + 1
        # An n-gram that is used once gets no column but adds to the length, so one shared n-gram is weak.
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        cells = (weights[shared], (owners[shared], columns[shared]))
        return sparse.csr_matrix(cells, shape=(len(self), len(ngrams)))

    @cached_property
    def subwords(self) -> sparse.csr_matrix:
        """The character n-grams as features. Each has its own idf, so a root counts alike in any word."""
        has = self.char_ngrams.sign()
        features = has @ sparse.diags(self._idf_of(np.minimum(self.doc_freq @ has, len(self.sample))))
        lengths = np.sqrt(features.power(2) @ np.ones(has.shape[1]))
        features = sparse.diags(LONGEST_SUBWORDS / np.maximum(lengths, LONGEST_SUBWORDS)) @ features
        return (SUBWORD_SCALE * self._scale_for(np.minimum(lengths, LONGEST_SUBWORDS)) * features).tocsr()

    def _idf_of(self, doc_freq: np.ndarray) -> np.ndarray:
        return np.log((len(self.sample) + 1) / (doc_freq + 1)) + 1

    def _scale_for(self, lengths: np.ndarray) -> float:
        """The factor that gives a typical message the same weight in any language."""
        typical = self.doc_freq @ lengths**2 / len(self.sample)
        return float(np.sqrt(TYPICAL_WORDS / max(typical, 1)))

    @cached_property
    def topics(self) -> np.ndarray:
        """[stems, topics]: the main directions in which messages differ (latent semantic analysis)."""
        seen = np.flatnonzero(self.doc_freq)
        design, own, subwords = self.design[:, seen], STEM_SCALE * self.idf[seen, None], self.subwords[seen]

        def similarity_times(block: np.ndarray) -> np.ndarray:
            by_stem = design.T @ block
            return design @ (own**2 * by_stem + subwords @ (subwords.T @ by_stem))

        variances, directions = _top_eigenvectors(similarity_times, len(self.sample), TOPICS)
        by_stem = design.T @ (directions / np.sqrt(variances))
        topics = self.subwords @ (subwords.T @ by_stem)
        topics[seen] += own**2 * by_stem
        return topics.astype(np.float32)


def _top_eigenvectors(
    multiply: Callable[[np.ndarray], np.ndarray], size: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues and their vectors. Subspace iteration avoids building the large matrix."""
    product = np.random.default_rng(0).normal(size=(size, count + 20))
    for _ in range(5):
        basis = np.linalg.qr(product)[0]
        product = multiply(basis)
    values, rotation = np.linalg.eigh(basis.T @ product)
    return np.maximum(values[-count:], 1e-6), basis @ rotation[:, -count:]


def _hashed_ngrams(stems: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each character n-gram, its stem's number and its hash. Stems are padded with spaces."""
    text = "".join(f" {stem} " for stem in stems)
    letters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    owner = np.repeat(np.arange(len(stems), dtype=np.int32), [len(stem) + 2 for stem in stems])
    owners, hashes, rolling = [], [], letters
    for length in range(2, max(NGRAM_SIZES) + 1):
        rolling = rolling[:-1] * np.uint32(0x9E3779B1) + letters[length - 1 :]
        if length in NGRAM_SIZES:
            inside = owner[: len(rolling)] == owner[length - 1 :]
            owners.append(owner[: len(rolling)][inside])
            hashes.append(rolling[inside])
    return np.concatenate(owners), np.concatenate(hashes)
