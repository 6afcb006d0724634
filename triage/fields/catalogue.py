"""Defining fields, and finding them by the names that people and files use."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.text import slugify
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.audit import audit, delete_and_audit
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing
from triage.fields.models import LONGEST_NAME, Field, Group, all_fields
from triage.fields.reading import fold, fold_name
from triage.fields.ready_made import READY_MADE

MOST_FIELDS = 20
MOST_GROUPS = 50
RESERVED = ("week", "place")  # Counts are grouped by these, and by a level's number, as they are by a field.


def field_named(name: str) -> Field:
    for field in match_names(all_fields(), [name]):
        return field
    raise InputError(_("There is no field named “%s”.") % name[:LONGEST_NAME])


def group_named(field: Field, written: str) -> Group:
    if group := field.group_of(written):
        return group
    facts = {"value": written[:LONGEST_NAME], "field": field}
    raise InputError(_("“%(value)s” is not a value of the field “%(field)s”.") % facts)


def read_strictly(written: Mapping[str, str]) -> dict[Field, str]:
    """What to store. Staff can correct a mistake, so what names no field or cannot be read is refused."""
    values = {}
    for name, text in written.items():
        field = field_named(name)
        if text:
            group_named(field, text)
        values[field] = field.read(text)
    return values


def match_names(fields: Iterable[Field], names: Iterable[str]) -> dict[Field, str]:
    """For each field, the best of these headings or keys, if one names it. `Field:Age` comes before `Age`."""
    found = {fold_name(name): name for name in sorted(names, key=len)}
    best = {field: next((found[key] for key in field.keys if key in found), None) for field in fields}
    return {field: name for field, name in best.items() if name}


def add_field(user: User, name: str, **definition: Any) -> Field:
    """The name of a ready-made field, with no choices and no bands, brings that field back."""
    slug = slugify(name, allow_unicode=True)[:LONGEST_NAME]
    if slug in READY_MADE and not (definition.get("choices") or definition.get("bands")):
        field = Field(slug=slug, **READY_MADE[slug])
    else:
        field = Field(slug=slug, name=name, **definition)
    with changing():
        if Field.objects.count() >= MOST_FIELDS:
            raise InputError(_("There can be at most %d fields.") % MOST_FIELDS)
        _save(field)
        audit(user, "field added", field.name)
    return field


def change_field(user: User, slug: str, **changes: Any) -> Field:
    with changing():
        field = get_object_or_404(Field, slug=slug)
        vars(field).update(changes)
        _save(field)
        audit(user, "field changed", field.name)
    return field


def remove_field(user: User, field: Field) -> None:
    delete_and_audit(user, field, "field removed", field.name)


def _save(field: Field) -> None:
    if not all(field.keys) or field.slug in RESERVED or field.slug.isdecimal():
        raise InputError(_("Choose another name for this field."))
    for other in Field.objects.exclude(pk=field.pk):
        if set(other.keys) & set(field.keys):
            raise InputError(_("The field “%s” already has one of these names.") % other)
    if field.kind == Field.Kind.CHOICE:
        _check_choices(field.choices)
        field.bands = []
    else:
        field.choices, field.bands = [], sorted({0, *field.bands})
    if not 2 <= len(field.choices or field.bands) <= MOST_GROUPS:
        raise InputError(_("A field needs from 2 to %d choices or bands.") % MOST_GROUPS)
    field.save()


def _check_choices(choices: list[list[str]]) -> None:
    owners: dict[str, int] = {}
    for index, spellings in enumerate(choices):
        for spelling in spellings:
            if not fold(spelling):
                raise InputError(_("“%s” needs a letter or a digit.") % spelling)
            if owners.setdefault(fold(spelling), index) != index:
                raise InputError(_("“%s” could mean two of the choices.") % spelling)
