"""Tells a partner's people by e-mail that something waits. It holds a link, and nothing of the case."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from ingest.languages import message_languages
from triage.accounts.models import Team, User, staff_who
from triage.core.abilities import Can
from triage.core.wakeups import wake
from triage.desk.referrals.models import Referral
from triage.desk.referrals.sharing import referrals_to

logger = logging.getLogger(__name__)

RETRIES = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 720)]


def addressees(partner: Team | int) -> QuerySet[User]:
    people = staff_who(Can.TAKE_REFERRALS).filter(team=partner).exclude(email="")
    return people if settings.EMAIL_ENABLED else people.none()


def tell_later(*referrals: Referral) -> None:
    """They all have the same partner."""
    if addressees(referrals[0].partner_id).exists():
        news = Referral.objects.filter(pk__in=[each.pk for each in referrals])
        news.update(tell_at=timezone.now(), tell_attempts=0, told_at=None)
        wake("referrals.tell_partners")


def tell_next_partner() -> int:
    """One e-mail to each person covers all that waits. The attempt is recorded before it starts."""
    now = timezone.now()
    due = Referral.objects.filter(Q(tell_at__lte=now) | Q(tell_at__gt=now + 2 * max(RETRIES)))
    if (first := due.order_by("tell_at").first()) is None:
        return 0
    ids = list(due.filter(partner=first.partner_id).values_list("pk", flat=True))
    retry_at = now + RETRIES[first.tell_attempts] if first.tell_attempts < len(RETRIES) else None
    Referral.objects.filter(pk__in=ids).update(tell_at=retry_at, tell_attempts=F("tell_attempts") + 1)
    told: set[int] = set()
    for person in addressees(first.partner_id):
        if theirs := list(referrals_to(person).filter(pk__in=ids)):
            try:
                _email(person, theirs).send()
                told.update(each.pk for each in theirs)
            except OSError as error:  # Its text could hold an address, so only its kind is logged.
                logger.warning("A partner could not be e-mailed (%s)", type(error).__name__)
    # Staff may have added something meanwhile, which is then still to be told.
    Referral.objects.filter(pk__in=told, tell_at=retry_at).update(tell_at=None, told_at=timezone.now())
    return 1


def _email(person: User, referrals: list[Referral]) -> EmailMessage:
    """We do not know the person's language, so it is in each of the line's that the interface has."""
    link = referrals[0].link if len(referrals) == 1 else settings.PUBLIC_URL + reverse("referrals:received")
    lines = []
    for language in [code for code in message_languages() if code in dict(settings.LANGUAGES)] or ["en"]:
        with translation.override(language):
            lines.append(_("A referral to your agency is new, or has news. Log in to read it."))
    body = "\n".join([*lines, "", link, ""])
    return EmailMessage(lines[0], body, to=[person.email], headers={"Auto-Submitted": "auto-generated"})
