"""Decides whether an announcement is worth a text: its tag if it has one, or else the policy."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext as _

from ingest import outbox
from ingest.limits import MAX_SEGMENTS
from ingest.models import Gateway
from ingest.segments import count_segments
from lexicons.errors import InputError
from ranking.urgency.model import UrgencyModel
from ranking.urgency.signs import Evidence
from triage.outreach.announcements.groups import members_of
from triage.outreach.announcements.models import AnnouncementSettings, Group, Policy

_TAG = re.compile(r" ?\[ ?(no[ -]?)?sms ?\] ?", re.IGNORECASE)


@dataclass(frozen=True)
class Proposal:
    text: str  # without its tag
    tag: bool | None
    score: float
    by_sms: bool
    reason: str
    recipients: int
    left_out: int  # members who opted out, or must not be texted
    segments: int  # of one text
    warning: str

    @property
    def total_segments(self) -> int:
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


def propose(group: Group, written: str) -> Proposal:
    text, tag = take_tag(written.replace("\r\n", "\n"))
    segments = count_segments(text)
    if not segments:
        raise InputError(_("The text is empty."))
    if segments > MAX_SEGMENTS:
        raise InputError(_("The text is too long: it may take up to %d SMS.") % MAX_SEGMENTS)
    chosen = AnnouncementSettings.load()
    model = UrgencyModel.from_bytes(bytes(chosen.weights)) if chosen.weights else UrgencyModel()
    score = float(model.score(Evidence.of([text]))[0])
    by_sms, reason = _apply_policy(chosen, tag, score)
    # We check as for a reply. The check for a bulk text would reveal who has a restricted case.
    can_text = [outbox.why_not(member) is None for member in members_of(group).iterator()]
    recipients = sum(can_text)
    warning = _warning(recipients * segments) if by_sms else ""
    return Proposal(
        text, tag, score, by_sms, reason, recipients, len(can_text) - recipients, segments, warning
    )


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


def sending_gateways() -> list[Gateway]:
    return list(filter(outbox.can_send, Gateway.objects.all()))


def _warning(total_segments: int) -> str:
    gateways = sending_gateways()
    if not gateways:
        return _("No gateway is set up to send.")
    if total_segments > (cap := sum(gateway.daily_cap for gateway in gateways)):
        return _("This is over the daily cap of %d segments, so some texts would expire unsent.") % cap
    return ""
