"""Stores whatever an adapter has read, from a gateway's request."""

from collections.abc import Sequence

from django.utils import timezone

from ingest.adapters.base import Adapter, Event, OptOut, Part, Report
from ingest.consent import set_opted_out
from ingest.fragments import store_part
from ingest.group_commit import store_together
from ingest.intake import Incoming, short
from ingest.receipts import record_report
from ingest.senders import sender_for


def record_events(adapter: Adapter, events: Sequence[Event]) -> None:
    gateway = adapter.gateway
    if messages := [event for event in events if isinstance(event, Incoming)]:
        store_together(gateway, messages)
    for event in events:
        match event:
            case Part():
                store_part(gateway, event)
            case Report():
                record_report(adapter, event)
            case OptOut():
                set_opted_out(sender_for(short(event.number), gateway.region).pk, True, timezone.now())
