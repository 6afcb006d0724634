"""Verdicts and the other one-key decisions."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Outgoing
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.restrictions import restrict
from triage.categories.access.visibility import clearances, worked_category
from triage.categories.matrix.ledger import touch
from triage.categories.models import Answer, Category, Cause, Entry, State, Verdict
from triage.categories.signals import urgency_marked
from triage.categories.verdicts import set_verdicts
from triage.desk.inbox.actions import Step, perform
from triage.desk.inbox.cases.grouping import dissolve, tidy, without_needs
from triage.desk.inbox.cases.needs import create_needs
from triage.desk.inbox.cases.rules import route
from triage.desk.inbox.conflicts import Objections, Terms
from triage.desk.inbox.models import Case, Claim, Decision, Event, Need
from triage.desk.inbox.signals import needs_ending
from triage.desk.inbox.timeline import record


class Action(models.TextChoices):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"
    MOVE = "move"  # yes in the target, and no in the category if one is given
    CODE = "code"  # one reading for all the user's categories, in `coding.py`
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


SETTING_ASIDE = (Action.DISMISS, Action.SPAM)


def decide(
    user: User,
    key: str,
    action: str,
    message_ids: Collection[int],
    category: Category | None = None,
    target: Category | None = None,
    *,
    overwrite: bool = False,
    versions: Mapping[int, int] = {},
    grace: bool = False,
) -> Decision:
    """Without `overwrite`, a colleague's work or a referral in the way is a conflict.

    With `grace`, someone who is not cleared can take back a restriction for a few seconds.
    """
    ids = sorted(set(message_ids))
    if action not in ENTRY_CHANGES and not (target if action == Action.MOVE else category):
        raise InputError(_("A verdict needs a category, and a move needs a target."))

    def change(objections: Objections) -> list[Step]:
        Claim.objects.filter(user=user, message__in=ids).delete()
        if action in ENTRY_CHANGES:
            return _mark(user, action, ids, objections)
        if action != Action.MOVE and category:
            return give_verdict(user, category, ids, action, objections)
        assert target
        steps = []
        if category and category != target:
            steps = give_verdict(user, category, ids, Answer.NO, objections, is_move=True)
        if target.restricted and target not in clearances(user):
            return steps + hide(user, target, ids, grace)
        return steps + give_verdict(user, target, ids, Answer.YES, objections)

    named = None if action in ENTRY_CHANGES else target if action == Action.MOVE else category
    terms, is_secret = (
        Terms(key, versions, overwrite),
        bool(named and named.restricted and named in clearances(user)),
    )
    return perform(user, terms, action, ids, change, named.name if named else "", is_secret=is_secret)


def hide(user: User, target: Category, message_ids: list[int], grace: bool) -> list[Step]:
    """No verdict: it must wait in the queue of those who are cleared."""
    states = dict(Entry.objects.filter(pk__in=message_ids).values_list("pk", "state"))
    holds = {hold.message_id: hold for hold in target.restrictions.filter(message__in=message_ids)}
    # A yes stays, with its need and its referrals.
    turned_down = target.verdicts.filter(message__in=message_ids).exclude(answer=Answer.YES)
    verdicts = {pk: rest for pk, *rest in turned_down.values_list("message", "answer", "user")}
    restrict(target, message_ids, Cause.PERSON)
    touch(message_ids, state=State.OPEN)
    if verdicts:
        set_verdicts(user, target, list(verdicts), None)
    record(user, message_ids, Event.Kind.RESTRICT, target)
    if not grace:
        return [{"final": True}]
    return [
        {
            "message": pk,
            "hidden_in": target.pk,
            "was_state": states[pk],
            "was_verdict": verdicts.get(pk),
            "was_hold": (hold := holds.get(pk)) and [hold.cause, hold.released, hold.closed],
        }
        for pk in message_ids
    ]


def give_verdict(
    user: User,
    category: Category,
    message_ids: list[int],
    answer: str,
    objections: Objections,
    *,
    is_move: bool = False,
    is_one_of_several: bool = False,
) -> list[Step]:
    objections.add_if_stale(answer)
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
        if verdict.user != user and verdict.answer not in (Answer.UNSURE, answer):
            text = _("%(who)s already answered “%(answer)s” in %(category)s.")
            values = {
                "who": _author(verdict),
                "answer": verdict.get_answer_display(),
                "category": category.name,
            }
            objections.add(verdict.message_id, text % values)
    steps = _reopen(user, message_ids) if answer == Answer.YES else []
    if before and answer != Answer.YES:
        needs_ending.send(Need, user=user, message_ids=message_ids, category=category, objections=objections)
    needs = (
        {need.message_id: need for need in category.needs.filter(message__in=list(before))} if before else {}
    )
    apply_verdict(user, category, changed, answer)
    agreed = [pk for pk in message_ids if pk not in changed and before[pk].user_id not in (None, user.pk)]
    record(user, changed + agreed, answer, category)
    if answer == Answer.YES and not is_one_of_several:
        _open_work(message_ids, is_new=not before)
    elif answer != Answer.YES and not is_move:
        # A no in a restricted category is secret, so by itself it must not change a case.
        _settle(message_ids if answer == Answer.NO and not category.restricted else [], list(needs))
    if category.restricted and answer == Answer.NO:
        for pk in causes:
            audit(user, "restricted message released", category.name, pk)
    steps += [{"message": pk, "category": category.pk, "answer": answer, "agrees": True} for pk in agreed]
    return steps + [
        {
            "message": pk,
            "category": category.pk,
            "answer": answer,
            "was": before[pk].answer if pk in before else None,
            "was_by": before[pk].user_id if pk in before else None,
            "was_held": causes.get(pk),
            "was_case": [needs[pk].outcome, needs[pk].due_at and str(needs[pk].due_at)]
            if pk in needs
            else None,
        }
        for pk in changed
    ]


def accept_in_all(
    user: User, categories: list[Category], message_ids: list[int], objections: Objections
) -> list[Step]:
    """A yes in each. The messages get their cases, and those their owners, only once."""
    steps = [
        step
        for each in categories
        for step in give_verdict(user, each, message_ids, Answer.YES, objections, is_one_of_several=True)
    ]
    if categories:
        first_verdicts = sum(step.get("was", "") is None for step in steps)
        _open_work(message_ids, is_new=first_verdicts == len(categories) * len(message_ids))
    return steps


def _open_work(message_ids: list[int], *, is_new: bool) -> None:
    tidy(message_ids, is_new_work=is_new)
    route(message_ids)


def accept_first(user: User, slug: str, message_ids: list[int], objections: Objections) -> list[Step]:
    """What is resolved straight from a category's queue belongs there, and must leave that queue."""
    return (
        give_verdict(user, worked_category(user, slug), message_ids, Answer.YES, objections) if slug else []
    )


def _settle(rejected: list[int], lost_needs: list[int]) -> None:
    """A case that is left with no category ends. If it was answered, a follow-up can still reopen it."""
    if ended := list(without_needs(Case.objects.filter(pk__in=rejected)).values_list("pk", flat=True)):
        replies = Outgoing.objects.filter(
            in_reply_to__entry__case=OuterRef("pk"), purpose=Outgoing.Purpose.REPLY
        )
        Case.objects.filter(pk__in=ended, resolved_at=None).update(resolved_at=timezone.now())
        dissolve(Case.objects.filter(~Exists(replies), pk__in=ended))
    if lost_needs:
        tidy(lost_needs)


def _author(verdict: Verdict) -> str:
    return verdict.user.name if verdict.user else _("An imported file")


def apply_verdict(user: User | None, category: Category, message_ids: list[int], answer: str | None) -> None:
    """A need goes before its release, and comes after its hold, so that each case is regrouped once."""
    if not message_ids:
        return
    if answer != Answer.YES:
        category.needs.filter(message__in=message_ids).delete()
    set_verdicts(user, category, message_ids, answer)
    if answer == Answer.YES:
        create_needs(category, message_ids)
        if category.restricted and category.is_counted:
            # No case will be resolved, so it would hold the sender's later messages for ever.
            category.restrictions.filter(message__in=message_ids).update(closed=True)


def _reopen(user: User, message_ids: list[int]) -> list[Step]:
    """To accept a message is to say that there is something to do."""
    set_aside = Entry.objects.filter(pk__in=message_ids).exclude(state=State.OPEN)
    ids = list(set_aside.values_list("pk", flat=True))
    return _change_entries(user, Action.REOPEN, ids) if ids else []


def _mark(user: User, action: str, message_ids: list[int], objections: Objections) -> list[Step]:
    if action in SETTING_ASIDE:
        accepted = Verdict.objects.filter(
            message__in=message_ids, answer=Answer.YES, category__restricted=False
        )
        for verdict in accepted.exclude(user=user).select_related("user", "category"):
            text = _("%(who)s has accepted this into %(category)s.")
            objections.add(verdict.message_id, text % {"who": _author(verdict), "category": verdict.category})
    objections.add_if_stale(action, "")
    if action in SETTING_ASIDE:
        needs_ending.send(Need, user=user, message_ids=message_ids, category=None, objections=objections)
    steps = _change_entries(user, action, message_ids)
    if action in (*SETTING_ASIDE, Action.REOPEN):
        # A case without needs follows its first message.
        bare = without_needs(Case.objects.filter(pk__in=message_ids))
        bare.update(resolved_at=None if action == Action.REOPEN else timezone.now())
        tidy(message_ids)
    return steps


def _change_entries(user: User, action: str, message_ids: list[int]) -> list[Step]:
    fields = ENTRY_CHANGES[action]
    before = list(Entry.objects.filter(pk__in=message_ids).values("pk", *fields))
    touch(message_ids, **fields, **({"unread": False} if action in SETTING_ASIDE else {}))
    record(user, message_ids, action)
    if "urgent" in fields:
        urgency_marked.send(Entry, user=user, message_ids=message_ids)
    return [{"message": was.pop("pk"), "fields": fields, "was": was} for was in before]
