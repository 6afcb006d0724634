"""One reading of a message for all of the reader's categories."""

from collections import defaultdict
from collections.abc import Collection

from triage.accounts.models import User
from triage.categories.access.visibility import clearances, worked_categories
from triage.categories.learning.shared_queue import SharedQueue
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Answer, Category, Verdict
from triage.categories.scheme import with_ancestors
from triage.categories.verdicts import set_coding
from triage.desk.inbox.actions import Step, perform
from triage.desk.inbox.conflicts import Objections, Terms
from triage.desk.inbox.decisions import Action, accept_in_all, give_verdict, hide
from triage.desk.inbox.models import Claim, Decision, Event
from triage.desk.inbox.timeline import record

LONGEST_DETAIL = 200


def code(
    user: User,
    terms: Terms,
    message_ids: Collection[int],
    chosen: Collection[Category],
    suggested: Collection[str] | None = None,
    *,
    grace: bool = False,
) -> Decision:
    """Yes in `chosen`, no in the rest of `suggested`, and an implied no in the user's other open categories.

    `suggested` has the slugs that the user saw ticked. Without it, the queue's present suggestions count.
    """
    ids, cleared = sorted(set(message_ids)), clearances(user)
    worked = [each for each in worked_categories(user) if not each.archived]
    # A restricted yes goes first, so that a case opens among those who may see it.
    chosen = sorted(set(chosen), key=lambda each: (not each.restricted, each.pk))
    hiding = [each for each in chosen if each.restricted and each not in cleared]
    if suggested is None:
        offered = _open_suggestions(worked, ids)
    else:
        offered = _own_yeses(user, suggested, ids) | {each: ids for each in worked if each.slug in suggested}
    # A yes counts for the parents, so they are not turned down. But a restricted one must settle its hold.
    included = {
        *chosen,
        *(above for each in chosen for above in with_ancestors(each) if not above.restricted),
    }

    def change(objections: Objections) -> list[Step]:
        Claim.objects.filter(user=user, message__in=ids).delete()
        if not chosen:
            record(user, ids, Event.Kind.CODE)
        steps = [{"message": pk, "coded": added} for pk, added in set_coding(user, ids, worked)]
        steps += accept_in_all(user, [each for each in chosen if each not in hiding], ids, objections)
        for category, theirs in offered.items():
            if category not in included:
                steps += give_verdict(user, category, theirs, Answer.NO, objections)
        return steps + [step for category in hiding for step in hide(user, category, ids, grace)]

    detail = ", ".join(each.name for each in chosen)[:LONGEST_DETAIL]
    return perform(user, terms, Action.CODE, ids, change, detail, is_secret=bool({*chosen} & {*cleared}))


def _own_yeses(user: User, slugs: Collection[str], message_ids: list[int]) -> dict[Category, list[int]]:
    """Someone with limits may take back their own yes in a category that they do not work."""
    found = defaultdict(list)
    if user.is_limited:
        theirs = Verdict.objects.filter(user=user, message__in=message_ids, category__slug__in=slugs)
        for verdict in theirs.filter(answer=Answer.YES, category__restricted=False):
            found[verdict.category].append(verdict.message_id)
    return found


def _open_suggestions(categories: list[Category], message_ids: list[int]) -> dict[Category, list[int]]:
    """A no in a restricted category releases the message, so only a request that names it gives one."""
    matrix, found = current_matrix(), defaultdict(list)
    rows = matrix.known_rows(message_ids)
    queue = SharedQueue(matrix, [each for each in categories if not each.restricted])
    for pk, suggestions in zip(matrix.message_id[rows].tolist(), queue.suggestions(rows), strict=True):
        for each in suggestions:
            if each.ticked:
                found[each.category].append(pk)
    return found
