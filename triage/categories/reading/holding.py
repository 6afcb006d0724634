"""The steps that hide a batch's sensitive messages."""

import numpy as np

from triage.categories.access.restrictions import restrict, restrict_follow_ups
from triage.categories.learning.scores import rankers_for
from triage.categories.matrix.vocabulary import matcher_for
from triage.categories.models import Category, Cause
from triage.categories.reading.batch import Batch
from triage.categories.screen.holds import current_rules, findings_of, hold


def screen(batch: Batch, *, keywords_only: bool = False) -> None:
    """Finds what restricted keywords match and what the screen suspects. A life at risk is urgent."""
    rules = current_rules(with_screen=not keywords_only, with_encoder=True)
    if not rules.keywords:
        return
    judgement = rules.judge(batch.texts, [*batch.readings, *batch.translations], batch.text_corpus)
    batch.findings = findings_of(judgement, batch.entries)
    grave = {finding.message_id for finding in batch.findings if finding.is_urgent}
    for entry in batch.entries:
        if entry.pk in grave:
            entry.urgent, entry.urgency = True, 1


def hold_findings(batch: Batch) -> None:
    hold(batch.findings)


def hold_by_models(batch: Batch) -> None:
    """A restricted category's own model holds messages too, once verdicts have shown that it is right."""
    offsets = batch.corpus.offsets
    for ranker in rankers_for(Category.objects.filter(restricted=True)):
        if ranker.version and ranker.version.trusted:
            matches = matcher_for(ranker.category.patterns()).matches(batch.ids, offsets)
            guesses = ranker.guesses(batch.ids, offsets, matches)
            restrict(
                ranker.category,
                [batch.entries[row].pk for row in np.flatnonzero(guesses).tolist()],
                Cause.MODEL,
            )


def hold_follow_ups(batch: Batch) -> None:
    restrict_follow_ups([entry.message for entry in batch.entries])
