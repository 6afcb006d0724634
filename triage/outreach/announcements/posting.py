"""Posts an announcement."""

from datetime import timedelta

from django.db import transaction
from django.utils.translation import gettext as _

from ingest import outbox
from ingest.crypto import keyed_hash
from ingest.models import random_token
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.core.errors import ConflictError
from triage.outreach.announcements.mailings import sending
from triage.outreach.announcements.models import Announcement, Group, subject_of
from triage.outreach.announcements.proposing import propose

RETRY_WITHIN = timedelta(days=7)


def post(author: User, group: Group, text: str, *, by_sms: bool | None = None, key: str = "") -> Announcement:
    """`by_sms` is what the preview said; if that no longer holds, nothing is posted."""
    key = keyed_hash(str(author.pk), str(group.pk), text, key or random_token())
    if earlier := Announcement.objects.filter(key=key).first():
        return earlier
    proposal = propose(author, group, text)
    if by_sms is not None and by_sms != proposal.by_sms:
        raise ConflictError(_("The proposal has changed since the preview. Preview it again."))
    if not proposal.can_post:
        raise InputError(proposal.warning)
    fields = {name: getattr(proposal, name) for name in ("text", "tag", "score", "by_sms", "recipients")}
    fields |= {"group": group, "audience": group.name, "author": author}
    with transaction.atomic():
        announcement, is_new = Announcement.objects.get_or_create(key=key, defaults=fields)
        if is_new:
            audit(author, "announcement posted", f"{group.name}: {proposal.total_segments} segments")
        if is_new and proposal.audience:
            sending.start(
                subject_of(announcement),
                proposal.audience,
                announcement.text,
                author,
                closes_at=announcement.created_at + RETRY_WITHIN,
                lifetime=outbox.LIFETIME,
            )
    return announcement
