"""The organisation's own settings, and its departments and partner agencies."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import Organisation, Team, User
from triage.governance.team.staff import save_checked


def change_organisation(by: User, **fields: Any) -> Organisation:
    with transaction.atomic():
        organisation, _created = Organisation.objects.update_or_create(pk=1, defaults=fields)
        audit(
            by, "settings changed", "organisation: " + ", ".join(f"{name} {fields[name]}" for name in fields)
        )
    return organisation


def save_team(by: User, team: Team) -> Team:
    action = gettext_noop("team renamed") if team.pk else gettext_noop("team added")
    with transaction.atomic():
        if Team.objects.filter(name__iexact=team.name).exclude(pk=team.pk).exists():
            raise InputError(_("There is already a team named “%s”.") % team.name)
        save_checked(team)
        audit(by, action, team.name)
    return team


def remove_team(by: User, team: Team) -> None:
    """What was assigned to a department returns to the queues."""
    # Even one without referrals: a refusal only for the others would give restricted referrals away.
    if team.is_partner:
        raise InputError(_("An agency stays, since referrals name it. Close its accounts instead."))
    with transaction.atomic():
        team.delete()
        audit(by, "team removed", team.name)
