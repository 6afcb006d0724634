"""Undo takes back one's own action, and nothing that a colleague has done since."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from triage.accounts.models import User
from triage.categories.access.restrictions import lift, release, restrict, restrict_follow_ups
from triage.categories.access.visibility import clearances, held_among
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Answer, Category, Cause, Entry, State, Verdict
from triage.categories.screen.holds import current_rules, find_holds, hold, stored_entries
from triage.categories.signals import urgency_marked
from triage.categories.verdicts import set_verdicts, undo_coding
from triage.core.errors import ConflictError
from triage.desk.inbox.actions import Step
from triage.desk.inbox.cases.grouping import tidy
from triage.desk.inbox.cases.snapshots import restore, still_standing
from triage.desk.inbox.conflicts import ON_CASE, Objections, Terms, clashing_events, require_visible
from triage.desk.inbox.decisions import Action, apply_verdict
from triage.desk.inbox.models import Decision, Event, Need, Outcome
from triage.desk.inbox.signals import needs_ending
from triage.desk.inbox.timeline import record

UNDO_LIFE = timedelta(days=7)
GRACE = timedelta(seconds=30)
MERGED = {"final": "merged"}  # A merge of categories adds this step to the decisions that it has overtaken.


def is_final(decision: Decision) -> bool:
    """A restriction by someone who is not cleared is theirs to take back only for a moment."""
    is_late = not timedelta() <= timezone.now() - decision.at <= GRACE
    return any(step.get("final") or (is_late and "hidden_in" in step) for step in decision.steps)


def undo(user: User, key: str, *, overwrite: bool = False) -> None:
    """No text and no referral is taken back or sent again by this."""
    with changing():
        # An undo may arrive before a delayed decision. This row then stops that decision.
        decision, _created = Decision.objects.get_or_create(user=user, key=key)
        if decision.undone:
            return
        if MERGED in decision.steps:
            raise ConflictError(_("Its category has since been merged, so this cannot be undone."))
        if is_final(decision):
            raise InputError(_("Only cleared staff can take a message out of a restricted category."))
        message_ids = decision.messages or [step["message"] for step in decision.steps]
        cases = still_standing(decision.cases)
        hidings = [step for step in reversed(decision.steps) if "hidden_in" in step]
        for _category, alike in groupby(hidings, itemgetter("hidden_in")):
            _unhide(decision, list(alike))
        require_visible(user, message_ids)
        if decision.action == Action.CODE:
            _undo_reading(decision)
        if decision.action in ON_CASE:
            _require_untouched(decision, len(cases) == len(decision.cases))
            record(user, message_ids, Event.Kind.UNDO)
        steps, shared = _hand_over(decision)
        _undo_steps(user, decision, steps, Objections(user, Terms(overwrite=overwrite)))
        restore([change for change in cases if not shared & {change[0], (change[2] or {}).get("case")}])
        tidy(message_ids)
        decision.undone, decision.at = True, timezone.now()
        decision.save()


def _changed_since() -> ConflictError:
    return ConflictError(_("This message has been changed since."))


def _require_untouched(decision: Decision, is_standing: bool) -> None:
    events = clashing_events(decision.user, decision.action, decision.messages).values()
    if not is_standing or any(event.at >= decision.at for event in events):
        raise _changed_since()


def _hand_over(decision: Decision) -> tuple[list[Step], set[int]]:
    """What a colleague has since done too stays, and becomes theirs to undo.

    Gives the steps that are left to take back, and the messages of the others.
    """
    steps = {_result(step): step for step in decision.steps if not {"hidden_in", "coded"} & step.keys()}
    later = Event.objects.filter(
        message__in={step["message"] for step in steps.values()}, at__gte=decision.at
    )
    colleagues = later.exclude(user=decision.user).values("user")
    shared = set()
    for other in Decision.objects.filter(user__in=colleagues, at__gte=decision.at, undone=False).order_by(
        "pk"
    ):
        for position, theirs in enumerate(other.steps):
            is_repeat = theirs.get("agrees") or ("fields" in theirs and theirs["was"] == theirs["fields"])
            if is_repeat and (ours := steps.get(_result(theirs))) and not ours.get("agrees"):
                other.steps[position] = steps.pop(_result(theirs))
                other.cases += [change for change in decision.cases if change[0] == ours["message"]]
                other.save(update_fields=["steps", "cases"])
                shared.add(ours["message"])
                verdict = Verdict.objects.filter(message=ours["message"], category=ours.get("category"))
                verdict.filter(user=decision.user).update(user=other.user)
    return [step for step in steps.values() if not step.get("agrees")], shared


def _result(step: Step) -> tuple:
    return (
        step["message"],
        step.get("category"),
        step.get("answer"),
        tuple(sorted(step.get("fields", {}).items())),
    )


def _undo_steps(user: User, decision: Decision, steps: list[Step], objections: Objections) -> None:
    by_category: dict[int | None, list[Step]] = defaultdict(list)
    for step in steps:
        by_category[step.get("category")].append(step)
    marks = by_category.pop(None, [])
    for category in Category.objects.filter(pk__in=[pk for pk in by_category if pk]):
        _undo_verdicts(decision, category, by_category[category.pk], objections)
        if category.restricted:
            _hold_by_rules_again(
                [step for step in by_category[category.pk] if step["was"] != Answer.NO], decision.at
            )
    objections.check()
    _undo_marks(user, marks, is_side_effect=bool(by_category))


def _undo_reading(decision: Decision) -> None:
    undo_coding(
        decision.user, [(step["message"], step["coded"]) for step in decision.steps if "coded" in step]
    )
    if all("coded" in step for step in decision.steps):
        record(decision.user, decision.messages, Event.Kind.UNDO)


def _unhide(decision: Decision, steps: list[Step]) -> None:
    category, ids = Category.objects.get(pk=steps[0]["hidden_in"]), [step["message"] for step in steps]
    if Event.objects.filter(message__in=ids, at__gte=decision.at).exclude(user=decision.user).exists():
        raise InputError(_("Only cleared staff can take a message out of a restricted category."))
    lift(category, [step["message"] for step in steps if not step["was_hold"]])
    for step in steps:
        pk = step["message"]
        if step["was_hold"]:
            cause, released, closed = step["was_hold"]
            category.restrictions.filter(message=pk).update(cause=cause, closed=closed)
            if released:
                release(category, [pk])
        if step["was_verdict"]:
            answer, user_id = step["was_verdict"]
            set_verdicts(User.objects.filter(pk=user_id).first(), category, [pk], answer)
    _hold_by_rules_again([step for step in steps if not step["was_hold"]], decision.at)
    held = held_among(ids)
    for step in steps:
        touch([step["message"]], state=State.OPEN if step["message"] in held else step["was_state"])
    record(decision.user, ids, Event.Kind.UNDO, category)


def _undo_marks(user: User, steps: list[Step], *, is_side_effect: bool) -> None:
    alike = defaultdict(list)
    for step in steps:
        alike[tuple(step["was"].items())].append(step["message"])
    for was, ids in alike.items():
        if Entry.objects.filter(pk__in=ids, **steps[0]["fields"]).count() < len(ids):
            raise _changed_since()
        # What a yes reopened stays open if it is held, since cleared staff must read it.
        touch(set(ids) - held_among(ids) if dict(was).get("state") and is_side_effect else ids, **dict(was))
    record(user, [step["message"] for step in steps], Event.Kind.UNDO)
    if marked := [step["message"] for step in steps if "urgent" in step["fields"]]:
        urgency_marked.send(Entry, user=user, message_ids=marked)


def _undo_verdicts(decision: Decision, category: Category, steps: list[Step], objections: Objections) -> None:
    user, message_ids = decision.user, [step["message"] for step in steps]
    still_ours = category.verdicts.filter(message__in=message_ids, user=user, answer=steps[0]["answer"])
    # A referral made here is withdrawn, after a warning. Any other outcome is work that must not be lost.
    with_partner = Q(outcome=Outcome.REFERRED, message__referrals__category=category)
    needs = category.needs.filter(message__in=message_ids)
    left_as = decision.detail if decision.action == Event.Kind.OUTCOME else Outcome.OPEN
    worked_on = needs.exclude(outcome=left_as).exclude(pk__in=needs.filter(with_partner))
    if still_ours.count() < len(steps) or worked_on.exists():
        raise _changed_since()
    if category.restricted and category not in clearances(user):
        raise InputError(_("Only cleared staff can take a message out of a restricted category."))
    needs_ending.send(Need, user=user, message_ids=message_ids, category=category, objections=objections)
    apply_verdict(user, category, message_ids, None)
    # Messages that were in the same state go back together, since a page of them may be undone at once.
    alike = defaultdict(list)
    for step in steps:
        before = (step["was"], step["was_by"], tuple(step["was_case"] or ()), step["was_held"])
        alike[before].append(step["message"])
    for (was, was_by, case, cause), ids in alike.items():
        holds = category.restrictions.filter(message__in=ids)
        if was:
            apply_verdict(User.objects.filter(pk=was_by).first(), category, ids, was)
        if case:
            category.needs.filter(message__in=ids).update(outcome=case[0], due_at=case[1])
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
    entries = stored_entries([step["message"] for step in steps])
    # The screen may have learnt from this very verdict, so it is asked only if there is new text to read.
    translated = Event.objects.filter(
        message__in=[entry.pk for entry in entries], kind=Event.Kind.TRANSLATE, at__gte=decided_at
    )
    hold(find_holds(current_rules(with_screen=translated.exists()), entries))
    restrict_follow_ups([entry.message for entry in entries])
