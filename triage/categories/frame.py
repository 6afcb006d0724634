from django.template.defaultfilters import filesizeformat
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from triage.accounts.models import User, staff_who
from triage.categories.access.visibility import known_categories, memberships
from triage.categories.backlog import failed_refits, overdue_since
from triage.categories.models import Category
from triage.core import storage
from triage.core.abilities import Can
from triage.core.failures import WHOLE_JOB, failures
from triage.core.frame import Notice, notice
from triage.core.heartbeats import stopped_queues


@notice(Can.READ)
def worker_is_behind(user: User) -> Notice | None:
    if (oldest := overdue_since()) is None:
        return None
    text = _("New messages are stored but have waited %s to be ranked. An admin should check the worker.")
    return Notice(text % timesince(oldest))


@notice(Can.EDIT_KEYWORDS)
def refit_is_failing(user: User) -> Notice | None:
    # Only an admin can mend the server, so an admin is told of restricted categories too.
    categories = memberships(user) if user.can(Can.ADMINISTER) else known_categories(user)
    failing = set(failed_refits().values_list("item", flat=True))
    if names := ", ".join(category.name for category in categories if category.pk in failing):
        text = _(
            "The ranking of %s could not be updated with the latest keywords and decisions. "
            "It will be tried again. If this lasts, an admin should check the log."
        )
        return Notice(text % names)
    return None


@notice(Can.SUPERVISE)
def worker_has_stopped(user: User) -> Notice | None:
    if stopped_queues():
        return Notice(
            _("A background worker has stopped, so its work is waiting. An admin should start it again.")
        )
    return None


@notice(Can.ADMINISTER)
def job_is_failing(user: User) -> Notice | None:
    failing = failures().filter(item=WHOLE_JOB).order_by("job").values_list("job", "error")
    if jobs := ", ".join(f"{job} ({error})" for job, error in failing):
        return Notice(_("Background work failed, and will be tried again: %s. See the server's log.") % jobs)
    return None


@notice(Can.ADMINISTER)
def disk_is_low(user: User) -> Notice | None:
    if (free := storage.free_bytes()) < storage.LOW_BYTES:
        text = _("The server's disk has %s left. When it is full, new messages are refused.")
        return Notice(text % filesizeformat(free))
    return None


@notice(Can.ADMINISTER)
def nobody_is_cleared(user: User) -> Notice | None:
    staff = staff_who(Can.DECIDE)
    # Clearing someone for a parent clears them for those that follow it.
    unattended = Category.objects.filter(restricted=True, inherits_clearance=False).exclude(members__in=staff)
    if names := ", ".join(unattended.values_list("name", flat=True)):
        return Notice(
            _("Nobody is cleared for %s, so nobody can read the messages held there.") % names, "/team/"
        )
    return None
