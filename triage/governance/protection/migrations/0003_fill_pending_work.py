from django.db import migrations
from django.db.models import Max
from django.utils import timezone

ERASED = 4


def date_the_last_run(apps, schema_editor):
    """The last event in the log says when the installation last ran, even if the clock is wrong now."""
    latest = apps.get_model("accounts", "AuditEvent").objects.aggregate(at=Max("at"))["at"]
    if latest:
        apps.get_model("protection", "Retention").objects.update(last_run_on=timezone.localdate(latest))


def keep_old_bars_secret(apps, schema_editor):
    """Nothing says whether their erased messages were restricted, so these bars go to cleared staff."""
    former_hold = apps.get_model("protection", "FormerHold")
    bars = apps.get_model("categories", "Bar").objects.filter(message__entry__state=ERASED)
    bars.filter(sender=None).delete()
    for category in apps.get_model("categories", "Category").objects.filter(restricted=True):
        former_hold.objects.bulk_create(former_hold(bar=bar, category=category) for bar in bars)


class Migration(migrations.Migration):
    dependencies = [("protection", "0002_pending_work")]

    operations = [
        migrations.RunPython(date_the_last_run, migrations.RunPython.noop),
        migrations.RunPython(keep_old_bars_secret, migrations.RunPython.noop),
    ]
