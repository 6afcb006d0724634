from datetime import date, datetime
from functools import lru_cache

from django import template
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from triage.accounts.models import User
from triage.categories.access.masking import text_for

register = template.Library()


@register.filter
def masked_for(text: str, user: User) -> str:
    return text_for(user, text)


@register.filter
def age(moment: datetime) -> str:
    minutes = max(0, int((timezone.now() - moment).total_seconds() // 60))
    pattern = "j M" if minutes < 300 * 24 * 60 else "j M Y"
    return _length(minutes) or _day(timezone.localdate(moment), pattern, get_language())


@lru_cache(maxsize=2000)
def _day(day: date, pattern: str, _language: str) -> str:
    return date_format(day, pattern)


def _length(minutes: int) -> str:
    """Empty from two days on."""
    if minutes < 60:
        return _("%d min") % minutes
    return _("%d h") % (minutes // 60) if minutes < 48 * 60 else ""


@register.filter
def due(moment: datetime) -> str:
    """How long there is until a due time, or how long ago it passed."""
    minutes = abs(int((moment - timezone.now()).total_seconds())) // 60
    length = _length(minutes) or _("%d d") % (minutes // (24 * 60))
    return (_("%s late") if moment < timezone.now() else _("due in %s")) % length


@register.filter
def value_at(mapping: dict, key: object) -> object:
    return mapping.get(key, "")
