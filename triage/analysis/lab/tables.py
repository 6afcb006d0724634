"""Uploaded tables. One may hold anything, so it is its uploader's alone unless they share it."""

from collections.abc import Sequence
from functools import cache

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.bulk import insert_rows
from ingest.crypto import keyed_hash
from ingest.senders import read_address
from ingest.tables.reader import Upload, read_table
from lexicons.errors import InputError
from ranking.lab.examples import require_filled
from ranking.lab.settings import MAX_MESSAGES
from ranking.lab.tokens import MAX_TEXT_LENGTH
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.analysis.lab.models import Table, TableRow
from triage.categories.access.masking import mask_numbers
from triage.core.abilities import Can
from triage.core.tasks import delete_gradually
from triage.governance.protection.matching import is_whole

MAX_TABLES = 50
MAX_COLUMNS = 50
MAX_CELL_LENGTH = 500
MAX_HEADING_LENGTH = 200
OWN_COLUMNS = ("text", "id", "sender")


def tables_of(user: User) -> QuerySet[Table]:
    return Table.objects.filter(Q(user=user) | Q(shared=True)).select_related("user")


def deletable_tables(user: User) -> QuerySet[Table]:
    """An admin can clear away what someone left behind, without reading it."""
    tables = Table.objects.select_related("user")
    return tables if user.can(Can.ADMINISTER) else tables.filter(user=user)


def add_table(
    user: User, file: Upload, chosen: dict[str, str], shared: bool, needed: Sequence[str] = ()
) -> Table:
    if Table.objects.filter(user=user).count() >= MAX_TABLES:
        raise InputError(_("You have %d tables. Delete one first.") % MAX_TABLES)
    read = read_table(
        file, (*OWN_COLUMNS[:1], *needed), OWN_COLUMNS[1:], chosen=chosen, max_rows=MAX_MESSAGES
    )
    columns = [name for name in read.columns if name not in OWN_COLUMNS]
    require_filled(read.headings["text"], read.column("text"))
    if len(read) > MAX_MESSAGES or len(columns) > MAX_COLUMNS:
        limits = {"rows": MAX_MESSAGES, "columns": MAX_COLUMNS}
        raise InputError(_("A table can have at most %(rows)d rows and %(columns)d columns.") % limits)
    headings = [_storable(name, MAX_HEADING_LENGTH) for name in columns]
    table = Table.objects.create(user=user, name=file.name[-200:], shared=shared, columns=headings)
    hash_of = cache(lambda sender: sender and keyed_hash(read_address(sender).number))
    rows = [
        (
            table.pk,
            row.number,
            _storable(external_id, MAX_HEADING_LENGTH),
            _storable(mask_numbers(row["text"]), MAX_TEXT_LENGTH),
            [_storable(mask_numbers(row[name]), MAX_CELL_LENGTH) for name in columns],
            hash_of(row["sender"]),
            text_hash(row["text"]),
        )
        for row, external_id in zip(read, _without_phones(read.ids()), strict=True)
    ]
    fields = ["table_id", "number", "external_id", "text", "cells", "sender_hash", "text_hash"]
    insert_rows(TableRow, fields, rows)
    table.size = len(rows)
    table.save(update_fields=["size"])
    audit(user, "lab table uploaded", f"#{table.pk}: {table.size}")
    return table


def _without_phones(ids: list[str]) -> list[str]:
    """Some surveys use phone numbers as ids. Masking would also spoil long ids that are not."""
    sample = ids[:100]
    phones = [each for each in sample if each[0] in "0+" or is_whole(read_address(each).number)]
    are_phones = 2 * sum(mask_numbers(each) != each for each in phones) > len(sample)
    return [str(position) for position in range(1, len(ids) + 1)] if are_phones else ids


def delete_table(user: User | None, table: Table) -> None:
    """Its experiments and predictions go with it."""
    Table.objects.filter(pk=table.pk).update(size=0)
    delete_gradually(table.predictions.all(), 1)
    delete_gradually(table.experiments.all(), 1)
    delete_gradually(table.rows.all())
    audit(user, "lab table deleted", f"#{table.pk}")
    table.delete()


def text_hash(text: str) -> str:
    return keyed_hash("lab text", text.strip())


def _storable(text: str, length: int) -> str:
    return text[:length].replace("\0", " ")
