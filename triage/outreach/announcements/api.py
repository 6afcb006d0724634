import re

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied

from ingest.tables.reader import Upload
from lexicons.errors import InputError
from triage.accounts.audit import audit, delete_and_audit
from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.core.previews import DryRunField, SummaryField
from triage.desk.inbox.queries import FilterSerializer, filters_of
from triage.detection.places.api import PlaceField
from triage.detection.places.atlas import current_atlas
from triage.gazetteer.models import MAX_NAME_LENGTH
from triage.outreach.announcements import from_view, groups, posting, proposing
from triage.outreach.announcements.mailings.api import MailingAccountSerializer
from triage.outreach.announcements.models import Announcement, AnnouncementSettings, Group, Membership, Policy

MAX_TEXT_LENGTH = 2000


class NewGroupSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False)
    place = PlaceField(required=False, help_text="Instead of a name: a place's p-code or name.")


class AudienceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    place = serializers.CharField(source="place.pcode", allow_null=True)
    size = serializers.IntegerField(help_text="Its own members, without those of places inside it.")
    from_view = serializers.BooleanField(help_text="Its members take the permission to see numbers.")


class NumbersSerializer(serializers.Serializer):
    numbers = serializers.CharField(
        max_length=30 * groups.MAX_NUMBERS_AT_ONCE,
        required=False,
        help_text="One a line, or parted by commas.",
    )
    file = serializers.FileField(required=False, help_text="A table with a column of phone numbers.")
    dry_run = DryRunField()


class MemberCountSerializer(serializers.Serializer):
    changed = serializers.IntegerField()


class MemberChangeSerializer(MemberCountSerializer):
    summary = SummaryField()


class ViewToGroupSerializer(FilterSerializer):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False, help_text="Of a new group.")
    group = IdField(required=False, help_text="Instead of a name: a named group that exists.")


class PeopleCountSerializer(serializers.Serializer):
    people = serializers.IntegerField()


class FilledGroupSerializer(MemberCountSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()


class MembershipSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    number_ending = serializers.CharField()
    opted_out = serializers.BooleanField(source="sender.opted_out")
    joined_at = serializers.DateTimeField()


class DraftSerializer(serializers.Serializer):
    group = IdField()
    text = serializers.CharField(max_length=MAX_TEXT_LENGTH, help_text="It may hold [sms] or [nosms].")


class NewAnnouncementSerializer(DraftSerializer):
    by_sms = serializers.BooleanField(
        allow_null=True,
        default=None,
        help_text="What the preview said. If it has changed, the answer is 409.",
    )
    key = serializers.CharField(max_length=64, default="", help_text="Makes a retry harmless.")


class ProposalSerializer(serializers.Serializer):
    text = serializers.CharField()
    score = serializers.FloatField()
    by_sms = serializers.BooleanField()
    reason = serializers.CharField()
    recipients = serializers.IntegerField(help_text="People, or the digests that would carry it.")
    left_out = serializers.IntegerField()
    segments = serializers.IntegerField()
    total_segments = serializers.IntegerField()
    can_post = serializers.BooleanField(help_text="False if it would reach nobody. `warning` says why.")
    warning = serializers.CharField()


class AnnouncementSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    group = serializers.IntegerField(source="group_id", allow_null=True)
    audience = serializers.CharField()
    author = serializers.CharField()
    created_at = serializers.DateTimeField()
    text = serializers.CharField()
    tag = serializers.BooleanField(allow_null=True)
    by_sms = serializers.BooleanField()
    queuing = serializers.BooleanField(help_text="Its texts are still being put into the outbox.")
    recipients = serializers.IntegerField(help_text="People, or the digests that will carry it.")
    refused = serializers.IntegerField(help_text="Members who were left out.")
    account = MailingAccountSerializer()


class AnnouncementPolicySerializer(serializers.Serializer):
    policy = serializers.ChoiceField(Policy.choices)
    clearly_low = serializers.FloatField(read_only=True)
    clearly_urgent = serializers.FloatField(read_only=True)


@endpoint(Can.SUPERVISE, gives=AudienceSerializer, many=True)
def list_groups(request: ApiRequest) -> QuerySet[Group]:
    return groups.groups_with_sizes()


@endpoint(Can.SUPERVISE, takes=NewGroupSerializer, gives=AudienceSerializer)
def add_group(request: ApiRequest, data: Data) -> Group:
    """A named group, or a place's subscribers."""
    if len(data) != 1:
        raise InputError(_("Give either a name or a place."))
    if "name" in data:
        group = groups.add_group(request.user, data["name"])
    else:
        group = groups.subscribers_of(current_atlas().resolve(data["place"]))
    return groups.groups_with_sizes().get(pk=group.pk)


@endpoint(Can.SUPERVISE)
def remove_group(request: ApiRequest, pk: int) -> None:
    group = get_object_or_404(Group, pk=pk)
    delete_and_audit(request.user, group, "group removed", group.name)


@endpoint(Can.SUPERVISE, takes=FilterSerializer, gives=PeopleCountSerializer)
def count_view(request: ApiRequest, data: Data) -> Data:
    """How many people a group would take from the messages that fit these filters."""
    return {"people": from_view.writers_in(request.user, filters_of(data)).count()}


@endpoint(Can.SUPERVISE, takes=ViewToGroupSerializer, gives=FilledGroupSerializer)
def add_from_view(request: ApiRequest, data: Data) -> Data:
    """Put those people into a new group, or into one that exists. It takes the permission to see numbers."""
    if ("name" in data) == ("group" in data):
        raise InputError(_("Give either a name or a group."))
    target = data.get("name") or get_object_or_404(from_view.named_groups(), pk=data["group"])
    group, added = from_view.add_writers(request.user, filters_of(data), target)
    return {"id": group.pk, "name": group.name, "size": group.memberships.count(), "changed": added}


def _with_open_members(request: ApiRequest, pk: int) -> Group:
    group = get_object_or_404(Group, pk=pk)
    if not group.shows_members_to(request.user):
        raise PermissionDenied(
            _("Only staff who may see phone numbers can list or change this group's members.")
        )
    return group


@endpoint(Can.SUPERVISE, gives=MembershipSerializer, many=True)
def list_members(request: ApiRequest, pk: int) -> QuerySet[Membership]:
    return _with_open_members(request, pk).memberships.select_related("sender")


def _numbers(data: Data) -> tuple[list[str], Upload | None]:
    typed = [number for number in re.split(r"[\r\n,;،]+", data.get("numbers", "")) if number.strip()]
    return typed, Upload(data["file"].name, data["file"].read()) if "file" in data else None


@endpoint(Can.SUPERVISE, takes=NumbersSerializer, gives=MemberChangeSerializer)
def add_members(request: ApiRequest, data: Data, pk: int) -> groups.Change:
    group = _with_open_members(request, pk)
    return groups.add_members(request.user, group, *_numbers(data), dry_run=data["dry_run"])


@endpoint(Can.SUPERVISE, takes=NumbersSerializer, gives=MemberChangeSerializer)
def remove_members(request: ApiRequest, data: Data, pk: int) -> groups.Change:
    group = _with_open_members(request, pk)
    return groups.remove_members(request.user, group, *_numbers(data), dry_run=data["dry_run"])


@endpoint(Can.SUPERVISE)
def remove_member(request: ApiRequest, pk: int) -> None:
    membership = get_object_or_404(Membership, pk=pk)
    group = _with_open_members(request, membership.group_id)
    delete_and_audit(request.user, membership, "group members removed", f"{group.name}: 1")


@endpoint(Can.SUPERVISE, takes=DraftSerializer, gives=ProposalSerializer)
def preview_announcement(request: ApiRequest, data: Data) -> proposing.Proposal:
    """Whether it would be texted, to how many, and at what cost. Nothing is stored or sent."""
    return proposing.propose(request.user, get_object_or_404(Group, pk=data["group"]), data["text"])


@endpoint(Can.SUPERVISE, takes=NewAnnouncementSerializer, gives=AnnouncementSerializer)
def post_announcement(request: ApiRequest, data: Data) -> Announcement:
    return posting.post(request.user, get_object_or_404(Group, pk=data.pop("group")), **data)


@endpoint(Can.SUPERVISE, gives=AnnouncementSerializer, many=True)
def list_announcements(request: ApiRequest) -> QuerySet[Announcement]:
    return Announcement.objects.select_related("author")


@endpoint(Can.SUPERVISE, gives=AnnouncementPolicySerializer)
def show_policy(request: ApiRequest) -> AnnouncementSettings:
    return AnnouncementSettings.load()


@endpoint(Can.SUPERVISE, takes=AnnouncementPolicySerializer)
def set_policy(request: ApiRequest, data: Data) -> None:
    AnnouncementSettings.objects.update_or_create(pk=1, defaults=data)
    audit(request.user, "announcement policy set", data["policy"])
