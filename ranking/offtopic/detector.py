"""Turns the evidence about each reply into an off-topic score between 0 and 1."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from lexicons.errors import InputError
from ranking.logistic import fit_logistic
from ranking.offtopic.evidence import TextSpace
from ranking.offtopic.learnt import Embedder
from ranking.offtopic.short_answers import AnswerForm

THRESHOLD = 0.5
_BARE_ANSWER_ODDS = -10.0
_MIN_SLOPE = 0.1  # A slope of zero or less would lose the order of the replies.
UNTRAINED = (1.0, 0.0)


@dataclass(frozen=True)
class Appraisal:
    """For each reply, the log-odds that it is off topic, unless it is a bare answer."""

    odds: np.ndarray
    is_bare_answer: np.ndarray

    def scores(self, calibration: tuple[float, float] = UNTRAINED) -> np.ndarray:
        """Above `THRESHOLD`, a reply is off topic. `calibration` comes from `fit`."""
        slope, shift = calibration
        return expit(np.where(self.is_bare_answer, _BARE_ANSWER_ODDS, slope * self.odds + shift))

    def fit(self, off_topic: Sequence[bool]) -> tuple[float, float]:
        """Fit a slope and a shift (Platt scaling). Only this carries over to other questions.

        The prior is centred on the untrained score, so that a few labels do no harm.
        """
        if len(set(off_topic)) < 2:
            raise InputError("Training needs both on-topic and off-topic replies.")
        X = np.column_stack([self.odds, np.ones_like(self.odds)])[~self.is_bare_answer]
        y = np.array(off_topic)[~self.is_bare_answer]
        bounds = [(_MIN_SLOPE - UNTRAINED[0], None), (None, None)]
        change = fit_logistic(X, y, offset=X @ UNTRAINED, prior_std=0.5**0.5, bounds=bounds)
        slope, shift = UNTRAINED + change
        return slope, shift


def appraise(
    prompts: Sequence[str],
    replies: Sequence[str],
    languages: Sequence[str] = ("en",),
    encoder: Embedder | None = None,
    *,
    answers: Sequence[str] = (),
    background: Iterable[str] = (),
) -> Appraisal:
    """Judges each reply by its prompt and by the other replies to that prompt.

    `answers` are replies known to be on topic.
    """
    replies, answers = _tidied(replies), _tidied(answers)
    rows_by_prompt = defaultdict(list)
    for row, prompt in enumerate(_tidied(prompts)):
        rows_by_prompt[prompt].append(row)
    appraisal = Appraisal(np.zeros(len(replies)), np.zeros(len(replies), dtype=bool))
    open_rows = {}
    for prompt, rows in rows_by_prompt.items():
        form = AnswerForm(prompt, languages)
        appraisal.is_bare_answer[rows] = [form.is_bare_answer(replies[row]) for row in rows]
        # Bare answers are left out, or a bare `no` would make `no food here` look on topic.
        if rest := [row for row in rows if not appraisal.is_bare_answer[row]]:
            open_rows[prompt] = rest
    if not open_rows:
        return appraisal

    texts = [replies[row] for rows in open_rows.values() for row in rows]
    known = list(set(answers).intersection(texts))
    space = TextSpace([*open_rows, *texts], languages, encoder, background)
    for question, rows in open_rows.items():
        appraisal.odds[rows] = space.weigh(question, [replies[row] for row in rows], known)
    return appraisal


def _tidied(texts: Iterable[str]) -> list[str]:
    """Normalise spaces, so that texts that differ only in them count as copies."""
    return [" ".join(text.split()) for text in texts]
