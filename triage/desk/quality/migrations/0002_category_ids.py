"""Draws had a bit for each category. They now list the categories' ids."""

from typing import Any

from django.db import migrations, models


def fill(apps: Any, schema_editor: Any) -> None:
    for sample in apps.get_model("quality", "Sample").objects.all():
        # A removed category's tail went with it, so its bit is not taken for that of a newer one.
        slots = list(sample.tails.values_list("category", "category__slot"))
        for in_tails, belongs in set(sample.draws.values_list("in_tails", "belongs")):
            sample.draws.filter(in_tails=in_tails, belongs=belongs).update(
                in_tails_of=[pk for pk, slot in slots if in_tails >> slot & 1],
                belongs_in=[pk for pk, slot in slots if belongs >> slot & 1],
            )


class Migration(migrations.Migration):
    dependencies = [("quality", "0001_initial")]

    operations = [
        migrations.AddField("draw", "in_tails_of", models.JSONField(default=list)),
        migrations.AddField("draw", "belongs_in", models.JSONField(default=list)),
        migrations.RunPython(fill),
    ]
