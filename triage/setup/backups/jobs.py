from triage.core.jobs import Queue, job
from triage.core.workspaces import sweep_workspaces


@job(Queue.SLOW, every=60)
def delete_abandoned_copies() -> int:
    return sweep_workspaces()
