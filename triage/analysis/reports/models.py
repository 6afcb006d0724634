from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Message
from triage.accounts.models import User
from triage.analysis.reports.periods import Period


class Quote(models.Model):
    """A starred message. It has the only copy of its wording, so an erasure reaches every edition."""

    message = models.OneToOneField(Message, on_delete=models.CASCADE, related_name="quote")
    starred_by = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    wording = models.TextField(blank=True)  # empty until it is cleared
    cleared_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    version = models.PositiveIntegerField(default=0)


class Section(models.TextChoices):
    SAID = "said", _("What people said")
    DID = "did", _("What we did")
    RECOMMEND = "recommend", _("What we recommend")


class Commentary(models.Model):
    """What staff wrote in one section of one report."""

    since = models.DateField()
    until = models.DateField()
    section = models.CharField(max_length=10, choices=Section.choices)
    text = models.TextField(blank=True)
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    version = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["since", "until", "section"], name="commentary_once")]


class Edition(models.Model):
    """A report as it was saved. `figures.py` describes its figures."""

    since = models.DateField()
    until = models.DateField()
    figures = models.JSONField()
    texts = models.JSONField()  # by section
    quotes = models.ManyToManyField(Quote, related_name="editions")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-until", "-id"]

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)

    @property
    def days(self) -> str:
        """For the audit log."""
        return f"{self.since} – {self.until}"
