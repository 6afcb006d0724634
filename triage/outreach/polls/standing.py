"""How each reply stands now. Urgency and holds are looked up and never copied, so a change counts at once."""

from django.db import models
from django.db.models import Case, Exists, F, Q, QuerySet, Value, When
from django.utils.translation import gettext_lazy as _

from triage.categories.access.visibility import holds_on
from triage.outreach.polls.models import Reply


class Kind(models.TextChoices):
    UNSETTLED = "unsettled", _("To settle")
    OFF_TOPIC = "off_topic", _("Off topic")
    ON_TOPIC = "on_topic", _("On topic")
    UNSCORED = "unscored", _("Not scored yet")


# An unsettled reply is also on or off topic, as far as the rules can tell.
OF_KIND = {
    Kind.UNSETTLED: Q(is_unsettled=True),
    Kind.OFF_TOPIC: Q(is_flagged=True),
    Kind.ON_TOPIC: Q(is_flagged=False),
    Kind.UNSCORED: Q(is_flagged__isnull=True),
}
IS_ANSWER = Q(is_flagged=False, is_unsettled=False)


def is_grave(entry: str) -> Q:
    """Urgent or held. `entry` is the path to the message's entry."""
    return Q(**{f"{entry}urgent": True}) | Q(Exists(holds_on("pk")))


def standings() -> QuerySet:
    """Every reply, with these values. Only a person's ruling on a grave reply itself can count it.

    - `is_decided`: it goes by a ruling, of its own or of an alike reply.
    - `is_flagged`: it is off topic, or None until it has been read.
    - `is_unsettled`: it waits for a person.
    - `vote`: the choice that it counts for.
    """
    grave, yes_or_no = is_grave("message__entry__"), models.BooleanField()
    return (
        Reply.objects.annotate(is_grave=Case(When(grave, then=True), default=False))
        .annotate(
            is_decided=Case(
                When(Q(ruled_by__isnull=False) | Q(ruled_at__isnull=False, is_grave=False), then=True),
                default=False,
            )
        )
        .annotate(
            is_flagged=Case(
                When(is_decided=True, then=F("ruled_off_topic")),
                When(off_topic=False, then=F("is_grave")),
                default=F("off_topic"),
                output_field=yes_or_no,
            ),
            is_unsettled=Case(
                When(is_decided=True, then=False),
                When(off_topic=False, is_grave=True, then=True),
                default=F("is_unclear"),
                output_field=yes_or_no,
            ),
            vote=Case(
                When(ruled_off_topic=False, is_decided=True, then=F("ruled_choice")),
                When(off_topic=False, is_unclear=False, ruled_at=None, is_grave=False, then=F("choice")),
                default=Value(None),
                output_field=models.IntegerField(),
            ),
        )
    )
