"""Handing a case to a partner agency, and taking it back."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Message, Sender
from lexicons.errors import InputError
from triage.accounts.audit import audit_each
from triage.accounts.models import Team, User
from triage.categories.access.visibility import clearances, held_among, known_categories, visible_among
from triage.categories.matrix.ledger import changing
from triage.categories.models import Answer, Category, Restriction, Verdict
from triage.core.errors import ConflictError
from triage.desk.inbox.cases.grouping import cases_of, whole_cases
from triage.desk.inbox.cases.needs import default_due, set_outcome
from triage.desk.inbox.cases.owners import take_if_free
from triage.desk.inbox.conflicts import Objections, case_mates
from triage.desk.inbox.models import Event, Need, Outcome
from triage.desk.inbox.timeline import holding_category
from triage.desk.referrals.models import Referral, Shared
from triage.desk.referrals.sharing import LIVE, Status
from triage.desk.referrals.telling import tell_later

CHASE_AFTER = timedelta(days=7)
END_OF_WORK = time(17)


def refer(
    user: User,
    message: Message,
    category: Category,
    partner: Team,
    shared: Collection[str],
    follow_ups: Collection[int] = (),
    chase_on: date | None = None,
    **notes: str,
) -> Referral:
    """`notes` are the note for the partner and, for a restricted message, the ground and a note on it."""
    with changing():
        if not holding_category(user, message):
            notes = {"note": notes["note"]}
        elif not (notes.get("ground") and notes.get("ground_note")):
            raise InputError(_("Record the sender's consent, or the ground for going without it."))
        (referral,) = _hand_over(user, {message: category}, partner, shared, chase_on, **notes)
        _tick(user, referral, follow_ups)
        return referral


def refer_many(
    user: User, message_ids: list[int], categories: Collection[Category], **details: Any
) -> dict[str, int]:
    """Each case goes once, for its first category among these. A restricted one needs a ground of its own."""
    with changing():
        cases = {each.entry.case or each.pk for each in visible_among(user, message_ids)}
        held = held_among(cases)
        has_need = Exists(Need.objects.filter(message=OuterRef("message"), category=OuterRef("category")))
        accepted = Verdict.objects.filter(
            has_need | ~Q(category__kind=Category.Kind.COUNT),
            message__in=whole_cases(cases - held),
            category__in=categories,
            answer=Answer.YES,
        ).select_related("message__entry", "message__sender", "category")
        firsts = {each.message.entry.case or each.message_id: each for each in accepted.order_by("-pk")}
        if not firsts:
            raise InputError(_("Only accepted messages that are not restricted can go together."))
        chosen = {firsts[pk].message: firsts[pk].category for pk in sorted(firsts)}
        count = len(_hand_over(user, chosen, **details))
    return {"referred": count, "restricted": len(held), "left_out": len(cases) - len(held) - count}


def _hand_over(
    user: User,
    chosen: Mapping[Message, Category],
    partner: Team,
    shared: Collection[str],
    chase_on: date | None,
    **notes: str,
) -> list[Referral]:
    """Refers each message's case. Those that cannot go are left out, unless none can."""
    if chase_on and not timezone.localdate() <= chase_on < date(9000, 1, 1):
        raise InputError(_("Choose a day to chase that is not in the past."))
    if Shared.NUMBER in shared and not user.may_see_numbers:
        raise InputError(_("Sharing a phone number takes the permission to see numbers."))
    mates, fields = case_mates([message.pk for message in chosen]), sorted(set(shared))
    drafts = [
        Referral(
            message=message, category=category, partner=partner, referred_by=user, shared=fields, **notes
        )
        for message, category in chosen.items()
    ]
    referrals = Referral.objects.bulk_create(_that_can_go(user, drafts, mates))
    chase_at = datetime.combine(chase_on or timezone.localdate() + CHASE_AFTER, END_OF_WORK)
    for category in dict.fromkeys(each.category for each in referrals):
        ids = {each.message_id for each in referrals if each.category == category}
        # The person's repeats of the same need go with it, or the case would stay due.
        alike = category.needs.filter(message__in=[mate for pk in ids for mate in mates[pk]])
        ids.update(alike.exclude(outcome=Outcome.RESOLVED).values_list("message", flat=True))
        set_outcome(user, category, ids, Outcome.REFERRED)
        category.needs.filter(message__in=ids).update(chase_at=timezone.make_aware(chase_at))
    message_ids = [each.message_id for each in referrals]
    take_if_free(user, cases_of(message_ids))
    detail = f"{partner.name}: {', '.join(fields)} {notes.get('ground', '')}"
    audit_each(user, "message referred", detail, message_ids)
    log(user, referrals, Event.Kind.REFER, partner.name)
    tell_later(*referrals)
    return referrals


def _that_can_go(user: User, drafts: list[Referral], mates: Mapping[int, list[int]]) -> list[Referral]:
    """A suspended referral of the same need is withdrawn, to make way."""
    partner, own = drafts[0].partner, {mate: pk for pk, members in mates.items() for mate in members}
    earlier = defaultdict(list)
    for each in Referral.objects.filter(message__in=list(own), partner=partner, status__in=LIVE):
        earlier[own[each.message_id], each.category_id].append(each)
    kept, refusals = [], []
    for draft in drafts:
        sender, same = draft.message.sender, earlier[draft.message_id, draft.category_id]
        if Shared.NUMBER in draft.shared and sender and sender.contact_rule == Sender.ContactRule.NEVER:
            refusals.append(InputError(_("The sender must not be contacted.")))
        elif not all(each.is_suspended for each in same):
            refusals.append(ConflictError(_("This message is already with %s.") % partner.name))
        else:
            for each in same:
                settle(user, each, Status.WITHDRAWN)
            kept.append(draft)
    if not kept:
        raise refusals[0]
    return kept


def share_follow_ups(user: User, referral: Referral, message_ids: Collection[int]) -> None:
    """The partner then sees just these, beside the message that was referred."""
    with changing():
        before = set(referral.follow_ups.values_list("pk", flat=True))
        _tick(user, referral, message_ids)
        if before != set(message_ids):
            log(user, [referral], Event.Kind.SHARE, referral.partner.name)
        if set(message_ids) - before:
            tell_later(referral)


def _tick(user: User, referral: Referral, message_ids: Collection[int]) -> None:
    if set(message_ids) - set(whole_cases([referral.message_id])):
        raise InputError(_("Only messages of the same case can go with a referral."))
    added = set(message_ids) - set(referral.follow_ups.values_list("pk", flat=True))
    audit_each(user, "message referred", referral.partner.name, added)
    referral.follow_ups.set(set(message_ids) - {referral.message_id})


def known_referrals(user: User) -> QuerySet[Referral]:
    """For staff who see the messages. One made while it was restricted stays with cleared staff."""
    is_cleared = Exists(
        Restriction.objects.filter(message=OuterRef("message"), category__in=clearances(user))
    )
    return Referral.objects.filter(Q(ground="") | is_cleared, category__in=known_categories(user))


def referrals_of(user: User, message_ids: Collection[int]) -> QuerySet[Referral]:
    return known_referrals(user).filter(message__in=list(message_ids)).select_related("partner", "category")


def needs_of(referral: Referral) -> QuerySet[Need]:
    needs = Need.objects.filter(message__in=whole_cases([referral.message_id]), category=referral.category)
    return needs.filter(outcome=Outcome.REFERRED)


def withdraw_all(
    user: User, message_ids: Collection[int], category: Category | None, objections: Objections
) -> None:
    """Withdraws the referrals of needs that are ending, with a warning of those that the user may see.

    A referral in a restricted category is left to those who are cleared for it.
    """
    live = Referral.objects.filter(message__in=message_ids, status__in=LIVE)
    live = live.filter(category=category) if category else live.filter(category__in=known_categories(user))
    for referral in live.select_related("message", "partner", "category"):
        if referral in referrals_of(user, [referral.message_id]):
            ending = _("Going on withdraws the referral, and Undo does not send it again.")
            warning = f"{_('This was referred to %s.') % referral.partner.name} {ending}"
            objections.add(referral.message_id, warning, _("Withdraw and go on"))
        settle(user, referral, Status.WITHDRAWN)


def follow_referrals(message_ids: Collection[int]) -> None:
    """A referred need is due unless a partner has accepted it and can see it. With no partner, it is ours."""
    for need in Need.objects.filter(message__in=message_ids, outcome=Outcome.REFERRED).select_related(
        "category"
    ):
        theirs = Referral.objects.filter(message__in=whole_cases([need.message_id]), category=need.category)
        live = [each for each in theirs if each.is_live]
        if any(each.status == Status.ACCEPTED and not each.is_suspended for each in live):
            need.due_at = None
        else:
            need.due_at = need.due_at or default_due(need.category)
        if theirs and not live:
            need.outcome, need.chase_at = Outcome.NEEDS_ACTION, None
        need.save(update_fields=["outcome", "due_at", "chase_at"])


def log(user: User, referrals: list[Referral], kind: str, text: str) -> None:
    """Adds the line to each one's timeline, where its partner sees it too."""
    events = Event.objects.bulk_create(
        Event(message_id=each.message_id, user=user, kind=kind, category_id=_keeper_of(each), text=text)
        for each in referrals
    )
    Line = Referral.events.through
    Line.objects.bulk_create(
        Line(referral=referral, event=event) for referral, event in zip(referrals, events, strict=True)
    )


def _keeper_of(referral: Referral) -> int:
    """The category whose staff may read a line about it. Such a line is as secret as the referral."""
    if referral.ground and not referral.category.restricted:
        holds = Restriction.objects.filter(message=referral.message_id).order_by("released", "category")
        if holder := holds.filter(category__members=referral.referred_by_id).first() or holds.first():
            return holder.category_id
    return referral.category_id


def settle(user: User, referral: Referral, status: Referral.Status, text: str = "") -> bool:
    """False if it had that status, or had ended."""
    kinds = {
        Status.ACCEPTED: Event.Kind.TAKE_REFERRAL,
        Status.DECLINED: Event.Kind.DECLINE_REFERRAL,
        Status.WITHDRAWN: Event.Kind.WITHDRAW_REFERRAL,
        Status.FINISHED: Event.Kind.FINISH_REFERRAL,
    }
    with changing():
        unsettled = Referral.objects.filter(pk=referral.pk, status__in=LIVE).exclude(status=status)
        if not unsettled.update(status=status, tell_at=None):
            return False
        log(user, [referral], kinds[status], text or referral.partner.name)
        follow_referrals(whole_cases([referral.message_id]))
        return True
