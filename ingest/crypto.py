"""Encryption and keyed hashes, with keys derived from the deployment's secret key."""

import base64
import hashlib
import hmac
import os
from functools import cache

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings

NONCE_BYTES = 12


def encrypt(text: str) -> str:
    nonce = os.urandom(NONCE_BYTES)
    return base64.b64encode(nonce + _cipher(settings.SECRET_KEY).encrypt(nonce, text.encode(), None)).decode()


def decrypt(token: str) -> str:
    sealed = base64.b64decode(token)
    return _cipher(settings.SECRET_KEY).decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None).decode()


def keyed_hash(*parts: str) -> str:
    """32 hex digits that cannot be matched to a guess without the key."""
    joined = ""
    for part in parts:
        joined += f"{len(part)}:{part}"
    hasher = _hasher(settings.SECRET_KEY).copy()
    hasher.update(joined.encode("utf-8", "surrogatepass"))
    return hasher.hexdigest()


def same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


@cache
def _key(secret_key: str, purpose: str) -> bytes:
    return hmac.digest(secret_key.encode(), f"ingest {purpose}".encode(), "sha256")


@cache
def _hasher(secret_key: str) -> hashlib.blake2b:
    return hashlib.blake2b(key=_key(secret_key, "hash"), digest_size=16)


@cache
def _cipher(secret_key: str) -> AESGCM:
    return AESGCM(_key(secret_key, "encryption"))
