from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.formats import date_format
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
    return _length(minutes) or date_format(
        timezone.localtime(moment), "j M" if minutes < 300 * 24 * 60 else "j M Y"
    )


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
