"""Posts an announcement, and hands its texts to the outbox a few at a time."""

from django.db import transaction
from django.db.models import F
from django.utils.translation import gettext as _

from ingest import outbox
from ingest.crypto import keyed_hash
from ingest.models import Outgoing, Sender, random_token
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.core.errors import ConflictError
from triage.core.wakeups import wake
from triage.outreach.announcements.groups import members_of
from triage.outreach.announcements.models import Announcement, Group
from triage.outreach.announcements.proposing import propose, sending_gateways

STEP = outbox.TEXTS_AT_ONCE


def post(author: User, group: Group, text: str, *, by_sms: bool | None = None, key: str = "") -> Announcement:
    """`by_sms` is what the preview said; if that no longer holds, nothing is posted."""
    key = keyed_hash(str(author.pk), str(group.pk), text, key or random_token())
    if earlier := Announcement.objects.filter(key=key).first():
        return earlier
    proposal = propose(group, text)
    if by_sms is not None and by_sms != proposal.by_sms:
        raise ConflictError(_("The proposal has changed since the preview. Preview it again."))
    if proposal.by_sms and not proposal.recipients:
        raise InputError(_("Nobody in this group can be texted."))
    if proposal.by_sms and not sending_gateways():
        raise InputError(_("No gateway is set up to send."))
    fields = {name: getattr(proposal, name) for name in ("text", "tag", "score", "by_sms", "recipients")}
    fields |= {"group": group, "audience": group.name, "author": author, "queuing": proposal.by_sms}
    with transaction.atomic():
        announcement, is_new = Announcement.objects.get_or_create(key=key, defaults=fields)
        if is_new:
            audit(author, "announcement posted", f"{group.name}: {proposal.total_segments} segments")
            wake("announcements.queue_announcements")
    return announcement


def queue_next_batch() -> int:
    # The newest goes first, since a flood warning must not wait for a newsletter to a large group.
    announcement = Announcement.objects.filter(queuing=True).select_related("group").first()
    if announcement is None:
        return 0
    group, last = announcement.group, announcement.last_sender_id
    members = list(members_of(group, after=last)[:STEP]) if group else []
    with transaction.atomic():
        refused = _queue(announcement, members)
        Announcement.objects.filter(pk=announcement.pk).update(
            queuing=len(members) == STEP,
            last_sender_id=members[-1].pk if members else last,
            refused=F("refused") + refused,
        )
    return 1


def _queue(announcement: Announcement, members: list[Sender]) -> int:
    """Returns how many have no gateway that can send. A restricted case does not change the count."""
    addressees = [outbox.Addressee(member.pk) for member in members]
    outbox.queue_texts(
        addressees,
        announcement.text,
        Outgoing.Purpose.BULK,
        author_id=announcement.author_id,
        key=f"announcement {announcement.pk}",
        expires_at=announcement.created_at + outbox.LIFETIME,
    )
    return sum(
        isinstance(way, InputError) and not outbox.why_not(member)
        for member, way in zip(members, outbox.routes(addressees), strict=True)
    )
