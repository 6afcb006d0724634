import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ingest", "0003_pull_scheduled_at"),
    ]

    operations = [
        migrations.CreateModel(
            name="Field",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("slug", models.SlugField(allow_unicode=True, max_length=60, unique=True)),
                ("other_names", models.JSONField(default=list)),
                (
                    "about",
                    models.CharField(
                        choices=[("person", "Of the person"), ("message", "Of the message")],
                        default="person",
                        max_length=7,
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("choice", "One of a list"),
                            ("number", "A number, shown in bands"),
                            ("age", "An age, shown in bands"),
                        ],
                        default="choice",
                        max_length=6,
                    ),
                ),
                ("choices", models.JSONField(default=list)),
                ("bands", models.JSONField(default=list)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Value",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.CharField(blank=True, max_length=60)),
                ("by_staff", models.BooleanField(default=False)),
                ("at", models.DateTimeField()),
                (
                    "field",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="fields.field",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ingest.message",
                    ),
                ),
            ],
            options={
                "ordering": ["by_staff", "at", "message_id"],
                "indexes": [
                    models.Index(
                        fields=["field", "by_staff", "at", "message", "value"], name="values_in_order"
                    )
                ],
                "constraints": [models.UniqueConstraint(fields=("message", "field"), name="value_once")],
            },
        ),
    ]
