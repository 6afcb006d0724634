from ranking.urgency.signs import Evidence
from triage.core.jobs import Queue, job
from triage.detection.alerts import channels, notifying, policy, raising, routing, scoring
from triage.detection.alerts.models import Channel


@job(Queue.FAST, every=0.25)
def call_people() -> int:
    return routing.route_due_alerts() + notifying.notify_waiting()


@job(Queue.FAST, every=1)
def follow_up() -> int:
    return notifying.handle_failed_deliveries() + raising.reroute_changed_alerts()


@job(Queue.FAST, every=0.5)
def send_emails() -> int:
    return channels.send_due(Channel.EMAIL)


@job(Queue.FAST, every=0.5)
def post_webhooks() -> int:
    return channels.send_due(Channel.WEBHOOK)


@job(Queue.FAST, every=5)
def notice_handover() -> int:
    return routing.notice_handover()


@job(Queue.FAST, every=10)
def warm_urgency() -> None:
    """Loads the cues and the model, so that the first message after a start or a fit need not wait."""
    scoring.lane_scores(Evidence.of([""]))


@job(Queue.SLOW, every=60)
def follow_traffic() -> int:
    return policy.follow_traffic()


@job(Queue.SLOW, every=1)
def follow_threshold() -> int:
    return scoring.follow_threshold()


@job(Queue.SLOW, every=5)
def learn_urgency() -> None:
    from triage.detection.alerts import learning  # Loads the optimiser, which only this lane needs.

    if learning.fit_is_due():
        learning.learn()  # It does not run again at once, so that marks can gather between fits.
