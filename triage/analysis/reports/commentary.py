"""The text that staff write around the figures. It belongs to a report's period, place and category."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from triage.accounts.models import User
from triage.analysis.insights.census import Scope
from triage.analysis.reports.models import Commentary
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import memberships
from triage.core.errors import ObjectionError

LONGEST_TEXT = 10_000
MOST_DRAFTS = 10


def _key(scope: Scope) -> dict[str, Any]:
    place, category = scope.place.id if scope.place else 0, scope.category.slug if scope.category else ""
    return {"since": scope.since, "until": scope.until, "place": place, "category": category}


def commentary_on(scope: Scope) -> dict[str, Commentary]:
    return {each.section: each for each in Commentary.objects.filter(**_key(scope))}


def write(user: User, scope: Scope, section: str, text: str, seen_version: int | None) -> Commentary:
    """Phone numbers are never stored here, since an erasure could not find them."""
    text = mask_numbers(text)
    with transaction.atomic():
        locked = Commentary.objects.select_for_update()
        saved = locked.get_or_create(**_key(scope), section=section, defaults={"user": user})[0]
        if saved.text == text:
            return saved
        if seen_version not in (None, saved.version):
            detail = _("%(name)s has changed this text since you opened it. It now reads: %(text)s")
            raise ObjectionError(detail % {"name": saved.user.name, "text": saved.text}, _("Use mine"), [])
        saved.text, saved.user, saved.version = text, user, saved.version + 1
        saved.save()
    return saved


def drafts(user: User) -> list[dict[str, Any]]:
    """The latest reports that have some text, so that work on any period can be found again."""
    slugs = ["", *(category.slug for category in memberships(user) if not category.restricted)]
    written = Commentary.objects.filter(category__in=slugs).exclude(text="").order_by("-until", "-since")
    return [dict(key) for key in written.values("since", "until", "place", "category").distinct()[:MOST_DRAFTS]]
