from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers
from rest_framework.exceptions import NotFound

from triage.accounts.models import Team
from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message, with_slug
from triage.categories.matrix.ledger import changing
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.core.errors import ConflictError
from triage.desk.inbox.cases.needs import workable_categories
from triage.desk.inbox.conflicts import check_fresh, require_visible
from triage.desk.inbox.models import Event
from triage.desk.inbox.serializers import MaskedField, SlugField, WriteSerializer, terms_of
from triage.desk.referrals import referring, responding
from triage.desk.referrals.models import Ground, Referral, Shared, shared_name
from triage.desk.referrals.sharing import LIVE, Status, referrals_to, shared_fields
from triage.fields.catalogue import field_named
from triage.fields.serializers import CommaListField, ValuesField

Kind = Event.Kind
MOST_AT_ONCE = 200
NoteField = partial(serializers.CharField, max_length=2000)


class HandOverSerializer(WriteSerializer):
    partner = IdField()
    shared = serializers.MultipleChoiceField(choices=Shared.choices, allow_empty=False)
    fields = CommaListField(  # type: ignore[assignment]
        child=serializers.CharField(), default=list, help_text="Fields to share too, such as sex, by name."
    )
    note = NoteField(allow_blank=True, default="")
    chase_on = serializers.DateField(allow_null=True, default=None, help_text="By default, in a week.")


class FollowUpsSerializer(WriteSerializer):
    follow_ups = serializers.ListField(
        child=IdField(),
        max_length=1000,
        default=list,
        help_text="Other messages of the case that the partner sees.",
    )


class ReferSerializer(HandOverSerializer, FollowUpsSerializer):
    category = SlugField()
    ground = serializers.ChoiceField(Ground.choices, allow_blank=True, default="")
    ground_note = NoteField(allow_blank=True, default="")


class ReferManySerializer(HandOverSerializer):
    messages = serializers.ListField(child=IdField(), min_length=1, max_length=MOST_AT_ONCE)
    category = SlugField(allow_blank=True, default="", help_text="By default, the first of each case.")


class ReferredSerializer(serializers.Serializer):
    referred = serializers.IntegerField(help_text="Cases, as are the other two.")
    restricted = serializers.IntegerField(help_text="Left out, since each needs a ground of its own.")
    left_out = serializers.IntegerField(
        help_text="Not accepted, already with the partner, or not to be contacted."
    )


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
    result = serializers.CharField()
    link = serializers.CharField(help_text="For the partner. It opens only with their login.")
    told_at = serializers.DateTimeField(allow_null=True, help_text="When an e-mail last told the partner.")
    follow_ups = serializers.SerializerMethodField()
    suspended = serializers.BooleanField(
        source="is_suspended", help_text="Hidden from the partner, since the message was restricted later."
    )

    def get_follow_ups(self, referral: Referral) -> list[int]:
        return list(referral.follow_ups.order_by("pk").values_list("pk", flat=True))


class PartnerSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class SharedMessageSerializer(serializers.Serializer):
    text = serializers.CharField(required=False)
    translation = serializers.CharField(required=False)
    place = serializers.CharField(required=False)
    received_at = serializers.DateTimeField(required=False)


class ReferralUpdateSerializer(serializers.Serializer):
    at = serializers.DateTimeField()
    kind = serializers.CharField()
    text = serializers.CharField()


class ReceivedReferralSerializer(SharedMessageSerializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    status = serializers.CharField()
    result = serializers.CharField()
    category = serializers.CharField()
    note = serializers.CharField()
    number = serializers.CharField(required=False)
    fields = ValuesField()  # type: ignore[assignment]
    version = serializers.IntegerField()
    follow_ups = SharedMessageSerializer(many=True)
    updates = ReferralUpdateSerializer(many=True)

    def to_representation(self, referral: Referral) -> Data:
        return super().to_representation(shared_fields(self.context["request"].user, referral))


class ReceivedFilterSerializer(serializers.Serializer):
    finished = serializers.BooleanField(
        default=False, help_text="List the finished ones, and not the open ones."
    )


class AnswerReferralSerializer(WriteSerializer):
    accept = serializers.BooleanField()
    text = NoteField(
        allow_blank=True, default="", help_text="A word for our staff, such as why it is handed back."
    )


class ReferralNoteSerializer(WriteSerializer):
    text = NoteField()


class ProgressSerializer(ReferralNoteSerializer):
    kind = serializers.ChoiceField([Kind.PROGRESS.value, Kind.QUESTION.value], default=Kind.PROGRESS.value)


class FinishSerializer(ReferralNoteSerializer):
    result = serializers.ChoiceField(
        Referral.Result.choices, error_messages={"invalid_choice": gettext_lazy("Choose the outcome.")}
    )


@endpoint(Can.DECIDE, gives=PartnerSerializer, many=True)
def list_partners(request: ApiRequest) -> QuerySet[Team]:
    """The agencies to which cases can be referred."""
    return Team.objects.filter(is_partner=True)


@endpoint(Can.READ, gives=ReferralSerializer, many=True)
def list_made(request: ApiRequest, pk: int) -> QuerySet[Referral]:
    """This message's referrals."""
    return referring.referrals_of(request.user, [visible_message(request.user, pk).pk])


def _details(data: Data) -> Data:
    names = ("follow_ups", "chase_on", "note", "ground", "ground_note")
    partner = get_object_or_404(Team, is_partner=True, pk=data["partner"])
    shared = [*data["shared"], *(shared_name(field_named(name)) for name in data["fields"])]
    return {"partner": partner, "shared": shared} | {name: data[name] for name in names if name in data}


@endpoint(Can.DECIDE, takes=ReferSerializer, gives=ReferralSerializer)
def refer(request: ApiRequest, data: Data, pk: int) -> Referral:
    """Share chosen fields of an accepted message with a partner. A restricted one needs a ground."""
    user = request.user
    with changing():
        message, category = (
            visible_message(user, pk),
            with_slug(workable_categories(user, [pk]), data["category"]),
        )
        check_fresh(user, terms_of(data, [pk]), Kind.REFER)
        return referring.refer(user, message, category, **_details(data))


@endpoint(Can.DECIDE, takes=ReferManySerializer, gives=ReferredSerializer)
def refer_many(request: ApiRequest, data: Data) -> dict[str, int]:
    """Refer the cases of many messages, each with its first accepted message and no follow-up."""
    user, ids = request.user, data["messages"]
    with changing():
        require_visible(user, ids)
        categories = workable_categories(user, ids)
        chosen = [with_slug(categories, data["category"])] if data["category"] else categories
        check_fresh(user, terms_of(data, ids), Kind.REFER)
        return referring.refer_many(user, ids, chosen, **_details(data))


@contextmanager
def _made(request: ApiRequest, data: Data, pk: int, action: str) -> Iterator[Referral]:
    with changing():
        message = visible_message(request.user, get_object_or_404(Referral, pk=pk).message_id)
        referral = get_object_or_404(referring.referrals_of(request.user, [message.pk]), pk=pk)
        same = referral.partner.name if action == Kind.WITHDRAW_REFERRAL else None
        check_fresh(request.user, terms_of(data, [message.pk]), action, same)
        yield referral


@endpoint(Can.DECIDE, takes=WriteSerializer)
def withdraw(request: ApiRequest, data: Data, pk: int) -> None:
    """Take a referral back. The partner no longer sees it."""
    with _made(request, data, pk, Kind.WITHDRAW_REFERRAL) as referral:
        if referral.status == Status.FINISHED:
            raise ConflictError(_("This referral has ended."))
        referring.settle(request.user, referral, Status.WITHDRAWN)


@endpoint(Can.DECIDE, takes=FollowUpsSerializer)
def share_follow_ups(request: ApiRequest, data: Data, pk: int) -> None:
    """Say which other messages of the case the partner sees."""
    with _made(request, data, pk, Kind.SHARE) as referral:
        responding.require_live(referral)
        referring.share_follow_ups(request.user, referral, data["follow_ups"])


@endpoint(Can.DECIDE, takes=ReferralNoteSerializer)
def write_to_partner(request: ApiRequest, data: Data, pk: int) -> None:
    """Answer the partner's question, or chase them."""
    with _made(request, data, pk, Kind.ANSWER) as referral:
        responding.write(request.user, referral, Kind.ANSWER, data["text"])


@endpoint(Can.TAKE_REFERRALS, takes=ReceivedFilterSerializer, gives=ReceivedReferralSerializer, many=True)
def list_received(request: ApiRequest, data: Data) -> QuerySet[Referral]:
    """What was referred to your agency, with only the fields that were shared."""
    return referrals_to(request.user).filter(status__in=[Status.FINISHED] if data["finished"] else LIVE)


def _received(request: ApiRequest, pk: int) -> Referral:
    if referral := referrals_to(request.user).filter(pk=pk).first():
        return referral
    raise NotFound(_("This referral is not with your agency. It may have been withdrawn or handed back."))


@endpoint(Can.TAKE_REFERRALS, takes=AnswerReferralSerializer)
def answer(request: ApiRequest, data: Data, pk: int) -> None:
    """Accept a referral, or decline it."""
    terms = terms_of(data, [pk])
    responding.answer(request.user, _received(request, pk), terms, accept=data["accept"], text=data["text"])


@endpoint(Can.TAKE_REFERRALS, takes=ProgressSerializer)
def report_progress(request: ApiRequest, data: Data, pk: int) -> None:
    """Say what you have done so far, or ask a question."""
    responding.write(request.user, _received(request, pk), data["kind"], data["text"])


@endpoint(Can.TAKE_REFERRALS, takes=FinishSerializer)
def finish(request: ApiRequest, data: Data, pk: int) -> None:
    """Record the outcome. You then no longer see the person's details."""
    responding.finish(
        request.user, _received(request, pk), terms_of(data, [pk]), data["result"], data["text"]
    )
