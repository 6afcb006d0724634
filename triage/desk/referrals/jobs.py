from triage.core.jobs import Queue, job
from triage.desk.referrals.telling import tell_next_partner


@job(Queue.SLOW, every=2)
def tell_partners() -> int:
    return tell_next_partner()
