"""What the messages say about their own words, before any keyword or label. Shared by all categories."""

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
TYPICAL_WORDS = 14  # Rarity is scaled as if a message had this many words, whatever the language.
RARITY_POWER = 0.75
OWN_SHARE = 0.5  # A stem's own feature, against its letter runs.
LETTER_RUNS = (3, 4, 5)
TOPICS = 20
VECTOR_SIZE = 50
VECTOR_STEMS = 3000
CONTEXT_STEMS = 1000
FEWEST_USES = 3


class WordSpace:
    """Describes each stem by its rarity, its letters and the company that it keeps in a sample of messages.

    Everything here is indexed by stem, so any linear model over it folds back into one weight for each word.
    """

    def __init__(self, corpus: Corpus, stemmer: Stemmer) -> None:
        self.corpus = corpus
        numbers: dict[str, int] = {}
        stem_ids = [numbers.setdefault(stem, len(numbers)) for stem in stemmer.stems(corpus.words)]
        self.stems, self.stem_of_word = list(numbers), np.array(stem_ids, dtype=np.int32)
        size = min(len(corpus), SAMPLE_MESSAGES, SAMPLE_WORDS * len(corpus) // max(len(corpus.ids), 1) + 1)
        self.sample_rows = np.sort(np.random.default_rng(0).permutation(len(corpus))[:size])
        self.sample = corpus.take(self.sample_rows)
        self.present = self.stems_in(self.sample)
        self.uses = self.present.getnnz(axis=0)
        self.design = self.design_of(self.sample)

    def __len__(self) -> int:
        return len(self.stems)

    def stems_in(self, messages: Corpus) -> sparse.csr_matrix:
        """Ones [messages, stems]."""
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
    def rarity(self) -> np.ndarray:
        rarity = (np.log((len(self.sample) + 1) / (self.uses + 1)) + 1) ** RARITY_POWER
        return rarity * np.sqrt(TYPICAL_WORDS * len(self.sample) / (self.uses @ rarity**2))

    @cached_property
    def letters(self) -> sparse.csr_matrix:
        """[stems, letter runs] in rows of length 1 or less. By these a misspelling shares what is learnt."""
        owners, hashes = _letter_runs(self.stems)
        runs, holders = np.unique(hashes[self.uses[owners] > 0], return_counts=True)
        runs, holders = runs[holders > 1], holders[holders > 1]
        if not len(runs):
            return sparse.csr_matrix((len(self), 1))
        columns = np.searchsorted(runs, hashes).clip(max=len(runs) - 1).astype(np.int32)
        shared = runs[columns] == hashes
        weights = np.log(np.count_nonzero(self.uses) / np.where(shared, holders[columns], 1)) + 1
        # Runs that no other stem has get no column, yet count here: sharing one run is no strong likeness.
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        cells = (weights[shared], (owners[shared], columns[shared]))
        return sparse.csr_matrix(cells, shape=(len(self), len(runs)))

    @cached_property
    def subwords(self) -> sparse.csr_matrix:
        """The letter runs as features: those of a rare stem count for more."""
        return sparse.diags(self.rarity) @ self.letters

    @cached_property
    def topics(self) -> np.ndarray:
        """[stems, topics]: the main directions in which messages differ (latent semantic analysis)."""
        seen = np.flatnonzero(self.uses)
        design, own, subwords = self.design[:, seen], OWN_SHARE * self.rarity[seen, None], self.subwords[seen]

        def similarity_times(block: np.ndarray) -> np.ndarray:
            by_stem = design.T @ block
            return design @ (own**2 * by_stem + subwords @ (subwords.T @ by_stem))

        variances, directions = _main_directions(similarity_times, len(self.sample), TOPICS)
        by_stem = design.T @ (directions / np.sqrt(variances))
        topics = self.subwords @ (subwords.T @ by_stem)
        topics[seen] += own**2 * by_stem
        return topics.astype(np.float32)

    @cached_property
    def common(self) -> np.ndarray:
        """The stems that are used often enough to have a vector, commonest first."""
        commonest = np.argsort(-self.uses, kind="stable")[:VECTOR_STEMS]
        return commonest[self.uses[commonest] >= FEWEST_USES]

    @cached_property
    def vectors(self) -> np.ndarray:
        """[common stems, size] of unit length. Stems that keep the same company point the same way."""
        if len(self.common) <= VECTOR_SIZE:
            return np.zeros((len(self.common), 0))
        present, uses = self.present[:, self.common].astype(np.float32), self.uses[self.common]
        together = (present.T @ present[:, :CONTEXT_STEMS]).toarray()
        np.fill_diagonal(together, 0)
        information = together * (len(self.sample) / uses).astype(np.float32)[:, None]
        information /= uses[:CONTEXT_STEMS]
        # Positive mutual information, discounted for pairs that were seen only once or twice.
        np.log(np.maximum(information, 1, out=information), out=information)
        information *= np.divide(together, together + 2, out=together)
        variances, directions = _main_directions(
            lambda block: information @ (information.T @ block.astype(np.float32)), len(uses), VECTOR_SIZE
        )
        vectors = directions * variances**0.25 * information.any(axis=1)[:, None]
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def _main_directions(
    times: Callable[[np.ndarray], np.ndarray], size: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues and their vectors, by subspace iteration: the matrix is too big to form."""
    image = np.random.default_rng(0).normal(size=(size, count + 20))
    for _ in range(5):
        basis = np.linalg.qr(image)[0]
        image = times(basis)
    values, rotation = np.linalg.eigh(basis.T @ image)
    return np.maximum(values[-count:], 1e-6), basis @ rotation[:, -count:]


def _letter_runs(stems: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The stem and a hash of each run of letters, counting a space at either end of a stem."""
    text = "".join(f" {stem} " for stem in stems)
    letters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    owner = np.repeat(np.arange(len(stems), dtype=np.int32), [len(stem) + 2 for stem in stems])
    owners, hashes, rolling = [], [], letters
    for length in range(2, max(LETTER_RUNS) + 1):
        rolling = rolling[:-1] * np.uint32(0x9E3779B1) + letters[length - 1 :]
        if length in LETTER_RUNS:
            inside = owner[: len(rolling)] == owner[length - 1 :]
            owners.append(owner[: len(rolling)][inside])
            hashes.append(rolling[inside])
    return np.concatenate(owners), np.concatenate(hashes)
