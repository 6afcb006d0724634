"""Numbers that were not masked before must stop being searchable words, and leave the lab's tables."""

import re
from typing import Any

import numpy as np
from django.db import migrations

from lexicons.numbers import DIGIT_RUN, mask_numbers

OLD_NUMBER = re.compile(r"(?<!\d)(?!\d{1,4}[-.]\d\d?[-.]\d{2,4}(?![-.]?\d))\d(?:[ .\-()]{0,2}\d){6,}")
TASK_MESSAGES = 20_000


def reread_messages(apps: Any, schema_editor: Any) -> None:
    entries = apps.get_model("categories", "Entry").objects.order_by("pk")
    changed = [
        pk
        for pk, *texts in entries.values_list("pk", "message__text", "translation").iterator()
        if any(
            DIGIT_RUN.search(text) and mask_numbers(text) != OLD_NUMBER.sub(_old_mask, text) for text in texts
        )
    ]
    for start in range(0, len(changed), TASK_MESSAGES):
        ids = np.array(changed[start : start + TASK_MESSAGES], "<i8")
        apps.get_model("categories", "Rereading").objects.create(message_ids=ids.tobytes())


def mask_lab_tables(apps: Any, schema_editor: Any) -> None:
    rows, changed = apps.get_model("lab", "TableRow").objects, {}
    for pk, text, cells in rows.values_list("pk", "text", "cells").iterator():
        masked = {"text": mask_numbers(text), "cells": list(map(mask_numbers, cells))}
        if masked != {"text": text, "cells": cells}:
            changed[pk] = masked
    for pk, masked in changed.items():
        rows.filter(pk=pk).update(**masked)


def _old_mask(found: re.Match[str]) -> str:
    masked, digits = re.subn(r"\d", "•", found[0])
    neighbours = found.string[max(found.start() - 1, 0) : found.start()] + found.string[found.end() :][:1]
    return found[0] if digits < 9 and any(map(str.isalpha, neighbours)) else masked


class Migration(migrations.Migration):
    dependencies = [
        ("categories", "0001_initial"),
        ("lab", "0001_initial"),
        ("replies", "0002_merge_senders"),
    ]

    operations = [migrations.RunPython(reread_messages), migrations.RunPython(mask_lab_tables)]
