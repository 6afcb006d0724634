"""Which outgoing texts a user may learn of."""

from ingest.models import Outgoing
from triage.accounts.models import User
from triage.categories.access.visibility import memberships

# These are not sent to someone with a confirmed hold, so a missing one would reveal the hold.
PAUSED_PURPOSES = [Outgoing.Purpose.BULK, Outgoing.Purpose.AUTOMATIC]


def sees_bulk_texts(user: User) -> bool:
    """Only those cleared for every restricted category. It never depends on whether anything is held."""
    return all(is_own for category, is_own in memberships(user).items() if category.restricted)
