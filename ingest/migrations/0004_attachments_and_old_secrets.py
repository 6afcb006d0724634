from datetime import datetime
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

OLD_OVERLAP_SECONDS = 600


def convert_gateways(apps: Any, schema_editor: Any) -> None:
    """A replaced secret keeps its time, and fetching goes on from where it was."""
    for gateway in apps.get_model("ingest", "Gateway").objects.all():
        if gateway.old_secret_until:
            gateway.old_secrets = [[gateway.old_secret_encrypted, gateway.old_secret_until.timestamp()]]
        written, gateway.pull_state = gateway.pull_state.get("watermark"), {}
        if written:
            watermark = datetime.fromisoformat(written).timestamp()
            gateway.pull_state = {"since": watermark - OLD_OVERLAP_SECONDS, "watermark": watermark}
        gateway.save(update_fields=["old_secrets", "pull_state"])


class Migration(migrations.Migration):
    dependencies = [("ingest", "0003_pull_scheduled_at")]

    operations = [
        migrations.AddField("gateway", "old_secrets", models.JSONField(default=list)),
        migrations.RunPython(convert_gateways),
        migrations.RemoveField("gateway", "old_secret_encrypted"),
        migrations.RemoveField("gateway", "old_secret_hash"),
        migrations.RemoveField("gateway", "old_secret_until"),
        migrations.AddField("message", "attached", models.CharField(max_length=100, null=True)),
        migrations.CreateModel(
            name="Attachment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attachments",
                        to="ingest.message",
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("picture", "Picture"),
                            ("voice", "Voice note"),
                            ("video", "Video"),
                            ("file", "File"),
                            ("position", "Position"),
                            ("unknown", "Attachment"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "It has not been fetched yet."),
                            ("ready", "Ready"),
                            ("failed", "It could not be fetched."),
                            ("missing", "The gateway did not pass it on."),
                            ("removed", "A supervisor removed it."),
                        ],
                        max_length=7,
                    ),
                ),
                ("source_encrypted", models.TextField(blank=True)),
                ("content_type", models.CharField(blank=True, max_length=100)),
                ("size", models.PositiveIntegerField(default=0)),
                ("released", models.BooleanField(default=False)),
                ("problem", models.CharField(blank=True, max_length=100)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["number"],
                "indexes": [models.Index(fields=["state", "released"], name="attachments_by_state")],
                "constraints": [
                    models.UniqueConstraint(fields=("message", "number"), name="attachment_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="AttachmentFile",
            fields=[
                (
                    "attachment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="file",
                        serialize=False,
                        to="ingest.attachment",
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
    ]
