import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_key_check"),
        ("categories", "0004_screen_starter_categories"),
        ("team", "0002_more_access_notices"),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditRestriction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(choices=[("held", "Held"), ("cleared", "Cleared")], max_length=10)),
                (
                    "category",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="categories.category",
                    ),
                ),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="restrictions",
                        to="accounts.auditevent",
                    ),
                ),
            ],
        ),
    ]
