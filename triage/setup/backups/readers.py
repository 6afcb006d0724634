"""Reads the rows of a snapshot one at a time, with no database server."""

import codecs
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from triage.core.keys import SAMPLE_SIZE

NAME = rb'(?:\S+\.)?"?(\w+)"?'
COPY = re.compile(rb"COPY " + NAME + rb" \((.*)\) FROM stdin;")
IDENTITY = re.compile(rb"ALTER TABLE " + NAME + rb" ALTER COLUMN \S+ ADD GENERATED")
SEQUENCE = re.compile(rb" +SEQUENCE NAME (\S+)")
SEQUENCE_VALUE = re.compile(rb"SELECT pg_catalog.setval\('(.+)', (\d+), true\);")
END_OF_ROWS, NULL = b"\\.\n", b"\\N"


class Snapshot:
    path: Path
    columns: dict[str, list[str]]  # by table
    last_ids: dict[str, int]  # the highest id that each table has given out, even if its row is gone

    def rows(self, table: str) -> Iterator[tuple[Any, ...]]:
        raise NotImplementedError

    def sample(self, table: str, column: str) -> list[str]:
        if column not in self.columns.get(table, []):
            return []
        at = self.columns[table].index(column)
        return list(islice(filter(None, (row[at] for row in self.rows(table))), SAMPLE_SIZE))


class SqliteFile(Snapshot):
    def __init__(self, path: Path) -> None:
        self.path, self.columns = path, {}
        for table, column in self._query(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c "
            "WHERE t.type = 'table' ORDER BY t.name, c.cid"
        ):
            self.columns.setdefault(table, []).append(column)
        self.last_ids = dict(self._query("SELECT name, seq FROM sqlite_sequence"))

    def rows(self, table: str) -> Iterator[tuple[Any, ...]]:
        return self._query(f'SELECT * FROM "{table}"')

    def _query(self, sql: str) -> Iterator[Any]:
        with closing(sqlite3.connect(self.path)) as database:
            yield from database.execute(sql)


class PostgresqlDump(Snapshot):
    """The plain output of pg_dump, whose rows are in the text format of COPY."""

    def __init__(self, path: Path) -> None:
        self.path, self.columns, self.last_ids = path, {}, {}
        self.starts: dict[str, int] = {}
        table, owners = "", {}
        with path.open("rb") as file:
            for line in file:
                if found := COPY.match(line):
                    name = found[1].decode()
                    self.columns[name] = [column.strip('"') for column in found[2].decode().split(", ")]
                    self.starts[name] = file.tell()
                    # A message's text must never be read as a statement.
                    if END_OF_ROWS not in file:
                        raise EOFError
                elif found := IDENTITY.match(line):
                    table = found[1].decode()
                elif found := SEQUENCE.match(line):
                    owners[found[1]] = table
                elif (found := SEQUENCE_VALUE.match(line)) and found[1] in owners:
                    self.last_ids[owners[found[1]]] = int(found[2])

    def rows(self, table: str) -> Iterator[tuple[str | None, ...]]:
        with self.path.open("rb") as file:
            file.seek(self.starts[table])
            for line in iter(file.readline, END_OF_ROWS):
                cells = line[:-1].split(b"\t")
                yield tuple(None if cell == NULL else unescape(cell).decode() for cell in cells)


def unescape(cell: bytes) -> bytes:
    """PostgreSQL writes the backslash escapes that Python has too."""
    return codecs.decode(cell, "unicode_escape").encode("latin-1") if b"\\" in cell else cell
