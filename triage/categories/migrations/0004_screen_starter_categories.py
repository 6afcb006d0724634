"""Restricted starter categories get the screen, for new messages. An admin decides about the old ones."""

from django.db import migrations
from django.db.models import Max

KINDS = {
    "abuse": "abuse",
    "violence-against-children": "children",
    "self-harm": "self-harm",
    "exploitation-by-aid-staff": "exploitation",
    "fraud": "fraud",
}
DECIDING_ROLES = ["admin", "supervisor", "expert", "analyst"]


def add_screens(apps, schema_editor):
    starters = apps.get_model("categories", "Category").objects.filter(restricted=True, slug__in=KINDS)
    for category in starters:
        category.screen_kinds = [KINDS[category.slug]]
        category.screen_waits = not category.members.filter(is_active=True, role__in=DECIDING_ROLES).exists()
        category.save()
    last_id = apps.get_model("categories", "Entry").objects.aggregate(last=Max("pk"))["last"]
    if starters and last_id:
        apps.get_model("categories", "ScreenSweep").objects.create(last_id=last_id, is_offer=True)


class Migration(migrations.Migration):
    dependencies = [("categories", "0003_screen")]

    operations = [migrations.RunPython(add_screens, migrations.RunPython.noop)]
