from django.db import migrations, models


def mark_sms_deliveries(apps, schema_editor):
    """An old refusal does not say whether a restricted case caused it, so all of them are hidden."""
    deliveries = apps.get_model("digests", "Delivery").objects
    deliveries.filter(digest__sender__isnull=False).exclude(state="skipped").update(is_confidential=True)


class Migration(migrations.Migration):
    dependencies = [("digests", "0002_name_senders_digests")]

    operations = [
        migrations.AddField("delivery", "is_confidential", models.BooleanField(default=False)),
        migrations.RunPython(mark_sms_deliveries, migrations.RunPython.noop),
    ]
