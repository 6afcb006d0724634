"""The text that staff write around the figures. It belongs to a report's period."""

from django.db import transaction
from django.utils.translation import gettext as _

from triage.accounts.models import User
from triage.analysis.reports.models import Commentary
from triage.analysis.reports.periods import Period
from triage.categories.access.masking import mask_numbers
from triage.core.errors import ObjectionError

LONGEST_TEXT = 10_000
MOST_DRAFTS = 6


def commentary_on(period: Period) -> dict[str, Commentary]:
    return {each.section: each for each in Commentary.objects.filter(**period._asdict())}


def write(user: User, period: Period, section: str, text: str, seen_version: int | None) -> Commentary:
    """Phone numbers are never stored here, since an erasure could not find them."""
    text = mask_numbers(text)
    with transaction.atomic():
        locked = Commentary.objects.select_for_update()
        saved = locked.get_or_create(**period._asdict(), section=section, defaults={"user": user})[0]
        if saved.text == text:
            return saved
        if seen_version not in (None, saved.version):
            detail = _("%(name)s has changed this text since you opened it. It now reads: %(text)s")
            raise ObjectionError(detail % {"name": saved.user.name, "text": saved.text}, _("Use mine"), [])
        saved.text, saved.user, saved.version = text, user, saved.version + 1
        saved.save()
    return saved


def drafts() -> list[Period]:
    """The latest periods that have some text, so that work on any period can be found again."""
    written = Commentary.objects.exclude(text="").order_by("-until", "-since").values_list("since", "until")
    return [Period(*days) for days in written.distinct()[:MOST_DRAFTS]]
