from ingest import fragments, receipts, silence
from triage.core.jobs import Queue, job


@job(Queue.FAST, every=0.25)
def send_texts() -> int:
    from ingest.sending import send_due  # Loads the HTTP client, which the web process does without.

    return send_due()


@job(Queue.FAST, every=5)
def pull_messages() -> int:
    from ingest.pulling import pull_due

    return pull_due()


@job(Queue.FAST, every=2)
def fetch_files() -> int:
    from ingest.fetching import fetch_due

    return fetch_due()


@job(Queue.FAST, every=5)
def release_incomplete_messages() -> int:
    return fragments.release_incomplete()


@job(Queue.SLOW, every=60)
def watch_and_tidy() -> int:
    silence.mark_silent_gateways()
    return fragments.forget_joined() + receipts.forget_orphans()
