from django.db import migrations, models
from django.db.models import Case, F, Q, Value, When
from django.utils import timezone


def keep_rulings_and_read_again(apps, schema_editor):
    """A ruling used to replace the reading. Each reply stands as it did until it has been read again."""
    polls = apps.get_model("polls", "Poll").objects.values_list("pk", "choices")
    is_ruled = Q(ruled_by__isnull=False)
    # The answers to an open question stay as they are.
    replies = apps.get_model("polls", "Reply").objects.filter(
        is_ruled | Q(off_topic=True) | Q(poll__in=[pk for pk, choices in polls if choices])
    )
    replies.update(
        score=None,
        ruled_at=Case(When(is_ruled, then=Value(timezone.now()))),
        ruled_off_topic=Case(When(is_ruled, then=F("off_topic"))),
        ruled_choice=Case(When(is_ruled, then=F("choice"))),
    )


class Migration(migrations.Migration):
    dependencies = [("polls", "0001_initial")]

    operations = [
        migrations.AddField("reply", "is_unclear", models.BooleanField(default=False)),
        migrations.AddField("reply", "likeness", models.CharField(blank=True, max_length=32)),
        migrations.AddField("reply", "ruled_at", models.DateTimeField(null=True)),
        migrations.AddField("reply", "ruled_off_topic", models.BooleanField(null=True)),
        migrations.AddField("reply", "ruled_choice", models.PositiveSmallIntegerField(null=True)),
        migrations.AddField("reply", "leads", models.BooleanField(default=False)),
        migrations.RunPython(keep_rulings_and_read_again, migrations.RunPython.noop),
    ]
