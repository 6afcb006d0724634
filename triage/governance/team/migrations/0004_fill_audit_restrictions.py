"""Audit events had a bit for each category, and a new category could take the bit of a removed one."""

from typing import Any

from django.db import migrations
from django.utils.text import slugify


def fill(apps: Any, schema_editor: Any) -> None:
    events = apps.get_model("accounts", "AuditEvent").objects
    changes = events.filter(action__in=["category added", "category removed"]).order_by("pk")
    last_removal, removal_before = 0, {}
    for event in changes:
        if event.action == "category removed":
            last_removal = event.pk
        else:
            removal_before[slugify(event.detail, allow_unicode=True)] = last_removal
    owners = {each.slot: each for each in apps.get_model("categories", "Category").objects.all()}

    def owner_at(event_id: int, slot: int) -> int | None:
        """Before the last removal that came before a category, its bit may have been another's."""
        owner = owners.get(slot)
        return owner.pk if owner and removal_before.get(owner.slug, 0) < event_id else None

    restriction = apps.get_model("team", "AuditRestriction")
    for kind, marked in (("held", events), ("cleared", events.filter(message_id=None))):
        rows = [
            restriction(event_id=event_id, kind=kind, category_id=owner_at(event_id, slot))
            for event_id, bits in marked.exclude(**{kind: 0}).values_list("pk", kind)
            for slot in range(bits.bit_length())
            if bits >> slot & 1
        ]
        restriction.objects.bulk_create(rows, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [("team", "0003_audit_restrictions")]

    operations = [migrations.RunPython(fill)]
