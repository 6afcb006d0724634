"""Screens stored messages again, in the slow queue, once the screen knows something that it did not."""

from collections.abc import Mapping

from django.db.models import Max, QuerySet

from ingest.models import Message
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category, Cause, Entry, ScreenSweep
from triage.categories.reading.spelling import spelling_changed
from triage.categories.screen.holds import current_rules, find_holds, hold, stored_entries
from triage.categories.screen.screening import refit_screen, store_first_screen
from triage.core.wakeups import wake

STEP = 500


def sweep_later(category: Category | None = None, *, first_id: int = 0, last_id: int | None = None) -> None:
    """For one category or all, and by default over every message that has come so far."""
    with changing():
        if last_id is None:
            spelling_changed()  # A batch that is being read by the old rules is read again.
            last_id = Message.objects.aggregate(last=Max("pk"))["last"]
        if last_id:
            ScreenSweep.objects.create(category=category, first_id=first_id, last_id=last_id)
            wake("categories.sweep_screen")


def start_screening(categories: Mapping[str, Category | None]) -> None:
    """Gives each kind of report to its restricted category, unless some category has that kind already."""
    if any(each and each.restricted for each in categories.values()):
        store_first_screen()
    with changing():
        taken = {kind for kinds in Category.objects.values_list("screen_kinds", flat=True) for kind in kinds}
        new = {
            kind: each for kind, each in categories.items() if each and each.restricted and kind not in taken
        }
        for kind, category in new.items():
            category.screen_kinds = [*category.screen_kinds, kind]
            category.save(update_fields=["screen_kinds"])
        if new:
            sweep_later()


def pending_sweeps() -> QuerySet[ScreenSweep]:
    return ScreenSweep.objects.filter(is_offer=False)


def entries_left(sweep: ScreenSweep) -> QuerySet[Entry]:
    return Entry.objects.filter(pk__gte=sweep.first_id, pk__lte=sweep.last_id)


def sweep_step() -> int:
    """Newest first, since those are the ones that staff are about to read."""
    sweep = pending_sweeps().order_by("-pk").first()
    if sweep is None:
        return 0
    if not sweep.has_begun:
        refit_screen()
    message_ids = list(entries_left(sweep).order_by("-pk").values_list("pk", flat=True)[:STEP])
    # One category's sweep must hold what its preview showed, and a preview goes by the words alone.
    rules = current_rules(with_screen=True, with_encoder=sweep.category is None)
    suspects = [each for each in find_holds(rules, stored_entries(message_ids)) if each.cause == Cause.SCREEN]
    with changing():
        hold([each for each in suspects if sweep.category in (None, each.category)])
        row = ScreenSweep.objects.filter(pk=sweep.pk)
        if len(message_ids) == STEP:
            row.update(last_id=message_ids[-1] - 1, has_begun=True)
        else:
            row.delete()
    return 1
