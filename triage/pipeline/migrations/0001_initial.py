import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ingest", "0003_pull_scheduled_at"),
    ]

    operations = [
        migrations.CreateModel(
            name="WaitingTranslation",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ingest.message",
                    ),
                ),
                ("text", models.TextField()),
            ],
        ),
    ]
