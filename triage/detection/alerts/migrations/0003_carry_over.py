from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce


def keep_answers(apps, schema_editor):
    """A verdict from before an alert was raised did not answer it, and still does not."""
    earlier = apps.get_model("categories", "Verdict").objects.filter(
        message=OuterRef("pk"), at__lt=OuterRef("raised_at")
    )
    last = Subquery(earlier.order_by("-pk").values("pk")[:1])
    apps.get_model("alerts", "Alert").objects.update(last_verdict=Coalesce(last, 0))
    apps.get_model("alerts", "Notification").objects.filter(count__gt=0).update(confirmed=False)


def free_closed_accounts(apps, schema_editor):
    apps.get_model("alerts", "Shift").objects.filter(user__is_active=False).delete()
    apps.get_model("alerts", "Contact").objects.filter(user__is_active=False).update(phone=None)


def let_the_default_threshold_move(apps, schema_editor):
    """One that a supervisor chose stays, even if it was the default."""
    if not apps.get_model("accounts", "AuditEvent").objects.filter(action="urgency threshold set").exists():
        untouched = apps.get_model("alerts", "UrgencySettings").objects.filter(policy="fixed", threshold=0.5)
        untouched.update(policy="capacity")


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("alerts", "0002_one_state"),
        ("categories", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (keep_answers, free_closed_accounts, let_the_default_threshold_move)
    ]
