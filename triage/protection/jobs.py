from triage.core.jobs import Lane, job
from triage.protection.purging import purge_models, purge_words
from triage.protection.retention import apply_retention


@job(Lane.SLOW, every=5)
def purge() -> int:
    return purge_words() + purge_models()


@job(Lane.SLOW, every=3600)
def retain() -> int:
    return apply_retention()
