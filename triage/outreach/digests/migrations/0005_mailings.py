from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("digests", "0004_name_the_bases"),
    ]

    operations = [
        migrations.AddField(
            model_name="delivery",
            name="announced_before",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="covered_before",
            field=models.DateField(null=True),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="state",
            field=models.CharField(
                choices=[
                    ("queued", "Queued"),
                    ("sent", "Sent"),
                    ("unknown", "Unknown"),
                    ("failed", "Failed"),
                    ("skipped", "Not sent"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="OptOut",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address_hash", models.CharField(max_length=32)),
                ("token", models.CharField(blank=True, max_length=32)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("address_hash", "token"), name="opted_out_once")
                ],
            },
        ),
    ]
