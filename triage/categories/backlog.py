"""The work that the database says is still to do."""

from datetime import datetime, timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from ingest.models import Message
from triage.categories.models import Category, Ledger, Rereading
from triage.categories.reading.languages import languages_have_changed
from triage.categories.reading.message_language import sweep_is_due
from triage.categories.reading.rereading import usage_is_due
from triage.categories.screen.sweeps import pending_sweeps
from triage.core.failures import failures
from triage.core.models import Failure

BATCH_SIZE = 500
# New messages bring new words, so a category is refitted after this much growth even without a verdict.
GROWTH_SHARE = 0.1
GROWTH_MESSAGES = 5000
BEHIND = timedelta(minutes=1)
REFIT_JOB = "categories.refit"


def new_messages() -> QuerySet[Message]:
    return Message.objects.filter(stage="new")


def oldest_live_message() -> datetime | None:
    """Imported rows carry old dates, so they say nothing of how far behind the worker is."""
    live = new_messages().filter(source="gateway").order_by("pk")
    return live.values_list("received_at", flat=True).first()


def overdue_since() -> datetime | None:
    """When the oldest live message came, if it should have been ranked by now."""
    oldest = oldest_live_message()
    return oldest if oldest and timezone.now() - oldest >= BEHIND else None


def stale_categories(ledger: Ledger, *, with_growth: bool = True) -> QuerySet[Category]:
    stale = Q(changes__gt=F("fitted_changes"))
    if with_growth:
        # An open category that is archived is refitted only after a change, such as an erasure.
        stale |= (Q(archived=False) | Q(restricted=True)) & _is_outgrown(ledger)
    return Category.objects.filter(stale)


def may_be_fitting(ledger: Ledger) -> QuerySet[Category]:
    """A category stays stale until its fit is stored, unless it is archived meanwhile."""
    return stale_categories(ledger) | Category.objects.filter(_is_outgrown(ledger))


def _is_outgrown(ledger: Ledger) -> Q:
    return Q(fitted_entries__lt=max(ledger.entries / (1 + GROWTH_SHARE), ledger.entries - GROWTH_MESSAGES))


def awaited_categories() -> QuerySet[Category]:
    """Those whose keywords have changed. An expert is waiting to see the result, so they go first."""
    return Category.objects.filter(edited_changes__gt=F("fitted_changes"))


def failed_refits() -> QuerySet[Failure]:
    """Each one's `item` is a category's id."""
    return failures().filter(job=REFIT_JOB)


def pending_count() -> int:
    """Counted in the order that work flows, so that it is never 0 between two stages."""
    count = new_messages().count()
    ledger = Ledger.load()
    count += languages_have_changed(ledger) + sweep_is_due(ledger)
    count += usage_is_due(ledger) + pending_sweeps().count()
    return count + Rereading.objects.count() + stale_categories(ledger).count()
