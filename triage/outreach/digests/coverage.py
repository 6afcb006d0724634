"""Where a digest's news starts. An SMS can fail long after it was queued, so we decide when we write."""

from django.utils import timezone

from triage.accounts.models import User
from triage.analysis.insights.census import DAY
from triage.categories.access.texts import sees_bulk_texts
from triage.outreach.announcements.mailings.sending import UNSENT
from triage.outreach.digests.models import Delivery, Digest
from triage.outreach.digests.wording import DigestText, DigestWriter


def resume(digest: Digest, last: Delivery | None) -> None:
    """If the last delivery has not gone, the next one starts where that one did. Nothing is saved."""
    if last and last.announced_before and last.status.state in (Delivery.State.QUEUED, *UNSENT):
        digest.covered_until, digest.announced_until = last.covered_before, last.announced_before


def preview(user: User, digest: Digest) -> DigestText:
    """For staff who may not know what became of the last SMS, it reads as if that one had told all."""
    hidden = None if sees_bulk_texts(user) else digest.deliveries.filter(is_confidential=True).first()
    if hidden:
        digest.covered_until, digest.announced_until = timezone.localdate(hidden.at) - DAY, hidden.at
    else:
        resume(digest, digest.deliveries.first())
    return DigestWriter().write(digest, timezone.now())
