import numpy as np
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Message
from ranking.lab.settings import Settings
from triage.accounts.models import User
from triage.categories.models import Category
from triage.core.errors import ConflictError
from triage.core.tasks import Task


class Table(models.Model):
    """An uploaded file of texts, with labels or without. It is no part of triage."""

    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    shared = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    columns = models.JSONField(default=list)  # the headings, apart from text, id and sender
    size = models.PositiveIntegerField(default=0)  # 0 until every row is stored

    class Meta:
        ordering = ["-id"]


class TableRow(models.Model):
    table = models.ForeignKey(Table, on_delete=models.CASCADE, related_name="rows")
    number = models.PositiveIntegerField()  # as a spreadsheet shows it
    external_id = models.CharField(max_length=200, blank=True)  # the file's own id, or the row's position
    text = models.TextField()  # with phone numbers masked
    cells = models.JSONField()  # one for each of the table's columns, with phone numbers masked
    # Keyed hashes, by which an erasure finds the row. The number itself is not kept.
    sender_hash = models.CharField(max_length=32, blank=True, db_index=True)
    text_hash = models.CharField(max_length=32, db_index=True)


class Experiment(Task):
    """On a category's verdicts, or on a table's column of labels."""

    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    name = models.CharField(max_length=80, blank=True)
    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="+")
    table = models.ForeignKey(Table, null=True, on_delete=models.CASCADE, related_name="experiments")
    label_column = models.CharField(max_length=200, blank=True)
    look_for = models.CharField(max_length=200, blank=True)
    options = models.JSONField()
    test_opened_at = models.DateTimeField(null=True)

    classes = models.JSONField(default=list)
    curve = models.JSONField(default=list)
    packed_ids = models.BinaryField(default=b"")  # of messages or table rows, as little-endian int64
    predictions = models.BinaryField(default=b"")
    features = models.BinaryField(null=True)  # holds words, so it goes when one of its messages is erased

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"#{self.pk} {self.name}".strip()

    def require_done(self) -> None:
        if self.progress != self.Progress.DONE:
            raise ConflictError(self.error or _("This experiment has not finished yet."))

    @property
    def settings(self) -> Settings:
        return Settings(**self.options)

    @property
    def ids(self) -> np.ndarray:
        return np.frombuffer(self.packed_ids, "<i8")

    @property
    def source_name(self) -> str:
        source = self.category or self.table
        return " · ".join(filter(None, [source.name if source else "", self.label_column, self.look_for]))


class Prediction(Task):
    """An experiment's model, applied to a table or else to messages."""

    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    experiment = models.ForeignKey(Experiment, on_delete=models.CASCADE, related_name="+")
    table = models.ForeignKey(Table, null=True, on_delete=models.CASCADE, related_name="predictions")
    packed_ids = models.BinaryField(default=b"")  # of the messages, until it is done
    learnt_from = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["-id"]


class PredictedRow(models.Model):
    """It holds no text, and goes with its message or its table's row."""

    prediction = models.ForeignKey(Prediction, on_delete=models.CASCADE, related_name="rows")
    message = models.ForeignKey(Message, null=True, on_delete=models.CASCADE, related_name="+")
    row = models.ForeignKey(TableRow, null=True, on_delete=models.CASCADE, related_name="+")
    label = models.TextField()
    score = models.FloatField()
