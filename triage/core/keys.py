"""Checks the secret key against a value in the database that only the right key decrypts.

The check comes before migrations, which may use the key, so it reads tables without their models.
"""

import json
from collections.abc import Callable

from cryptography.exceptions import InvalidTag
from django.conf import settings
from django.db import connection

from ingest.crypto import decrypt, encrypt
from lexicons.errors import InputError
from triage import environment
from triage.core.schema_changes import holds_data
from triage.core.workspaces import new_private_file

CHECK_TABLE, CHECK_COLUMN = "accounts_keycheck", "encrypted"
# Release 0.1.0 stored no check, so a key is tried on what that release encrypted.
ENCRYPTED_COLUMNS = [
    ("ingest_gateway", "secret_encrypted"),
    ("ingest_sender", "number_encrypted"),
    ("mfa_authenticator", "data"),
    ("alerts_webhook", "secret_encrypted"),
    ("discussions_block", "lines"),
    ("files_import", "sealed_preview"),
    ("files_import", "sealed_rejections"),
]
SAMPLE_SIZE = 200

# Given a table and a column, this returns up to SAMPLE_SIZE values that are not empty, oldest first.
Sampler = Callable[[str, str], list[str]]


def check_key() -> None:
    """Raises unless this process has the database's key. It changes nothing that is stored."""
    key = environment.secret_key()  # Another process may have made it since the settings were read.
    source = "TRIAGE_SECRET_KEY" if environment.given_key() else environment.KEY_FILE
    advice = "Copy it from another of this installation's servers, or from the secret_key in a backup."
    if key:
        settings.SECRET_KEY = key
        if not key_fits(_sample):
            raise InputError(f"{source} is not the key that this database was encrypted with. {advice}")
    elif holds_data():
        raise InputError(f"This database needs its secret key, but {source} is missing or empty. {advice}")


def key_fits(sample: Sampler) -> bool:
    """Release 0.1.0 would run with a wrong key, so the majority decides, and in a tie the oldest value."""
    values = sample(CHECK_TABLE, CHECK_COLUMN) or [
        value for table, column in ENCRYPTED_COLUMNS for value in sample(table, column)
    ]
    opened = [_opens(value) for value in values]
    return not opened or 2 * sum(opened) + opened[0] > len(opened)


def is_key_recorded() -> bool:
    return bool(_sample(CHECK_TABLE, CHECK_COLUMN))


def record_key() -> None:
    if not is_key_recorded():
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {CHECK_TABLE} ({CHECK_COLUMN}) VALUES (%s)", [encrypt("key check")])


def save_key() -> None:
    """Keeps the key of this process for all later ones."""
    if environment.secret_key() != settings.SECRET_KEY:
        with new_private_file(environment.KEY_FILE) as file:
            file.write(settings.SECRET_KEY.encode())


def _sample(table: str, column: str) -> list[str]:
    if table not in connection.introspection.table_names():
        return []
    with connection.cursor() as cursor:
        # A later migration may have moved the column.
        cursor.execute(f"SELECT * FROM {table} LIMIT 0")
        if column not in [each[0] for each in cursor.description]:
            return []
        text = f"CAST({column} AS text)"
        cursor.execute(f"SELECT {text} FROM {table} WHERE {text} <> '' ORDER BY id LIMIT {SAMPLE_SIZE}")
        return [value for (value,) in cursor.fetchall()]


def _opens(value: str) -> bool:
    try:
        if value.startswith("{"):  # allauth keeps a second factor's secret inside JSON.
            fields = json.loads(value)
            value = fields.get("secret") or fields.get("seed", "")
        decrypt(value)
    except (InvalidTag, ValueError):
        return False
    return True
