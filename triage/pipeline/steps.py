"""The path of a new message. A step is a function that takes a `Batch`, whose texts have been read."""

from collections.abc import Callable

from triage.categories.reading import holding
from triage.categories.reading.batch import Batch
from triage.categories.reading.message_language import assume_languages, detect_languages
from triage.desk.inbox.cases.follow_ups import join_cases
from triage.desk.inbox.spam import set_blocked_senders_aside
from triage.desk.replies.acknowledgements import owe_acknowledgements
from triage.detection.alerts import acknowledging, raising, scoring
from triage.detection.places.placing import place_new

Step = Callable[[Batch], None]


def save(batch: Batch) -> None:
    """The steps before this one hold no lock, and only fill in the entries.

    It begins a transaction that the later steps share, so those must be quick. Staff see a message
    only when that commits, and so never before it is held.
    """
    batch.save()


STEPS: list[Step] = [
    detect_languages,
    place_new,
    scoring.score_urgency,
    holding.screen,
    set_blocked_senders_aside,
    acknowledging.set_answers_aside,
    save,
    holding.hold_findings,
    holding.hold_by_models,
    holding.hold_follow_ups,
    assume_languages,
    join_cases,
    raising.alert_on_new,
    acknowledging.take_answers,
    owe_acknowledgements,
]
