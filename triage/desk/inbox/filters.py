"""What a URL can ask of the inbox. Pages, lists, counts and exports all read it the same way."""

from dataclasses import dataclass
from datetime import date

from django.db import models
from django.utils.translation import gettext_lazy as _

MOST_IDS = 1000
ASSIGNEE = r"^(nobody|(user|team)-[0-9]{1,15})$"


class Lane(models.TextChoices):
    URGENT = "urgent", _("Urgent")
    SCREEN = "screen", _("To screen")
    MINE = "mine", _("My work")
    OVERDUE = "overdue", _("Overdue")
    UNSURE = "unsure", _("Unsure")
    ALL = "all", _("All")
    UNSORTED = "unsorted", _("Unsorted")


class Status(models.TextChoices):
    WAITING = "waiting", _("To read")
    TO_DO = "to_do", _("Accepted, still to do")
    OPEN_CASE = "open_case", _("In an open case")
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
    language: str = ""
    partner: int | None = None  # what is referred to them
    field: str = ""  # such as sex:F,age:12-17
    sender_of: int | None = None
    ids: str = ""
    order: str = ""
