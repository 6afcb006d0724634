from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from triage.accounts.models import Team
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message, worked_category
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.desk.inbox.serializers import MaskedField, SlugField
from triage.desk.referrals import referring
from triage.desk.referrals.models import Ground, Referral, Shared


class ReferSerializer(serializers.Serializer):
    category = SlugField()
    partner = IdField()
    shared = serializers.MultipleChoiceField(choices=Shared.choices, allow_empty=False)
    note = serializers.CharField(max_length=2000, allow_blank=True, default="")
    ground = serializers.ChoiceField(Ground.choices, allow_blank=True, default="")
    ground_note = serializers.CharField(max_length=2000, allow_blank=True, default="")


class ReferralSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    category = serializers.CharField(source="category.slug")
    partner = serializers.CharField()
    shared = serializers.ListField(child=serializers.CharField())
    note = MaskedField()
    ground = serializers.CharField()
    ground_note = MaskedField()
    status = serializers.CharField()
    suspended = serializers.BooleanField(
        source="is_suspended", help_text="Hidden from the partner, since the message was restricted later."
    )


class PartnerSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class ReceivedReferralSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    status = serializers.CharField()
    category = serializers.CharField()
    note = serializers.CharField()
    text = serializers.CharField(required=False)
    translation = serializers.CharField(required=False)
    place = serializers.CharField(required=False)
    received_at = serializers.DateTimeField(required=False)
    number = serializers.CharField(required=False)

    def to_representation(self, referral: Referral) -> Data:
        return super().to_representation(referring.shared_fields(self.context["request"].user, referral))


class AnswerReferralSerializer(serializers.Serializer):
    accept = serializers.BooleanField()


@endpoint(Can.DECIDE, gives=PartnerSerializer, many=True)
def list_partners(request: ApiRequest) -> QuerySet[Team]:
    """The agencies to which cases can be referred."""
    return Team.objects.filter(is_partner=True)


@endpoint(Can.READ, gives=ReferralSerializer, many=True)
def list_made(request: ApiRequest, pk: int) -> QuerySet[Referral]:
    """This message's referrals."""
    return referring.referrals_of(request.user, visible_message(request.user, pk))


@endpoint(Can.DECIDE, takes=ReferSerializer, gives=ReferralSerializer)
def refer(request: ApiRequest, data: Data, pk: int) -> Referral:
    """Share chosen fields of an accepted message with a partner. A restricted one needs a ground."""
    user, partner = request.user, get_object_or_404(Team, is_partner=True, pk=data.pop("partner"))
    return referring.refer(
        user, visible_message(user, pk), worked_category(user, data.pop("category")), partner, **data
    )


@endpoint(Can.DECIDE)
def withdraw(request: ApiRequest, pk: int) -> None:
    """Take a referral back. The partner no longer sees it."""
    message = visible_message(request.user, get_object_or_404(Referral, pk=pk).message_id)
    referral = get_object_or_404(referring.referrals_of(request.user, message), pk=pk)
    referring.settle(request.user, referral, Referral.Status.WITHDRAWN)


@endpoint(Can.TAKE_REFERRALS, gives=ReceivedReferralSerializer, many=True)
def list_received(request: ApiRequest) -> QuerySet[Referral]:
    """What was referred to your agency, with only the fields that were shared."""
    return referring.referrals_to(request.user)


@endpoint(Can.TAKE_REFERRALS, takes=AnswerReferralSerializer)
def answer(request: ApiRequest, data: Data, pk: int) -> None:
    """Accept a referral, or decline it."""
    referral = get_object_or_404(referring.referrals_to(request.user), pk=pk)
    referring.settle(
        request.user, referral, Referral.Status.ACCEPTED if data["accept"] else Referral.Status.DECLINED
    )
