from django.db import models

from triage.categories.models import Category


class DismissedSuggestion(models.Model):
    category = models.ForeignKey(Category, on_delete=models.CASCADE, related_name="dismissed_suggestions")
    stem = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["category", "stem"], name="dismissed_once")]
