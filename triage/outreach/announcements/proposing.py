"""Decides whether an announcement is worth a text: its tag if it has one, or else the policy."""

import re
from dataclasses import dataclass
from typing import cast

from django.utils.translation import gettext as _

from ingest import outbox
from ingest.models import Gateway
from lexicons.errors import InputError
from ranking.urgency.model import UrgencyModel
from ranking.urgency.signs import Evidence
from triage.accounts.models import User
from triage.outreach.announcements.mailings.audience import Audience
from triage.outreach.announcements.models import AnnouncementSettings, Group, Policy
from triage.outreach.announcements.signals import counting_digests

_TAG = re.compile(r" ?\[ ?(no[ -]?)?sms ?\] ?", re.IGNORECASE)


@dataclass(frozen=True)
class Proposal:
    text: str  # without its tag
    tag: bool | None
    score: float
    by_sms: bool
    reason: str
    segments: int  # of one text
    audience: Audience | None  # if it goes by SMS
    recipients: int  # people, or else digests
    can_post: bool
    warning: str

    @property
    def left_out(self) -> int:
        return len(self.audience.left_out) if self.audience else 0

    @property
    def total_segments(self) -> int:
        """An upper bound. Leaving out those who last wrote by a chat app could reveal a held message."""
        return self.recipients * self.segments if self.by_sms else 0


def take_tag(text: str) -> tuple[str, bool | None]:
    """The text without its tags, and what they say: True for `[sms]`, False for `[nosms]`."""
    tags = set()
    while found := _TAG.findall(text):  # Removing one tag can form another.
        tags |= {not negation for negation in found}
        text = _TAG.sub(" ", text)
    if len(tags) > 1:
        raise InputError(_("The text has both [sms] and [nosms]. Keep one."))
    return text.strip(), next(iter(tags), None)


def propose(user: User, group: Group, written: str) -> Proposal:
    text, tag = take_tag(written.replace("\r\n", "\n"))
    text, segments = outbox.sendable(text)
    chosen = AnnouncementSettings.load()
    model = UrgencyModel.from_bytes(bytes(chosen.weights)) if chosen.weights else UrgencyModel()
    score = float(model.score(Evidence.of([text]))[0])
    by_sms, reason = _apply_policy(chosen, tag, score)
    if audience := Audience(group) if by_sms else None:
        recipients, refusal = len(audience.recipients), audience.why_nobody(user)
        warning = refusal or _over_the_cap(recipients * segments)
    else:
        recipients = sum(cast(int, count) for _receiver, count in counting_digests.send(Group, group=group))
        warning = refusal = (
            ""
            if recipients
            else _("No digest would carry it, so nobody would see it. Tag it [sms] to text it.")
        )
    return Proposal(text, tag, score, by_sms, reason, segments, audience, recipients, not refusal, warning)


def _apply_policy(chosen: AnnouncementSettings, tag: bool | None, score: float) -> tuple[bool, str]:
    if tag is not None:
        return tag, _("It is tagged [sms].") if tag else _("It is tagged [nosms].")
    if chosen.policy == Policy.TAGS_ONLY:
        return False, _("It has no tag. Add [sms] to text it.")
    if chosen.policy == Policy.UNLESS_LOW:
        if score < chosen.clearly_low:
            return False, _("It looks clearly low priority. Add [sms] to text it.")
        return True, _("It may be urgent. Add [nosms] to hold it back.")
    if score >= chosen.clearly_urgent:
        return True, _("It looks clearly urgent. Add [nosms] to hold it back.")
    return False, _("It does not look clearly urgent. Add [sms] to text it.")


def _over_the_cap(total_segments: int) -> str:
    cap = sum(gateway.daily_cap for gateway in Gateway.objects.all() if outbox.can_send(gateway))
    if total_segments > cap:
        return _("This is over the daily cap of %d segments, so some texts would expire unsent.") % cap
    return ""
