import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="MessageAddress",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="written_from",
                        serialize=False,
                        to="ingest.message",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PendingMerge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SenderAddress",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value_encrypted", models.TextField()),
                ("value_hash", models.CharField(max_length=32, unique=True)),
            ],
        ),
        migrations.AddField(
            model_name="sender",
            name="merged_into",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.sender",
            ),
        ),
        migrations.AddField(
            model_name="sender",
            name="whatsapp_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="sender",
            index=models.Index(
                condition=models.Q(("merged_into__isnull", False)),
                fields=["merged_into"],
                name="merged_senders",
            ),
        ),
        migrations.AddField(
            model_name="pendingmerge",
            name="sender",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.sender"
            ),
        ),
        migrations.AddField(
            model_name="senderaddress",
            name="sender",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="addresses", to="ingest.sender"
            ),
        ),
        migrations.AddField(
            model_name="messageaddress",
            name="address",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ingest.senderaddress"
            ),
        ),
        migrations.AddField(
            model_name="outgoing",
            name="address",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="ingest.senderaddress",
            ),
        ),
    ]
