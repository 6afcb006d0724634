"""Removing a category, and saying first what goes with it."""

from collections.abc import Collection
from typing import Any

from django.apps import apps
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories import catalogue
from triage.categories.access.visibility import is_visible_to, known_categories
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category
from triage.desk.inbox.cases.grouping import live_needs, tidy
from triage.desk.inbox.models import Outcome
from triage.desk.referrals.sharing import LIVE

# What staff made, in each table that points at a category. A test fails when a new table is not named.
SET_UP = {
    "categories.Keyword": gettext_lazy("Keywords"),
    "replies.ReplyTemplate": gettext_lazy("Reply templates"),
    "inbox.AssignmentRule": gettext_lazy("Assignment rules"),
    "alerts.Shift": gettext_lazy("Shifts on the rota"),
    "alerts.Webhook": gettext_lazy("Webhooks"),
}
WORK = {
    "categories.ScreenExample": gettext_lazy("Examples"),
    "categories.Verdict": gettext_lazy("Verdicts"),
    "inbox.Need": gettext_lazy("Outcomes and due times"),
    "inbox.Event": gettext_lazy("Notes and lines of timelines"),
    "referrals.Referral": gettext_lazy("Referrals"),
    "quality.Tail": gettext_lazy("Samples of what is missed"),
    "lab.Experiment": gettext_lazy("Experiments in the lab"),
}


def contents(
    user: User, categories: Collection[Category], leave_out: Collection[str] = ()
) -> list[dict[str, Any]]:
    """Only what the user may see is counted. The work in a category hidden from them is just named."""
    is_known = set(categories) <= set(known_categories(user))
    found: list[dict[str, Any]] = []
    for table, name in (SET_UP | WORK).items():
        if table in leave_out:
            continue
        rows = apps.get_model(table).objects.filter(category__in=categories)
        if table in WORK and not is_known:
            found.append({"what": name, "count": None})
        elif count := (_visible(user, rows) if hasattr(rows.model, "message") else rows).count():
            found.append({"what": name, "count": count})
    return found


def work_to_do(user: User, categories: Collection[Category]) -> int:
    """How many of the user's visible messages are unfinished in these categories."""
    known = set(categories) & set(known_categories(user))
    unfinished = live_needs().filter(category__in=known).exclude(outcome=Outcome.RESOLVED)
    return _visible(user, unfinished).values("message").distinct().count()


def obstacle(category: Category, user: User | None = None) -> str:
    """With a user, only what they may see counts, since looking must not tell them of a hidden message."""
    if category.children.exists():
        return _("Other categories are under it. Move or remove those first.")
    obstacles = {
        _(
            "Only an empty restricted category can be removed. Cleared staff can release its messages."
        ): category.restrictions.filter(released=False),
        _("Partners have open referrals in this category. Withdraw those first."): category.referrals.filter(
            status__in=LIVE
        ),
    }
    return next(
        (why for why, rows in obstacles.items() if (_visible(user, rows) if user else rows).exists()), ""
    )


def _visible(user: User, rows: QuerySet) -> QuerySet:
    return rows.filter(is_visible_to(user, "message"))


def remove_category(user: User, category: Category) -> None:
    with changing():
        if reason := obstacle(category):
            raise InputError(reason)
        accepted = list(category.needs.values_list("message", flat=True))
        catalogue.remove_category(user, category)
        tidy(accepted)
