from triage.core.jobs import Lane, job
from triage.core.workspaces import sweep_workspaces


@job(Lane.SLOW, every=60)
def delete_abandoned_copies() -> int:
    return sweep_workspaces()
