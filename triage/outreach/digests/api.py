from django.conf import settings
from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from ingest.tables.reader import Upload
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest
from triage.analysis.insights.census import Basis
from triage.categories.access.texts import sees_bulk_texts
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.serializers import CountSerializer
from triage.detection.places.api import PlaceField, PlaceSerializer
from triage.outreach.announcements.mailings.accounts import Account
from triage.outreach.announcements.mailings.api import SendingAccountSerializer
from triage.outreach.digests import coverage, schedule, sending
from triage.outreach.digests.models import Delivery, Digest
from triage.outreach.digests.wording import DigestText

MAX_FILE_BYTES = 5 * 1024 * 1024
DELIVERIES_SHOWN = 10


class DigestChoicesSerializer(serializers.Serializer):
    weekday = serializers.IntegerField(
        min_value=0, max_value=6, allow_null=True, required=False, help_text="Monday is 0; null is every day."
    )
    hour = serializers.IntegerField(min_value=0, max_value=23, required=False)
    language = serializers.ChoiceField(settings.LANGUAGES, required=False)
    basis = serializers.ChoiceField(Basis.choices, required=False)


class NewDigestSerializer(DigestChoicesSerializer):
    address = serializers.CharField(max_length=254, help_text="A phone number or an e-mail address.")
    place = PlaceField(default="")
    officer = serializers.CharField(max_length=80, allow_blank=True, default="")


class DigestChangeSerializer(DigestChoicesSerializer):
    officer = serializers.CharField(max_length=80, allow_blank=True)
    paused = serializers.BooleanField()


class OfficersFileSerializer(DigestChoicesSerializer):
    file = serializers.FileField()


class DigestDeliverySerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    state = serializers.CharField(source="status.state")
    reason = serializers.CharField(source="status.reason")


class DigestSerializer(DigestChangeSerializer):
    id = serializers.IntegerField()
    place = PlaceSerializer(allow_null=True)
    channel = serializers.CharField()
    email = serializers.CharField()
    number_ending = serializers.CharField(help_text="The last three digits, for an SMS.")
    opted_out = serializers.BooleanField()
    due_at = serializers.DateTimeField()
    deliveries = DigestDeliverySerializer(
        source="latest",
        many=True,
        help_text="Those to a number that can be texted take clearance for every restricted category.",
    )


class DigestPreviewSerializer(serializers.Serializer):
    subject = serializers.CharField()
    text = serializers.CharField()
    segments = serializers.IntegerField(help_text="0 for an e-mail.")
    is_empty = serializers.BooleanField(help_text="An empty digest is not sent.")


def digests(user: User) -> QuerySet[Digest]:
    deliveries = Delivery.objects.select_related("outgoing")
    if not sees_bulk_texts(user):
        deliveries = deliveries.filter(is_confidential=False)
    latest = Prefetch("deliveries", deliveries[:DELIVERIES_SHOWN], "latest")
    return Digest.objects.select_related("place", "sender").defer("place__boundary").prefetch_related(latest)


@endpoint(Can.SUPERVISE, gives=DigestSerializer, many=True)
def list_digests(request: ApiRequest) -> QuerySet[Digest]:
    return digests(request.user)


@endpoint(Can.SUPERVISE, takes=NewDigestSerializer, gives=DigestSerializer)
def add_digest(request: ApiRequest, data: Data) -> Digest:
    return digests(request.user).get(pk=schedule.add_digest(request.user, **data).pk)


@endpoint(Can.SUPERVISE, takes=DigestChangeSerializer, gives=DigestSerializer)
def change_digest(request: ApiRequest, data: Data, pk: int) -> Digest:
    return schedule.change_digest(request.user, get_object_or_404(digests(request.user), pk=pk), **data)


@endpoint(Can.SUPERVISE)
def remove_digest(request: ApiRequest, pk: int) -> None:
    get_object_or_404(Digest, pk=pk).delete()
    audit(request.user, "digest removed", f"digest {pk}")


@endpoint(Can.SUPERVISE, gives=DigestPreviewSerializer)
def preview_digest(request: ApiRequest, pk: int) -> DigestText:
    """What the digest would say if it went now. Nothing is sent."""
    return coverage.preview(request.user, get_object_or_404(Digest, pk=pk))


@endpoint(Can.SUPERVISE, gives=SendingAccountSerializer)
def show_account(request: ApiRequest) -> Account:
    """What became of each officer's last digest."""
    return sending.latest_account(request.user)


@endpoint(Can.SUPERVISE, gives=SendingAccountSerializer)
def retry_digests(request: ApiRequest) -> Account:
    """Try again each digest whose last delivery failed. Nobody gets it twice, however often you ask."""
    sending.retry_failed(request.user)
    return sending.latest_account(request.user)


@endpoint(Can.SUPERVISE, takes=OfficersFileSerializer, gives=CountSerializer)
def import_officers(request: ApiRequest, data: Data) -> dict[str, int]:
    """A table with `place`, `phone` or `email`, and optionally `name`."""
    file = data.pop("file")
    if file.size > MAX_FILE_BYTES:
        raise InputError(_("The file is over 5 MB."))
    return {"count": schedule.import_officers(request.user, Upload(file.name, file.read()), **data)}
