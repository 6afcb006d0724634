from datetime import timedelta

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from triage.accounts.models import User
from triage.categories.backlog import oldest_live_message
from triage.categories.models import Category
from triage.core.abilities import Can, roles_that
from triage.core.frame import Notice, notice

BEHIND = timedelta(minutes=1)


@notice(Can.READ)
def worker_is_behind(user: User) -> Notice | None:
    oldest = oldest_live_message()
    if oldest is None or timezone.now() - oldest < BEHIND:
        return None
    text = _("New messages are stored but have waited %s to be ranked. An admin should check the worker.")
    return Notice(text % timesince(oldest))


@notice(Can.ADMINISTER)
def nobody_is_cleared(user: User) -> Notice | None:
    staff = User.objects.filter(is_active=True, role__in=roles_that(Can.DECIDE))
    unattended = Category.objects.filter(restricted=True).exclude(members__in=staff)
    if names := ", ".join(unattended.values_list("name", flat=True)):
        return Notice(
            _("Nobody is cleared for %s, so nobody can read the messages held there.") % names, "/team/"
        )
    return None
