"""What an admin is shown of a gateway. Credentials, and secrets that the gateway issued, are never in it."""

from typing import Any

from ingest.adapters.registry import adapter_for
from ingest.gateways import url_to_paste
from ingest.models import Gateway
from ingest.pacing import spent_today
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
        "old_secret_until": gateway.old_secret_until if len(gateway.valid_secrets) > 1 else None,
        "instructions": [{"step": step, "paste": paste} for step, paste in adapter.instructions(url)],
        "options": options,
        "can_send": adapter.can_send,
        "spent_today": spent_today(gateway, on_alerts=False) if sees_bulk_texts(user) else None,
        "last_message_at": last_message_at(gateway),
        "warnings": warnings_of(gateway),
        "refusals": gateway.refusals.all()[:REFUSALS_SHOWN],
    }
