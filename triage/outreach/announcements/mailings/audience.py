"""Whom a text to many can reach. Any supervisor may learn this, since it ignores restricted cases."""

from collections.abc import Sequence

from django.utils import translation
from django.utils.translation import gettext as _

from ingest import outbox
from ingest.destinations import Destinations
from ingest.models import Gateway, Outgoing, Sender
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.texts import sees_bulk_texts
from triage.outreach.announcements.groups import members_of
from triage.outreach.announcements.models import Group

PEOPLE_AT_ONCE = 1000
BULK = Outgoing.Purpose.BULK


@translation.override(None)
def obstacles(people: Sequence[Sender]) -> dict[int, str]:
    """The ids of those who cannot be texted, each with the reason. That is in English, to be stored."""
    found = {}
    for start in range(0, len(people), PEOPLE_AT_ONCE):
        some = people[start : start + PEOPLE_AT_ONCE]
        destinations = Destinations(some)
        for person, way in zip(
            some, outbox.routes([outbox.Addressee(each.pk) for each in some]), strict=True
        ):
            to = destinations.choose(person, way, BULK, None) if isinstance(way, Gateway) else way
            # We ask as for a reply. The check for a bulk text would reveal who has a restricted case.
            if reason := outbox.why_not(person) or (isinstance(to, InputError) and str(to)):
                found[person.pk] = reason
    return found


class Audience:
    def __init__(self, group: Group) -> None:
        members = list(members_of(group))
        self.group = group
        self.left_out = obstacles(members)
        self.recipients = [member for member in members if member.pk not in self.left_out]

    def why_nobody(self, user: User | None = None) -> str:
        """It is empty if someone can be texted. Restricted cases count only for a `user` who may know."""
        reasons = list(self.left_out.values())
        purpose = BULK if user and sees_bulk_texts(user) else Outgoing.Purpose.REPLY
        for person in self.recipients:
            if not (reason := outbox.why_not(person, purpose)):
                return ""
            reasons.append(reason)
        if not reasons:
            return _("This group has no members.")
        return " ".join([_("Nobody in this group can be texted."), *map(_, dict.fromkeys(reasons))])

    def require_someone(self, user: User | None = None) -> None:
        if reason := self.why_nobody(user):
            raise InputError(reason)
