"""What a URL can ask of the inbox. Pages, lists, counts and exports all read it the same way."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from triage.core.api import IdField, validated

MOST_IDS = 1000
ASSIGNEE = r"^(nobody|(user|team)-[0-9]{1,15})$"


class Lane(models.TextChoices):
    URGENT = "urgent", _("Urgent")
    MINE = "mine", _("My work")
    OVERDUE = "overdue", _("Overdue")
    UNSURE = "unsure", _("Unsure")
    UNSORTED = "unsorted", _("Unsorted")


class Status(models.TextChoices):
    WAITING = "waiting", _("To read")
    TO_DO = "to_do", _("Accepted, still to do")
    NEEDS_REPLY = "needs_reply", _("Needs a reply")
    NEEDS_ACTION = "needs_action", _("Needs action")
    REFERRED = "referred", _("Referred")
    RESOLVED = "resolved", _("Resolved")
    ACCEPTED = "accepted", _("Accepted")
    LIKELY = "likely", _("Accepted or likely")
    REJECTED = "rejected", _("Does not belong")
    UNSURE = "unsure", _("Unsure")
    DISMISSED = "dismissed", _("Nothing to do")
    SPAM = "spam", _("Spam")
    NOT_REVIEWED = "not_reviewed", _("Closed, not reviewed")
    ANY = "any", _("Any state")


@dataclass(frozen=True)
class Filters:
    category: str = ""
    lane: str = ""
    state: str = ""  # by default, what waits in a category, and anything elsewhere
    q: str = ""
    since: date | None = None  # both days count, in the deployment's time zone
    until: date | None = None
    place: int | None = None  # with the places inside it
    gateway: int | None = None
    assignee: str = ""
    sender_of: int | None = None
    ids: str = ""
    order: str = ""


class FilterSerializer(serializers.Serializer):
    category = serializers.CharField(required=False, max_length=80, help_text="A category's slug.")
    lane = serializers.ChoiceField(Lane.choices, required=False)
    state = serializers.ChoiceField(Status.choices, required=False)
    q = serializers.CharField(
        required=False, max_length=300, help_text='Words, "a phrase", prefix* or a number.'
    )
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    place = IdField(required=False)
    gateway = IdField(required=False)
    assignee = serializers.RegexField(ASSIGNEE, required=False)
    sender_of = IdField(required=False, help_text="Only what the sender of this message wrote.")
    ids = serializers.RegexField(rf"^[0-9]{{1,15}}(,[0-9]{{1,15}}){{0,{MOST_IDS - 1}}}$", required=False)
    order = serializers.ChoiceField(["newest", "oldest"], required=False)


def filters_of(data: dict[str, Any]) -> Filters:
    """From what a `FilterSerializer`, or one that extends it, validated."""
    return Filters(**{name: value for name, value in data.items() if name in Filters.__dataclass_fields__})


def parse_filters(query: Any) -> Filters:
    return filters_of(validated(FilterSerializer, query))
