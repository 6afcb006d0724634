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
    if minutes < 60:
        return _("%d min") % minutes
    if minutes < 48 * 60:
        return _("%d h") % (minutes // 60)
    return date_format(timezone.localtime(moment), "j M Y")
