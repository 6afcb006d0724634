from django.utils.translation import gettext as _
from rest_framework import serializers

from lexicons.errors import InputError
from ranking.model import MOST_CATEGORIES
from triage.accounts.models import AuditEvent, Organisation, User, staff_who
from triage.core.abilities import Can, Role
from triage.core.api import IdField
from triage.governance.team.audit_log import readable_detail


class AccessSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)
    full_name = serializers.CharField(
        max_length=120, allow_blank=True, required=False, help_text="If it is left out, it stays as it is."
    )
    email = serializers.EmailField(max_length=254, allow_blank=True, default="")
    team = IdField(allow_null=True, default=None)
    categories = serializers.ListField(
        child=serializers.CharField(max_length=80),
        max_length=MOST_CATEGORIES,
        default=list,
        help_text="Slugs. An open one limits the person to those listed; a restricted one is a clearance.",
    )
    is_limited = serializers.BooleanField(
        default=False, help_text="Limit them even if no open one is listed."
    )
    may_see_numbers = serializers.BooleanField(default=False)


class NewPersonSerializer(AccessSerializer):
    username = serializers.CharField(max_length=80)


class PersonSerializer(NewPersonSerializer):
    id = serializers.IntegerField()
    team = serializers.IntegerField(source="team_id", allow_null=True)
    categories = serializers.SerializerMethodField()  # type: ignore[assignment]
    is_active = serializers.BooleanField()
    has_password = serializers.BooleanField(
        source="has_usable_password", help_text="False until they have used their invitation link."
    )
    has_two_factor = serializers.BooleanField()
    last_login = serializers.DateTimeField(allow_null=True)

    def get_categories(self, user: User) -> list[str]:
        return [category.slug for category in user.categories.all()]


class LoginSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    username = serializers.CharField()


class NewLoginSerializer(LoginSerializer):
    password = serializers.CharField(help_text="It is shown only this once.")


class InvitationSerializer(LoginSerializer):
    link = serializers.URLField(help_text="It works once, for seven days, and is shown only this once.")


class TeamNameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=80)


class TeamSerializer(TeamNameSerializer):
    id = serializers.IntegerField(read_only=True)
    is_partner = serializers.BooleanField(default=False)


class OrganisationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Organisation
        fields = ["name", "requires_two_factor", "is_set_up"]


class AccessNoticeSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    text = serializers.CharField()


class AuditFilterSerializer(serializers.Serializer):
    user = serializers.CharField(required=False, max_length=80)
    action = serializers.CharField(required=False, max_length=40)
    message = IdField(required=False)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class AuditEventSerializer(serializers.Serializer):
    """Without its id, since the gaps would count hidden events."""

    at = serializers.DateTimeField()
    user = serializers.CharField(allow_null=True)
    action = serializers.CharField()
    detail = serializers.SerializerMethodField()
    message = serializers.IntegerField(source="message_id", allow_null=True)

    def get_detail(self, event: AuditEvent) -> str:
        return readable_detail(event)


class ClearedSerializer(serializers.Serializer):
    cleared = serializers.ListField(
        child=serializers.SlugRelatedField("username", queryset=staff_who(Can.DECIDE)),
        max_length=1000,
        default=list,
        help_text="The usernames of those to clear for what is restricted.",
    )
    needs_cleared = serializers.BooleanField(
        default=False, help_text="Refuse to restrict if nobody is named."
    )


def require_cleared(cleared: list[User]) -> None:
    if not cleared:
        raise InputError(_("Say who is cleared. Otherwise nobody could read what is restricted."))
