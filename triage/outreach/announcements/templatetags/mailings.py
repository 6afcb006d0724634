from django import template
from django.db.models import Model

from triage.accounts.models import User
from triage.outreach.announcements.mailings.accounts import Account, account_of
from triage.outreach.announcements.models import subject_of

register = template.Library()


@register.filter
def account_for(sent: Model, user: User) -> Account | None:
    return account_of(user, subject_of(sent))
