from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from triage.accounts.requests import ApiRequest
from triage.core.abilities import Can
from triage.core.api import endpoint
from triage.outreach.announcements.mailings import sending
from triage.outreach.announcements.mailings.accounts import Account, account_of
from triage.outreach.announcements.models import Mailing, subject_of


class StateCountField(serializers.IntegerField):
    """It is null if all are hidden, since "failed: 0" would not be true."""

    def __init__(self) -> None:
        super().__init__(allow_null=True)

    def get_attribute(self, account: Account) -> int | None:
        return (
            None if 0 < account.counts["hidden"] == account.recipients else account.counts[self.source or ""]
        )


class SendingReasonSerializer(serializers.Serializer):
    state = serializers.CharField()
    reason = serializers.CharField()
    people = serializers.IntegerField()


class SendingAccountSerializer(serializers.Serializer):
    mailing = serializers.IntegerField(allow_null=True, help_text="The id for `mailings/{id}/retry/`.")
    recipients = serializers.IntegerField(help_text="The sum of the next six.")
    queued = StateCountField()
    sent = StateCountField()
    delivered = StateCountField()
    failed = StateCountField()
    unknown = StateCountField()
    hidden = serializers.IntegerField(
        source="counts.hidden", help_text="Their states take clearance for every restricted category."
    )
    left_out = serializers.IntegerField(source="counts.left_out")
    reasons = SendingReasonSerializer(many=True)
    warning = serializers.CharField(help_text="It says so if the gateway refused most of the hidden ones.")
    can_retry = serializers.BooleanField()


class MailingAccountSerializer(SendingAccountSerializer):
    """As a field of an announcement or a poll."""

    def __init__(self) -> None:
        super().__init__(allow_null=True, help_text="Null if it was not texted from here.")

    def get_attribute(self, instance: Any) -> Account | None:
        return account_of(self.context["request"].user, subject_of(instance))


@endpoint(Can.SUPERVISE, gives=SendingAccountSerializer)
def show_mailing(request: ApiRequest, pk: int) -> Account | None:
    """What became of the texts of an announcement or a poll."""
    return account_of(request.user, get_object_or_404(Mailing, pk=pk).subject)


@endpoint(Can.SUPERVISE, gives=SendingAccountSerializer)
def retry_mailing(request: ApiRequest, pk: int) -> Account | None:
    """Try the failed and expired texts again. Nobody gets a second text, however often you ask."""
    mailing = get_object_or_404(Mailing, pk=pk)
    sending.retry(request.user, mailing)
    return account_of(request.user, mailing.subject)
