"""Saving reply templates, one by one or from a file."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.languages import language_named, message_languages
from ingest.tables.preview import Preview
from ingest.tables.reader import Source, read_table
from ingest.tables.table import Table
from ingest.tables.values import tidy_name
from lexicons.errors import InputError
from lexicons.languages import language_codes
from triage.accounts.models import User
from triage.categories.access.visibility import known_categories
from triage.categories.catalogue import category_named
from triage.categories.models import Category
from triage.desk.replies.models import ReplyTemplate, Wording
from triage.desk.replies.placeholders import check_wording

MOST_TEMPLATES = 500
MOST_ROWS = 20 * MOST_TEMPLATES
LONGEST_NAME = 80
# A no-break space is not in the GSM alphabet, so it would raise the cost.
UNSEEN = str.maketrans({"\xa0": " "})


def usable_templates(user: User | None) -> QuerySet[ReplyTemplate]:
    is_known = Q(category=None) | Q(category__in=known_categories(user)) if user else Q()
    return ReplyTemplate.objects.filter(is_known)


def save_wording(wording: Wording, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(wording, name, value)
    given = {code: text.replace("\r\n", "\n") for code, text in wording.translations.items() if text}
    wording.translations = {"".join(language_codes([code])): text for code, text in given.items()}
    for text in filter(None, wording.texts):
        check_wording(text)
    if (
        isinstance(wording, ReplyTemplate)
        and not wording.pk
        and ReplyTemplate.objects.count() >= MOST_TEMPLATES
    ):
        raise InputError(_("There can be at most %d templates.") % MOST_TEMPLATES)
    wording.save()


def import_templates(user: User | None, source: Source, *, dry_run: bool = False) -> dict[str, Any]:
    """All or nothing. Rows with one name are one template, and what the file does not say stays."""
    optional = ("name", "category", "language", *message_languages())
    table = read_table(source, ("text",), optional, max_rows=MOST_ROWS)
    if not len(table):
        raise InputError(_("This file has a header but no templates."))
    with transaction.atomic():
        templates = list(usable_templates(user))
        before = {each.pk: (each.category_id, each.texts) for each in templates}
        given: dict[tuple[int, str], str] = {}
        for index in range(len(table)):
            try:
                template, language, text = _take_row(user, table, index, templates)
                if given.setdefault((template.pk, language), text) != text:
                    raise InputError(_("An earlier row has the same name and language, but another text."))
            except InputError as error:
                raise table.error(index, str(error).rstrip(".")) from None
        if dry_run:
            transaction.set_rollback(True)
    changed = [each for each in templates if before.get(each.pk) != (each.category_id, each.texts)]
    added = sum(each.pk not in before for each in changed)
    left_out = [name for name, cells in table.cells.items() if name not in ("text", *optional) and any(cells)]
    preview = Preview.of(table, dry_run=dry_run)
    preview.counts = [(_("Templates added"), added), (_("Changed"), len(changed) - added)]
    return {"added": added, "changed": len(changed) - added, "left_out": left_out, "preview": preview}


def _take_row(
    user: User | None, table: Table, index: int, templates: list[ReplyTemplate]
) -> tuple[ReplyTemplate, str, str]:
    """Gives the template that it saved, with the row's language and text."""
    row = {name: cells[index].translate(UNSEEN).replace("\r\n", "\n") for name, cells in table.cells.items()}
    name, text = tidy_name(row.get("name", ""))[:LONGEST_NAME], row["text"]
    written = row.get("language", "")
    language = language_named(written) or "".join(language_codes([written]))
    category = _category(user, row.get("category", ""))
    if not text:
        raise InputError(_("The text is empty."))
    for template in templates:
        if template.name.casefold() == name.casefold() and (
            name or (template.category, template.text) == (category, text)
        ):
            break
    else:
        templates.append(template := ReplyTemplate(name=name, language=language))
    translations = template.translations | {code: row[code] for code in message_languages() if row.get(code)}
    if language in ("", template.language):
        template.text = text
    else:
        translations[language] = text
    save_wording(template, category=category or template.category, translations=translations)
    return template, language or template.language, text


def _category(user: User | None, name: str) -> Category | None:
    if not name:
        return None
    category = category_named(name)
    if category is None or (user and category not in known_categories(user)):
        raise InputError(_("There is no category named “%s”.") % name)
    return category
