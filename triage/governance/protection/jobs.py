from ingest.consent import journal_missing_rules
from triage.core.jobs import Queue, job
from triage.governance.protection.erasure import finish_erasures
from triage.governance.protection.purging import purge_models, purge_words
from triage.governance.protection.retention import apply_retention, plan_run
from triage.governance.protection.vacuuming import continue_cleanup


@job(Queue.SLOW, every=5)
def erase() -> int:
    return finish_erasures()


@job(Queue.SLOW, every=3600)
def complete_journal() -> None:
    journal_missing_rules()


@job(Queue.SLOW, every=1)
def purge() -> int:
    done = purge_words() + purge_models()
    continue_cleanup()
    return done


@job(Queue.SLOW, every=3600)
def plan_retention() -> None:
    plan_run()


@job(Queue.SLOW, every=5)
def retain() -> int:
    return apply_retention()
