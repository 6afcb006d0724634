"""Figures for operators. None is split by category or by person."""

from collections.abc import Iterator, Mapping

from django.db.models import Count, Exists, QuerySet
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from ingest.models import Outgoing
from triage.categories.access.visibility import holds_on
from triage.categories.backlog import new_messages, oldest_live_message, stale_categories
from triage.categories.models import Category, Entry, Ledger
from triage.core import storage
from triage.core.failures import failures
from triage.core.heartbeats import silences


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
            ("can_store", "1 if this server can store a message, and 0 if not.", storage.can_store()),
            ("disk_free_bytes", "Free space in this server's data folder.", storage.free_bytes()),
        ]
        for name, meaning, value in gauges:
            yield GaugeMetricFamily(f"triage_{name}", meaning, value)
        texts = dict.fromkeys(Outgoing.State.values, 0)
        texts |= _texts_to_count().values_list("state").annotate(Count("pk"))
        yield _gauge_by("state", "outbox_texts", "Outgoing texts by state.", texts)
        failing = dict(failures().values_list("job").annotate(Count("pk")))
        yield _gauge_by(
            "job", "failing_work", "Jobs, or items of their work, whose last try failed.", failing
        )
        seconds = {queue: silence.total_seconds() for queue, silence in silences().items()}
        yield _gauge_by("lane", "worker_silent_seconds", "Time since a worker's last heartbeat.", seconds)


def _texts_to_count() -> QuerySet[Outgoing]:
    """Those that a supervisor with no clearance sees in the outbox. Others can reveal a restricted case."""
    if not Category.objects.filter(restricted=True).exists():
        return Outgoing.objects.all()
    holds = holds_on("in_reply_to")
    return Outgoing.objects.filter(~Exists(holds), purpose=Outgoing.Purpose.REPLY)


def _gauge_by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"triage_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
