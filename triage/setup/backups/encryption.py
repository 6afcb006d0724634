"""Backups that are encrypted with a passphrase, in the age format (https://age-encryption.org).

pyrage streams only to a key; with a passphrase it holds the whole file in memory. So a large backup is
encrypted to a new key, and goes into a ZIP file beside that key, which the passphrase encrypts. The
`age` program opens both kinds.
"""

import zipfile
from pathlib import Path
from typing import IO

import pyrage

from lexicons.errors import InputError

LARGEST_IN_MEMORY = 64 * 2**20
AGE_OVERHEAD = 2**20
AGE_HEADER = b"age-encryption.org/"
KEY, CONTENTS = "key.age", "backup.zip.age"


def encrypt(plain: Path, target: IO[bytes], passphrase: str) -> None:
    if plain.stat().st_size <= LARGEST_IN_MEMORY:
        target.write(pyrage.passphrase.encrypt(plain.read_bytes(), passphrase))
        return
    key = pyrage.x25519.Identity.generate()
    with zipfile.ZipFile(target, "w") as archive, plain.open("rb") as source:
        archive.writestr(KEY, pyrage.passphrase.encrypt(f"{key}\n".encode(), passphrase))
        with archive.open(CONTENTS, "w", force_zip64=True) as contents:
            pyrage.encrypt_io(source, contents, [key.to_public()])


def decrypted(file: Path, plain: Path, passphrase: str) -> Path:
    """Returns `plain`, which it writes, or `file` if that is not encrypted."""
    with file.open("rb") as source:
        is_age = source.read(len(AGE_HEADER)) == AGE_HEADER
    if is_age:
        if file.stat().st_size > LARGEST_IN_MEMORY + AGE_OVERHEAD:
            raise InputError("This age file is over 64 MB. Use: age -d FILE | sms-triage restore -")
        plain.write_bytes(_open(file.read_bytes(), passphrase))
        return plain
    with zipfile.ZipFile(file) as archive:
        if KEY not in archive.namelist():
            return file
        key = pyrage.x25519.Identity.from_str(_open(archive.read(KEY), passphrase).decode().strip())
        with archive.open(CONTENTS) as contents, plain.open("wb") as target:
            try:
                pyrage.decrypt_io(contents, target, [key])
            except (pyrage.DecryptError, OSError):
                raise InputError("This backup is damaged, or there is no room to decrypt it.") from None
    return plain


def _open(encrypted: bytes, passphrase: str) -> bytes:
    if not passphrase:
        raise InputError("This backup is encrypted. Set TRIAGE_BACKUP_PASSPHRASE, or add --passphrase-file.")
    try:
        return pyrage.passphrase.decrypt(encrypted, passphrase)
    except pyrage.DecryptError:
        raise InputError("The passphrase is wrong, or the backup is damaged.") from None
