"""Figures for operators. None is split by category, so none tells of restricted messages."""

from collections.abc import Iterator

from django.db.models import Count
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from ingest.models import Outgoing
from triage.categories.backlog import new_messages, oldest_live_message, stale_categories
from triage.categories.models import Entry, Ledger


class TriageCollector:
    """Read from the database at each scrape, so every web process gives the same answer."""

    def collect(self) -> Iterator[Metric]:
        waiting, ledger, oldest = new_messages().count(), Ledger.load(), oldest_live_message()
        yield CounterMetricFamily("triage_messages", "Messages stored.", ledger.entries + waiting)
        gauges = [
            ("backlog_messages", "Messages stored but not yet scored.", waiting),
            (
                "oldest_unscored_seconds",
                "How long the oldest unscored message from a gateway has waited.",
                (timezone.now() - oldest).total_seconds() if oldest else 0,
            ),
            ("stale_categories", "Categories waiting for a refit.", stale_categories(ledger).count()),
            (
                "unreadable_messages",
                "Messages that could not be scored.",
                Entry.objects.filter(unreadable=True).count(),
            ),
        ]
        for name, meaning, value in gauges:
            yield GaugeMetricFamily(f"triage_{name}", meaning, value)
        outbox = GaugeMetricFamily("triage_outbox_texts", "Outgoing texts by state.", labels=["state"])
        counts = dict(Outgoing.objects.values_list("state").annotate(Count("pk")))
        for state in Outgoing.State.values:
            outbox.add_metric([state], counts.get(state, 0))
        yield outbox
