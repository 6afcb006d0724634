"""Verdicts and the other one-key decisions, and undoing them."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import nullcontext
from datetime import datetime
from typing import Any

from django.db import models
from django.db.models import Q
from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.restrictions import release, restrict, restrict_follow_ups
from triage.categories.access.visibility import clearances, visible_ids
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Answer, Category, Cause, Entry, State, Verdict
from triage.categories.screen.holds import current_rules, find_holds, hold, stored_entries
from triage.categories.signals import urgency_marked
from triage.categories.verdicts import set_verdicts
from triage.core.errors import ConflictError
from triage.desk.inbox.cases import create_cases, ending_cases
from triage.desk.inbox.models import Claim, Decision, Event, Outcome
from triage.desk.inbox.timeline import record

Step = dict[str, Any]


class Action(models.TextChoices):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"
    MOVE = "move"  # yes in the target, and no in the category if one is given
    DISMISS = "dismiss"
    SPAM = "spam"
    REOPEN = "reopen"
    URGENT = "urgent"
    NOT_URGENT = "not_urgent"


ENTRY_CHANGES: dict[str, dict[str, Any]] = {
    Action.DISMISS: {"state": State.DISMISSED},
    Action.SPAM: {"state": State.SPAM},
    Action.REOPEN: {"state": State.OPEN},
    Action.URGENT: {"urgent": True, "urgent_marked": True},
    Action.NOT_URGENT: {"urgent": False, "urgent_marked": False},
}


def require_visible(user: User, message_ids: Collection[int]) -> None:
    if visible_ids(user, list(message_ids)) != set(message_ids):
        raise Http404(_("This message does not exist, or you may no longer see it."))


def decide(
    user: User,
    key: str,
    action: str,
    message_ids: Collection[int],
    category: Category | None = None,
    target: Category | None = None,
    *,
    overwrite: bool = False,
) -> Decision:
    """All or nothing. Without `overwrite`, a colleague's verdict or a referral in the way is a conflict."""
    message_ids = sorted(set(message_ids))
    with changing():
        if earlier := Decision.objects.filter(user=user, key=key).first():
            return earlier
        require_visible(user, message_ids)
        sets_aside = action in (Action.DISMISS, Action.SPAM)
        leaves = action in (Action.NO, Action.UNSURE) or (action == Action.MOVE and category != target)
        with (
            ending_cases(user, message_ids, None if sets_aside else category, confirmed=overwrite)
            if sets_aside or (leaves and category)
            else nullcontext()
        ):
            if action in ENTRY_CHANGES:
                steps = _change_entries(user, action, message_ids, overwrite)
            elif action == Action.MOVE and target:
                steps = _move(user, message_ids, category, target, overwrite)
            elif action != Action.MOVE and category:
                steps = _give_verdict(user, category, message_ids, action, overwrite)
            else:
                raise InputError(_("A verdict needs a category, and a move needs a target."))
        Claim.objects.filter(user=user, message__in=message_ids).delete()
        return Decision.objects.create(user=user, key=key, steps=steps)


def _move(
    user: User, message_ids: list[int], source: Category | None, target: Category, overwrite: bool
) -> list[Step]:
    steps = []
    if source and source != target:
        steps += _give_verdict(user, source, message_ids, Answer.NO, overwrite)
    if target.restricted and target not in clearances(user):
        # No verdict: it must wait in the queue of those who are cleared, and only they can undo this.
        restrict(target, message_ids, Cause.PERSON)
        touch(message_ids, state=State.OPEN)
        # A yes stays, with its case and its referrals.
        turned_down = target.verdicts.filter(message__in=message_ids).exclude(answer=Answer.YES)
        if to_read_again := list(turned_down.values_list("message", flat=True)):
            set_verdicts(user, target, to_read_again, None)
        record(user, message_ids, Event.Kind.RESTRICT, target)
        return [*steps, {"final": True}]
    return steps + _give_verdict(user, target, message_ids, Answer.YES, overwrite)


def _give_verdict(
    user: User, category: Category, message_ids: list[int], answer: str, overwrite: bool
) -> list[Step]:
    verdicts = category.verdicts.filter(message__in=message_ids).select_related("user")
    before = {verdict.message_id: verdict for verdict in verdicts}
    holds = (
        category.restrictions.filter(message__in=message_ids, released=False) if category.restricted else []
    )
    causes = {hold.message_id: hold.cause for hold in holds}
    # A keyword may hold what a file has labelled. The same answer then counts, since it settles the hold.
    unsettled = {
        pk
        for pk, cause in causes.items()
        if answer == Answer.NO or (answer == Answer.YES and cause != Cause.PERSON)
    }
    changed = [pk for pk in message_ids if pk not in before or before[pk].answer != answer or pk in unsettled]
    for verdict in (before[pk] for pk in changed if pk in before):
        if verdict.user != user and verdict.answer not in (Answer.UNSURE, answer) and not overwrite:
            who = verdict.user or _("An imported file")
            raise ConflictError(
                _("%(who)s already answered “%(answer)s” in %(category)s.")
                % {"who": who, "answer": verdict.get_answer_display(), "category": category.name}
            )
    cases = (
        {case.message_id: case for case in category.cases.filter(message__in=list(before))} if before else {}
    )
    _apply_verdict(user, category, changed, answer)
    record(user, changed, answer, category)
    if category.restricted and answer == Answer.NO:
        for pk in causes:
            audit(user, "restricted message released", category.name, pk)
    return [
        {
            "message": pk,
            "category": category.pk,
            "answer": answer,
            "was": before[pk].answer if pk in before else None,
            "was_by": before[pk].user_id if pk in before else None,
            "was_held": causes.get(pk),
            "was_case": [cases[pk].outcome, cases[pk].due_at and str(cases[pk].due_at)]
            if pk in cases
            else None,
        }
        for pk in changed
    ]


def _apply_verdict(user: User | None, category: Category, message_ids: list[int], answer: str | None) -> None:
    if not message_ids:
        return
    set_verdicts(user, category, message_ids, answer)
    if answer == Answer.YES:
        create_cases(category, message_ids)
    else:
        category.cases.filter(message__in=message_ids).delete()


def _change_entries(user: User, action: str, message_ids: list[int], overwrite: bool) -> list[Step]:
    fields = ENTRY_CHANGES[action]
    if action in (Action.DISMISS, Action.SPAM) and not overwrite:
        accepted = Verdict.objects.filter(
            message__in=message_ids, answer=Answer.YES, category__restricted=False
        )
        if verdict := accepted.exclude(user=user).select_related("user", "category").first():
            who = verdict.user or _("An imported file")
            raise ConflictError(
                _("%(who)s has accepted this into %(category)s.") % {"who": who, "category": verdict.category}
            )
    before = list(Entry.objects.filter(pk__in=message_ids).values("pk", *fields))
    touch(message_ids, **fields)
    record(user, message_ids, action)
    if "urgent" in fields:
        urgency_marked.send(Entry, user=user, message_ids=message_ids)
    return [{"message": was.pop("pk"), "fields": fields, "was": was} for was in before]


def undo(user: User, key: str, *, overwrite: bool = False) -> None:
    """Puts back what a decision replaced, unless someone has built on it since. No referral is sent again."""
    with changing():
        # An undo may arrive before a delayed decision. This row then stops that decision.
        decision, _created = Decision.objects.get_or_create(user=user, key=key)
        if decision.undone:
            return
        if any(step.get("final") for step in decision.steps):
            raise InputError(_("Only cleared staff can take a message out of a restricted category."))
        require_visible(user, [step["message"] for step in decision.steps])
        by_category: dict[int | None, list[Step]] = defaultdict(list)
        for step in decision.steps:
            by_category[step.get("category")].append(step)
        _undo_entry_changes(user, by_category.pop(None, []))
        for category in Category.objects.filter(pk__in=[pk for pk in by_category if pk]):
            _undo_verdicts(user, category, by_category[category.pk], overwrite)
            if category.restricted:
                _hold_by_rules_again(by_category[category.pk], decided_at=decision.at)
        decision.undone, decision.at = True, timezone.now()
        decision.save()


def _undo_entry_changes(user: User, steps: list[Step]) -> None:
    alike = defaultdict(list)
    for step in steps:
        alike[tuple(step["was"].items())].append(step["message"])
    for was, ids in alike.items():
        if Entry.objects.filter(pk__in=ids, **steps[0]["fields"]).count() < len(ids):
            raise ConflictError(_("This message has been changed since."))
        touch(ids, **dict(was))
    record(user, [step["message"] for step in steps], Event.Kind.UNDO)
    if marked := [step["message"] for step in steps if "urgent" in step["fields"]]:
        urgency_marked.send(Entry, user=user, message_ids=marked)


def _undo_verdicts(user: User, category: Category, steps: list[Step], overwrite: bool) -> None:
    message_ids = [step["message"] for step in steps]
    still_ours = category.verdicts.filter(message__in=message_ids, user=user, answer=steps[0]["answer"])
    # A referral made here is withdrawn, after a warning. Any other outcome is work that must not be lost.
    with_partner = Q(outcome=Outcome.REFERRED, message__referrals__category=category)
    cases = category.cases.filter(message__in=message_ids)
    worked_on = cases.exclude(outcome=Outcome.OPEN).exclude(pk__in=cases.filter(with_partner))
    if still_ours.count() < len(steps) or worked_on.exists():
        raise ConflictError(_("This message has been changed since."))
    if category.restricted and category not in clearances(user):
        raise InputError(_("Only cleared staff can take a message out of a restricted category."))
    with ending_cases(user, message_ids, category, confirmed=overwrite):
        _apply_verdict(user, category, message_ids, None)
    # Messages that were in the same state go back together, since a page of them may be undone at once.
    alike = defaultdict(list)
    for step in steps:
        before = (step["was"], step["was_by"], tuple(step["was_case"] or ()), step["was_held"])
        alike[before].append(step["message"])
    for (was, was_by, case, cause), ids in alike.items():
        holds = category.restrictions.filter(message__in=ids)
        if was:
            _apply_verdict(User.objects.filter(pk=was_by).first(), category, ids, was)
        if case:
            category.cases.filter(message__in=ids).update(outcome=case[0], due_at=case[1])
        if cause:
            restrict(category, ids, Cause.PERSON, closed=bool(case) and case[0] == Outcome.RESOLVED)
            holds.update(cause=cause)
        elif category.restricted and steps[0]["answer"] == Answer.YES:
            release(category, ids)
            if was != Answer.NO:
                holds.delete()
    record(user, message_ids, Event.Kind.UNDO, category)


def _hold_by_rules_again(steps: list[Step], decided_at: datetime) -> None:
    """The rules passed over these messages while the verdict stood, and may have a reason to hold them."""
    entries = stored_entries([step["message"] for step in steps if step["was"] != Answer.NO])
    # The screen may have learnt from this very verdict, so it is asked only if there is new text to read.
    translated = Event.objects.filter(
        message__in=[entry.pk for entry in entries], kind=Event.Kind.TRANSLATE, at__gte=decided_at
    )
    hold(find_holds(current_rules(with_screen=translated.exists()), entries))
    restrict_follow_ups([entry.message for entry in entries])
