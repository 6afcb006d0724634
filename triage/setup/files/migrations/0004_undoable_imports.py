import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def keep_coding(apps, schema_editor):
    """An import that is under way goes on as it began."""
    apps.get_model("files", "Import").objects.filter(state="running").update(fully_coded=True)


class Migration(migrations.Migration):
    dependencies = [
        ("files", "0003_import_unread_values"),
        ("ingest", "0003_pull_scheduled_at"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="FileVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("series", models.CharField(max_length=32)),
                ("sample", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="import",
            name="fully_coded",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="import",
            name="has_header",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="labels",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="language",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="import",
            name="new_categories",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="import",
            name="removed",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="revision",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="sealed_plan",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="import",
            name="series",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="import",
            name="started_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="text_sample",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="import",
            name="undated",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="undone_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="waitingmark",
            name="translation",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="import",
            name="state",
            field=models.CharField(
                choices=[
                    ("draft", "Not started"),
                    ("running", "Importing"),
                    ("done", "Done"),
                    ("stopped", "Stopped"),
                    ("undoing", "Being undone"),
                    ("undone", "Undone"),
                ],
                default="draft",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="imports",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="waitingmark",
            name="urgent",
            field=models.BooleanField(null=True),
        ),
        migrations.CreateModel(
            name="ImportedMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_new", models.BooleanField()),
                ("changes", models.JSONField(null=True)),
                ("is_spared", models.BooleanField(default=False)),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.message"
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="files.import",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["upload", "is_spared"], name="imported_messages")],
            },
        ),
        migrations.RunPython(keep_coding, migrations.RunPython.noop),
    ]
