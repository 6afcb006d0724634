"""Compares rankers on labelled messages, by testing them and by replaying an analyst's work."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from lexicons.keywords import Keyword
from lexicons.stems import Stemmer
from ranking.fitting import CategoryFitter, read_for_ranking
from ranking.labels import Labels
from ranking.metrics import GOAL, Quality, quality_of
from ranking.model import keyword_first

Scorer = Callable[[str, np.ndarray], np.ndarray]  # It scores all rows from a category's labelled rows.
FIRST_BATCH = 50


@dataclass(frozen=True)
class Variant:
    """A ranking method. An ablation turns one of its parts off."""

    name: str
    method: str
    spelling: bool = True
    prior: bool = True
    keyword_first: bool = True

    @property
    def needs_labels(self) -> bool:
        return not self.prior or self.method == "paper-auc"


KEYWORDS, PAPER, DEFAULT = (Variant(name, name) for name in ("keywords", "paper", "default"))
BAYES = Variant("naive Bayes", "paper", prior=False, keyword_first=False)
SVM = Variant("SVM", "svm", prior=False, keyword_first=False)
RIVALS = (KEYWORDS, BAYES, SVM, PAPER, DEFAULT)
ABLATIONS = (
    *(
        replace(whole, name=f"{whole.name}, {name}", **{part: False})  # type: ignore[arg-type]
        for whole in (PAPER, DEFAULT)
        for part, name in (
            ("spelling", "no spelling correction"),
            ("prior", "no prior"),
            ("keyword_first", "no keyword-first"),
        )
    ),
    Variant("paper, AUC weights", "paper-auc"),
)


class Study:
    """Messages whose categories are known. A ranker may read every text, but only the labels it is given.

    `truth` has, for each category, a yes or no for each text. Ties fall in a seeded random order, so that
    the order of the file favours no ranker.
    """

    def __init__(
        self,
        texts: Sequence[str],
        truth: Mapping[str, np.ndarray],
        keywords: Mapping[str, Sequence[Keyword]],
        languages: Sequence[str],
    ) -> None:
        self.texts, self.truth, self.keywords, self.languages = texts, truth, keywords, languages
        self.stemmer = Stemmer(languages)
        self._tie_breakers = np.random.default_rng(0).random(len(texts))
        self._shared_fitters: dict[bool, CategoryFitter] = {}
        self._matches: dict[tuple[str, bool], np.ndarray] = {}

    def test(
        self, variant: Variant, train: np.ndarray, test: np.ndarray, names: Iterable[str] | None = None
    ) -> dict[str, Quality]:
        """Learns from the `train` rows, and measures each category that occurs in the `test` rows."""
        scorer = self.scorer(variant, shared_rows=train)
        return {
            name: quality_of(self.truth[name][self.order(variant, name, scorer(name, train), test)])
            for name in names or self.truth
            if self.truth[name][test].any()
        }

    def replay(self, variant: Variant, name: str, scorer: Scorer | None = None) -> np.ndarray:
        """The rows as an analyst would read them, from no verdicts, with a refit after each batch.

        Batches grow by a quarter. Once the goal is reached, the rest follow in the last order.
        """
        truth, scorer = self.truth[name], scorer or self.scorer(variant)
        order, done = np.arange(len(truth)), 0
        while truth[order[:done]].sum() < GOAL * truth.sum():
            order[done:] = self.order(variant, name, scorer(name, order[:done]), order[done:])
            done += max(FIRST_BATCH, done // 4)
        return order

    def order(self, variant: Variant, name: str, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Sort `rows`, best first."""
        rows = self.shuffled(rows)
        matched = self.matches(name, variant.spelling)[rows] & variant.keyword_first
        return rows[keyword_first(scores[rows], matched)]

    def shuffled(self, rows: np.ndarray) -> np.ndarray:
        """The order in which ties fall."""
        return rows[np.argsort(self._tie_breakers[rows])]

    def fitter(self, method: str, labels: Mapping[str, Labels]) -> CategoryFitter:
        shared = self.shared_fitter()
        fitter = CategoryFitter(shared.corpus, self.stemmer, self.keywords, method, labels)
        fitter.space = shared.space
        return fitter

    def scorer(self, variant: Variant, shared_rows: np.ndarray | None = None) -> Scorer:
        """On `shared_rows`, each category may also learn from the labels of the others."""
        if variant.method == "svm":
            return self._svm
        shared = self.shared_fitter(variant.spelling)
        known = (
            {} if shared_rows is None else {n: (shared_rows, t[shared_rows]) for n, t in self.truth.items()}
        )
        keywords = self.keywords if variant.prior else {}
        fitter = CategoryFitter(shared.corpus, self.stemmer, keywords, variant.method, known)
        fitter.space = shared.space

        def score(name: str, rows: np.ndarray) -> np.ndarray:
            matches = self.matches(name, variant.spelling) & variant.prior
            return fitter.fit(name, rows, self.truth[name][rows]).score(shared.corpus.bag, matches)

        return score

    def shared_fitter(self, spelling: bool = True) -> CategoryFitter:
        """The fitter whose corpus and word features all variants share."""
        if spelling not in self._shared_fitters:
            corpus = read_for_ranking(self.texts, self.languages, self.keywords, spelling)
            self._shared_fitters[spelling] = CategoryFitter(corpus, self.stemmer, self.keywords)
        return self._shared_fitters[spelling]

    def matches(self, name: str, spelling: bool = True) -> np.ndarray:
        if (name, spelling) not in self._matches:
            self._matches[name, spelling] = self.shared_fitter(spelling).matches(name)
        return self._matches[name, spelling]

    @cached_property
    def _tfidf(self) -> sparse.csr_matrix:
        fitter = self.shared_fitter()
        return TfidfTransformer().fit_transform(fitter.space.stems_in(fitter.corpus))

    def _svm(self, name: str, rows: np.ndarray) -> np.ndarray:
        answers = self.truth[name][rows]
        if answers.all() or not answers.any():
            return np.zeros(len(self.texts))
        return LinearSVC(C=0.5, random_state=0).fit(self._tfidf[rows], answers).decision_function(self._tfidf)
