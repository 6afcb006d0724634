"""Each message that was accepted or assigned becomes a case of its own. None is merged with another."""

import uuid
from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import Exists, F, Max, OuterRef, Q, Subquery
from django.utils import timezone

OPEN, ERASED = 0, 4


def fill(apps: Any, schema_editor: Any) -> None:
    Need, Case, Event = (apps.get_model("inbox", name) for name in ("Need", "Case", "Event"))
    Entry, now = apps.get_model("categories", "Entry"), timezone.now()
    needs = Need.objects.filter(message=OuterRef("pk"))
    last_event = (
        Event.objects.filter(message=OuterRef("pk")).order_by().values("message").annotate(at=Max("at"))
    )
    entries = Entry.objects.filter(
        Q(Exists(needs), state=OPEN) | Q(message__assignment__isnull=False, state__lt=ERASED)
    ).annotate(
        has_needs=Exists(needs),
        has_open_needs=Exists(needs.exclude(outcome="resolved")),
        changed_at=Subquery(last_event.values("at")),
    )
    columns = ("pk", "message__sender", "message__assignment__user", "message__assignment__team", "state")
    cases = [
        Case(
            pk=pk,
            sender_id=sender,
            user_id=user,
            team_id=team,
            resolved_at=(changed_at or now) if state != OPEN or (has_needs and not has_open_needs) else None,
        )
        for pk, sender, user, team, state, has_needs, has_open_needs, changed_at in entries.values_list(
            *columns, "has_needs", "has_open_needs", "changed_at"
        )
    ]
    Case.objects.bulk_create(cases, batch_size=500)
    Entry.objects.filter(pk__in=Case.objects.values("pk")).update(case=F("pk"))
    Need.objects.filter(outcome="referred").update(chase_at=now + timedelta(days=7))
    apps.get_model("categories", "Ledger").objects.update(epoch=uuid.uuid4())  # The matrix is built again.


class Migration(migrations.Migration):
    dependencies = [("inbox", "0003_cases")]

    operations = [migrations.RunPython(fill)]
