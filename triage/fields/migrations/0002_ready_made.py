from typing import Any

from django.db import migrations

from triage.fields.ready_made import READY_MADE


def add_ready_made(apps: Any, _editor: Any) -> None:
    for slug, definition in READY_MADE.items():
        apps.get_model("fields", "Field").objects.create(slug=slug, **definition)


class Migration(migrations.Migration):
    dependencies = [("fields", "0001_initial")]
    operations = [migrations.RunPython(add_ready_made, migrations.RunPython.noop)]
