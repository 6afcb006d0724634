"""What an admin is shown of a gateway. Credentials, and secrets that the gateway issued, are never in it."""

from typing import Any

from ingest.adapters.base import PULL
from ingest.adapters.registry import adapter_for
from ingest.gateways import url_to_paste
from ingest.models import Gateway
from ingest.pacing import spent_today
from ingest.refusals import refusals_of
from ingest.silence import last_message_at
from triage.accounts.models import User
from triage.categories.access.texts import sees_bulk_texts
from triage.setup.gateways.health import warnings_of

REFUSALS_SHOWN = 20


def details_of(user: User, gateway: Gateway) -> dict[str, Any]:
    adapter, url = adapter_for(gateway), url_to_paste(gateway)
    options = [
        {**option._asdict(), "is_set": bool(value), "value": None if option.secret else value}
        for option in adapter.asks_for
        for value in [adapter.options[option.name]]
    ]
    return {
        "gateway": gateway,
        "kind_label": adapter.label,
        "url": url,
        "secret": None if adapter.signs else gateway.secret,
        "signing_secret": adapter.signing_secret if adapter.signs else "",
        "old_secrets_until": [old.ends_at for old in gateway.lasting_secrets],
        "catches_up": adapter.pulls and bool(adapter.lines()) if PULL in adapter.asks_for else None,
        "instructions": [{"step": step, "paste": paste} for step, paste in adapter.instructions(url)],
        "options": options,
        "can_send": adapter.can_send,
        "spent_today": spent_today(gateway, on_alerts=False) if sees_bulk_texts(user) else None,
        "last_message_at": last_message_at(gateway),
        "warnings": warnings_of(gateway),
        "refusals": refusals_of(gateway, REFUSALS_SHOWN),
    }
