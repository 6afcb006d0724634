"""Learns from tags which announcements deserve a text. Citizens' messages have a model of their own."""

from functools import partial

from django.db import transaction

from ingest.languages import message_languages
from ranking.urgency.fitting import AGREEMENT_WEIGHT, Examples, fit_urgency, held_out_scores
from ranking.urgency.roc import FEWEST_OF_EACH, Roc, enough_examples
from ranking.urgency.signs import Evidence
from triage.outreach.announcements.models import Announcement, AnnouncementSettings

MOST_EXAMPLES = 5000


def learn() -> None:
    """An author who posts without a tag has seen the proposal and agreed, which counts for a little.

    From tags alone, all of them [sms] under "tags only", the model would conclude that everything is urgent.
    """
    posted = Announcement.objects.values_list("pk", "text", "tag", "by_sms")[:MOST_EXAMPLES]
    ids, texts, tags, texted = zip(*posted, strict=True)
    weights = [AGREEMENT_WEIGHT if tag is None else 1 for tag in tags]
    examples = Examples.of(Evidence.of(texts), texted, weights=weights)
    fitter = partial(fit_urgency, languages=message_languages())
    learnt: dict[str, object] = {"weights": fitter(examples).to_bytes()}
    if weights.count(1) >= FEWEST_OF_EACH and enough_examples(examples.urgent):
        curve = Roc(held_out_scores(examples, fitter), examples.urgent)
        points = [curve.point(policy).threshold for policy in ("few-misses", "few-false-alarms")]
        # If the model separates the two classes well, the two thresholds meet or change places.
        learnt |= {"clearly_low": min(points), "clearly_urgent": max(points)}
    with transaction.atomic():
        AnnouncementSettings.objects.update_or_create(pk=1, defaults=learnt)
        Announcement.objects.filter(learnt=False, pk__lte=ids[0]).update(learnt=True)
