"""Adding a gateway, changing it, and finding the one that a request comes from."""

import re
import secrets
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import phonenumbers
from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.adapters.base import Adapter
from ingest.adapters.registry import ADAPTERS, adapter_for
from ingest.crypto import encrypt, keyed_hash, same_secret
from ingest.models import Attachment, Gateway, OldSecret, Outgoing
from lexicons.errors import InputError

OLD_SECRET_LASTS = timedelta(hours=24)
REMEMBER_SECONDS = 1.0
SECRET = re.compile(r"[!-~]{1,200}")
URL_SECRET = re.compile(r"[\w~-][\w.~-]*", re.ASCII)

_remembered: dict[int | str, tuple[float, Gateway]] = {}


def add_gateway(
    name: str, kind: str = "json", secret: str = "", options: Mapping[str, str] | None = None, **fields: Any
) -> Gateway:
    if kind not in ADAPTERS:
        raise InputError(_("The kind must be one of: %s.") % ", ".join(ADAPTERS))
    gateway, implied = Gateway(kind=kind), {} if secret.strip() else ADAPTERS[kind].without_secret
    with transaction.atomic():
        _set_secret(gateway, secret)
        return _save(gateway, {**implied, **(options or {})}, {"name": name, **fields})


def change_gateway(gateway: Gateway, options: Mapping[str, str] | None = None, **fields: Any) -> Gateway:
    """Options that are not named stay as they are, and an empty one is removed."""
    with transaction.atomic():
        gateway, now = lock(gateway.pk), timezone.now()
        # The change may have fixed what stopped the sending.
        gateway.outgoing.filter(state=Outgoing.State.QUEUED, next_attempt_at__gt=now).update(
            next_attempt_at=now
        )
        unfetched = [Attachment.State.WAITING, Attachment.State.FAILED]
        Attachment.objects.filter(message__gateway=gateway, state__in=unfetched).update(
            state=Attachment.State.WAITING, attempts=0, next_attempt_at=None
        )
        if not (gateway.enabled and adapter_for(gateway).pulls):
            gateway.pull_state = {}  # What it got while we were not listening is history.
        return _save(gateway, options or {}, {"paused_until": now, **fields})


def rotate_secret(gateway: Gateway, secret: str = "", *, keep_old: bool = True) -> Gateway:
    with transaction.atomic():
        gateway = lock(gateway.pk)
        if secret.strip() == gateway.secret:
            if keep_old:
                return gateway
            raise InputError(_("That is the secret that it has now."))
        replaced = OldSecret(gateway.secret_encrypted, (timezone.now() + OLD_SECRET_LASTS).timestamp())
        gateway.old_secrets = [*gateway.lasting_secrets, replaced] if keep_old else []
        _set_secret(gateway, secret)
        return _save(gateway, {}, {})


def lock(gateway_id: int) -> Gateway:
    """Locks the gateway's row until the transaction ends, and returns it. Messages can still arrive."""
    return Gateway.objects.select_for_update(no_key=True).get(pk=gateway_id)


def hook_url(gateway: Gateway) -> str:
    url, adapter = f"{settings.PUBLIC_URL}/hooks/{gateway.pk}/", adapter_for(gateway)
    return url if adapter.must_sign() else f"{url}{secret_in_url(adapter, gateway.secret)}/"


def secret_in_url(adapter: Adapter, secret: str) -> str:
    """A secret that the gateway signs with must never end up in an address."""
    return keyed_hash("address", secret) if adapter.signs else secret


def url_to_paste(gateway: Gateway) -> str:
    if gateway.kind == "json":
        return f"{settings.PUBLIC_URL}/api/v1/messages/"
    return hook_url(gateway) + ADAPTERS[gateway.kind].url_suffix


def gateway_with_id(gateway_id: int) -> Gateway | None:
    return _recall(gateway_id) or _remember(gateway_id, Gateway.objects.filter(pk=gateway_id).first())


def gateway_with_secret(secret: str) -> Gateway | None:
    hashed = keyed_hash(secret)
    if gateway := _recall(hashed):
        return gateway
    current = Gateway.objects.filter(secret_hash=hashed, kind="json").first()
    return _remember(hashed, current or next(iter(_accepting(secret)), None))


def _accepting(secret: str) -> list[Gateway]:
    """Only our JSON endpoint finds a gateway by its secret. Two Twilio numbers may share an auth token."""
    return [
        gateway
        for gateway in Gateway.objects.filter(kind="json")
        if any(same_secret(secret, each) for each in gateway.valid_secrets)
    ]


def _recall(key: int | str) -> Gateway | None:
    """Looking a gateway up for every post would cost as much as storing the message."""
    until, gateway = _remembered.get(key, (0.0, None))
    return gateway if until > time.monotonic() else None


def _remember(key: int | str, gateway: Gateway | None) -> Gateway | None:
    if gateway:
        _remembered[key] = time.monotonic() + REMEMBER_SECONDS, gateway
    return gateway


@receiver([post_save, post_delete], sender=Gateway)
def _forget(**signal: Any) -> None:
    _remembered.clear()


def _set_secret(gateway: Gateway, secret: str) -> None:
    secret = secret.strip() or secrets.token_hex(20)
    if not SECRET.fullmatch(secret):
        raise InputError(_("A secret is up to 200 ASCII characters, without spaces."))
    gateway.secret_encrypted = encrypt(secret)
    gateway.secret_hash = keyed_hash(secret if gateway.kind == "json" else secrets.token_hex())
    if gateway.kind == "json" and any(other.pk != gateway.pk for other in _accepting(secret)):
        raise InputError(_("Another gateway has this secret."))


def _save(gateway: Gateway, options: Mapping[str, str], fields: Mapping[str, Any]) -> Gateway:
    for name, value in fields.items():
        setattr(gateway, name, value)
    gateway.name, gateway.country = gateway.name.strip(), gateway.country.strip().upper()
    others = Gateway.objects.exclude(pk=gateway.pk)
    if not (0 < len(gateway.name) <= 100 and gateway.name.isprintable()):
        raise InputError(_("A gateway needs a name of up to 100 characters."))
    if others.filter(name__iexact=gateway.name).exists():
        raise InputError(_("There is already a gateway called %s.") % gateway.name)
    if gateway.country and gateway.country not in phonenumbers.SUPPORTED_REGIONS:
        raise InputError(_("The country must be a two-letter code, such as UG."))
    was_signed = adapter_for(gateway).signs
    merged = gateway.options | _checked(gateway.kind, options)
    gateway.options = {name: value for name, value in merged.items() if value}
    if gateway.pk and was_signed and not adapter_for(gateway).signs:
        _set_secret(gateway, "")  # A signing secret must never end up in an address.
        gateway.old_secrets = []
    if not adapter_for(gateway).signs and not URL_SECRET.fullmatch(gateway.secret):
        raise InputError(_("This secret goes into a URL, so use only letters, digits and - . _ ~"))
    if gateway.is_default:
        others.update(is_default=False)
    gateway.save()
    return gateway


def _checked(kind: str, options: Mapping[str, str]) -> dict[str, str]:
    known = {option.name: option for option in ADAPTERS[kind].asks_for}
    checked = {name: value.strip() for name, value in options.items()}
    for name, value in checked.items():
        if name not in known:
            raise InputError(_("The options of this kind of gateway are: %s.") % ", ".join(known))
        if len(value) > 500 or not value.isprintable():
            raise InputError(_("%s must be one line of up to 500 characters.") % name)
        if value and known[name].choices and value not in known[name].choices:
            raise InputError(
                _("%(name)s must be one of: %(choices)s.")
                % {"name": name, "choices": ", ".join(known[name].choices)}
            )
        if value and name.endswith("_url") and not _is_web_address(value):
            raise InputError(_("%s must be an http:// or https:// address, without a password.") % name)
    return checked


def _is_web_address(value: str) -> bool:
    try:
        url = urlsplit(value)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0 and not url.password
    except ValueError:
        return False
