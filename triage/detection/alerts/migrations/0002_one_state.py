import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0001_initial"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="notification",
            options={"ordering": ["-created_at", "-pk"]},
        ),
        migrations.RenameField(model_name="notification", old_name="acknowledged", new_name="confirmed"),
        migrations.AddField(
            model_name="alert",
            name="last_verdict",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="alert",
            name="revision",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="call",
            name="at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddField(
            model_name="call",
            name="is_chase",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="call",
            name="status",
            field=models.CharField(
                choices=[
                    ("made", "Made"),
                    ("failed", "Failed"),
                    ("handed-on", "Handed On"),
                    ("replaced", "Replaced"),
                ],
                default="made",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="notification",
            name="chase",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="urgencysettings",
            name="daily_capacity",
            field=models.PositiveIntegerField(default=200),
        ),
        migrations.AlterField(
            model_name="urgencysettings",
            name="policy",
            field=models.CharField(
                choices=[
                    ("capacity", "What staff can read"),
                    ("fixed", "A fixed score"),
                    ("few-misses", "Miss at most 5%"),
                    ("equal-error", "Equal error rate"),
                    ("few-false-alarms", "At most 5% false alarms"),
                ],
                default="capacity",
                max_length=20,
            ),
        ),
    ]
