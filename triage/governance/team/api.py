from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import AuditEvent, Organisation, Team, User
from triage.accounts.requests import ApiRequest
from triage.categories.catalogue import find_categories
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.governance.team import organisation, regional, resets, staff
from triage.governance.team import serializers as shapes
from triage.governance.team.audit_log import readable_events
from triage.governance.team.models import AccessNotice
from triage.governance.team.notices import notices_for
from triage.governance.team.staff import people


def _access(data: Data) -> Data:
    categories = find_categories(data["categories"])
    team = Team.objects.filter(pk=data["team"]).first()
    if data["team"] and team is None:
        raise InputError(_("There is no such team."))
    is_limited = data["is_limited"] or not all(category.restricted for category in categories)
    return data | {"categories": categories, "team": team, "is_limited": is_limited}


def _someone_else(request: ApiRequest, pk: int) -> User:
    """Resetting one's own login would get round the password that changing it asks for."""
    if pk == request.user.pk:
        raise InputError(_("Change your own login on your account page."))
    return get_object_or_404(User, pk=pk)


@endpoint(Can.ADMINISTER, gives=shapes.PersonSerializer, many=True)
def list_people(request: ApiRequest) -> QuerySet[User]:
    """Everyone who has, or had, an account."""
    return people()


@endpoint(Can.ADMINISTER, takes=shapes.NewPersonSerializer, gives=shapes.NewLoginSerializer)
def add_person(request: ApiRequest, data: Data) -> Data:
    """Add a person, with a generated password."""
    user, password = staff.add_user(request.user, data.pop("username"), **_access(data))
    return {"id": user.pk, "username": user.username, "password": password}


@endpoint(Can.ADMINISTER, takes=shapes.NewPersonSerializer, gives=shapes.InvitationSerializer)
def invite_person(request: ApiRequest, data: Data) -> Data:
    """Add a person, with a link at which they choose their password."""
    user, link = staff.add_user(request.user, data.pop("username"), by_invitation=True, **_access(data))
    return {"id": user.pk, "username": user.username, "link": link}


@endpoint(Can.ADMINISTER, takes=shapes.AccessSerializer, gives=shapes.PersonSerializer)
def change_person(request: ApiRequest, data: Data, pk: int) -> User:
    """Replace a person's role, team and access. A new clearance is announced to those already cleared."""
    staff.change_user(request.user, get_object_or_404(User, pk=pk), **_access(data))
    return people().get(pk=pk)


@endpoint(Can.ADMINISTER)
def close_account(request: ApiRequest, pk: int) -> None:
    """Close an account. Its work returns to the queues; its alerts, tokens and clearances end."""
    staff.close_account(request.user, get_object_or_404(User, pk=pk))


@endpoint(Can.ADMINISTER)
def reopen_account(request: ApiRequest, pk: int) -> None:
    """Reopen an account, without its clearances."""
    staff.reopen_account(request.user, get_object_or_404(User, pk=pk))


@endpoint(Can.ADMINISTER, gives=shapes.NewLoginSerializer)
def reset_password(request: ApiRequest, pk: int) -> Data:
    """Give someone a new password. Their sessions and tokens end."""
    user = _someone_else(request, pk)
    return {"id": user.pk, "username": user.username, "password": resets.reset_password(request.user, user)}


@endpoint(Can.ADMINISTER, gives=shapes.InvitationSerializer)
def invite_again(request: ApiRequest, pk: int) -> Data:
    """Give someone a link at which to choose a password. Their password, links, sessions and tokens end."""
    user = _someone_else(request, pk)
    return {"id": user.pk, "username": user.username, "link": resets.invite_again(request.user, user)}


@endpoint(Can.ADMINISTER)
def reset_second_factor(request: ApiRequest, pk: int) -> None:
    """Remove someone's authenticator and recovery codes. Their sessions end."""
    resets.reset_second_factor(request.user, _someone_else(request, pk))


@endpoint(Can.DECIDE, gives=shapes.TeamSerializer, many=True)
def list_teams(request: ApiRequest) -> QuerySet[Team]:
    """Departments and partner agencies."""
    return Team.objects.all()


@endpoint(Can.ADMINISTER, takes=shapes.TeamSerializer, gives=shapes.TeamSerializer)
def add_team(request: ApiRequest, data: Data) -> Team:
    """Add a department or a partner agency."""
    return organisation.save_team(request.user, Team(**data))


@endpoint(Can.ADMINISTER, takes=shapes.TeamNameSerializer, gives=shapes.TeamSerializer)
def rename_team(request: ApiRequest, data: Data, pk: int) -> Team:
    """Rename a department or an agency."""
    team = get_object_or_404(Team, pk=pk)
    team.name = data["name"]
    return organisation.save_team(request.user, team)


@endpoint(Can.ADMINISTER)
def remove_team(request: ApiRequest, pk: int) -> None:
    """Remove a department. Its people keep their accounts."""
    organisation.remove_team(request.user, get_object_or_404(Team, pk=pk))


@endpoint(Can.ADMINISTER, gives=shapes.OrganisationSerializer)
def show_organisation(request: ApiRequest) -> Organisation:
    """The organisation's name, whether it requires two-factor login, and whether the first run is done."""
    return Organisation.load()


@endpoint(Can.ADMINISTER, takes=shapes.OrganisationSerializer, gives=shapes.OrganisationSerializer)
def change_organisation(request: ApiRequest, data: Data) -> Organisation:
    """Change some of those."""
    return organisation.change_organisation(request.user, **data)


@endpoint(Can.ADMINISTER, gives=regional.RegionalSerializer)
def show_regional_settings(request: ApiRequest) -> Data:
    """The languages of the messages, the country and the time zone."""
    return regional.describe_settings()


@endpoint(Can.ADMINISTER, takes=regional.RegionalSerializer, gives=regional.RegionalSerializer)
def change_regional_settings(request: ApiRequest, data: Data) -> Data:
    """Change some of those. One that the server's environment sets cannot be changed."""
    regional.change_settings(request.user, **data)
    return regional.describe_settings()


@endpoint(Can.SIGN_IN, gives=shapes.AccessNoticeSerializer, many=True)
def list_access_notices(request: ApiRequest) -> QuerySet[AccessNotice]:
    """What has changed in who can read your restricted categories."""
    return notices_for(request.user)


@endpoint(Can.SIGN_IN)
def dismiss_access_notice(request: ApiRequest, pk: int) -> None:
    """Dismiss one, for yourself."""
    get_object_or_404(request.user.access_notices, pk=pk).delete()


@endpoint(Can.SUPERVISE, takes=shapes.AuditFilterSerializer, gives=shapes.AuditEventSerializer, many=True)
def list_audit_events(request: ApiRequest, data: Data) -> QuerySet[AuditEvent]:
    """The audit log, newest first, without the events about messages that you may not see."""
    return readable_events(request.user, **data)
