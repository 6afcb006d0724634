import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import ingest.models


class Migration(migrations.Migration):
    dependencies = [
        ("categories", "0002_order_categories_whatever_their_case"),
        ("protection", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="RetentionRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("waiting", models.BooleanField(default=False)),
                ("messages", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="retention",
            name="last_run_on",
            field=models.DateField(null=True),
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.CharField(default=ingest.models.random_token, max_length=32, unique=True)),
                ("done", models.BooleanField(db_index=True, default=False)),
                ("until", models.DateTimeField(null=True)),
                ("hashes", models.JSONField(default=list)),
                ("fingerprints", models.JSONField(default=list)),
                ("addresses_encrypted", models.TextField(blank=True)),
                ("matched", models.BooleanField(default=False)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("categories", models.ManyToManyField(related_name="+", to="categories.category")),
            ],
        ),
        migrations.CreateModel(
            name="FormerHold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "bar",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_holds",
                        to="categories.bar",
                    ),
                ),
                (
                    "category",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="categories.category",
                    ),
                ),
            ],
        ),
    ]
