"""What every endpoint that imports a file takes and gives. `core/file_preview.html` is the part on a page."""

from functools import partial

from rest_framework import serializers

DryRunField = partial(
    serializers.BooleanField, default=False, help_text="Say what would change, and store nothing."
)
SummaryField = partial(
    serializers.CharField, source="preview.summary", help_text="How the file is read, and what changes."
)
