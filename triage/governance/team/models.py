from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from triage.accounts.models import AuditEvent, User
from triage.categories.models import Category


class AccessNotice(models.Model):
    """Tells one cleared person that the way into their restricted category has changed."""

    class Kind(models.TextChoices):
        CLEARED = "cleared", _("%(by)s cleared %(person)s for %(category)s.")
        UNCLEARED = "uncleared", _("%(by)s took away your clearance for %(category)s.")
        PASSWORD = (
            "password",
            _("%(by)s reset the password of %(person)s, who can read messages in %(category)s."),
        )
        SECOND_FACTOR = (
            "second_factor",
            _("%(by)s reset the two-factor login of %(person)s, who can read messages in %(category)s."),
        )
        PARTNER = "partner", _("%(by)s gave %(person)s access to an agency's referrals from %(category)s.")
        ERASURE = "erasure", _("%(by)s erased a sender who had messages in %(category)s.")
        WEBHOOK = "webhook", _("%(by)s added a webhook that hears of urgent messages in %(category)s.")
        KEYWORDS = "keywords", _("%(by)s removed or weakened keywords that hid messages in %(category)s.")
        SCREEN = "screen", _("%(by)s changed the screen of %(category)s, so it may hold fewer messages.")

    recipient = models.ForeignKey(User, on_delete=models.CASCADE, related_name="access_notices")
    kind = models.CharField(max_length=20, choices=Kind.choices)
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="+")
    person = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")  # none: a command
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    @property
    def text(self) -> str:
        by = self.by.unique_name if self.by else _("Someone on the server")
        person = self.person and self.person.unique_name
        return self.get_kind_display() % {"by": by, "person": person, "category": self.category}


class AuditRestriction(models.Model):
    """Keeps an audit event, or the figures in it, from those who are not cleared for a category."""

    class Kind(models.TextChoices):
        HELD = "held"  # The category held the event's message.
        CLEARED = "cleared"  # The event's user was cleared for it, so the figures may count its messages.

    event = models.ForeignKey(AuditEvent, on_delete=models.CASCADE, related_name="restrictions")
    kind = models.CharField(max_length=10, choices=Kind.choices)
    # Nobody is cleared for a category that was removed, so its events stay secret.
    category = models.ForeignKey(Category, null=True, on_delete=models.SET_NULL, related_name="+")
