"""The part of a row that colleagues and gateways can change while the list is open."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Max

from triage.categories.access.visibility import known_categories
from triage.categories.models import Category, State
from triage.desk.inbox.cases.status import CaseStatus, statuses
from triage.desk.inbox.claims import live_claims
from triage.desk.inbox.selection import Selection
from triage.desk.inbox.timeline import known_events

MOST_IDS_IN_ROW = 100  # The rest of a longer row is taken to be like these.


@dataclass
class Facts:
    id: int
    version: int
    is_urgent: bool
    is_held: bool
    state: State
    categories: list[Category]  # those that have accepted it
    case: CaseStatus | None
    claimed_by: str
    has_left: bool  # It no longer belongs in this list.
    last_event: str = ""


def facts_of(selection: Selection, rows: Sequence[Sequence[int]]) -> dict[int, Facts]:
    """Each row is the ids that it stands for, and is known by the first. A hidden one is left out."""
    matrix, user = selection.matrix, selection.user
    positions = matrix.rows_of(ids[0] for ids in rows).tolist()
    shown = [(ids, at) for ids, at in zip(rows, positions, strict=True) if at >= 0 and selection.visible[at]]
    leads = [at for _ids, at in shown]
    cases = statuses(user, matrix.case[leads].tolist())
    claims = live_claims([ids[0] for ids, _at in shown]).exclude(user=user)
    claimants, known = {claim.pk: claim.user.name for claim in claims}, known_categories(user)
    found, members = {}, {}
    for (ids, at), accepted, held in zip(
        shown, matrix.accepted[leads].tolist(), matrix.held[leads].any(), strict=True
    ):
        own = matrix.rows_of(ids[:MOST_IDS_IN_ROW])
        own = own[(own >= 0) & selection.visible[own]]
        case = cases.get(int(matrix.case[at]))
        members[ids[0]] = [*matrix.message_id[own].tolist(), *(case.message_ids if case else ())]
        found[ids[0]] = Facts(
            id=ids[0],
            version=0,
            is_urgent=bool(matrix.urgent[at]),
            is_held=bool(held),
            state=State(matrix.state[at]),
            categories=[each for each, *_rest in case.categories]
            if case
            else [each for each in known if each.pk in accepted],
            case=case,
            claimed_by=claimants.get(ids[0], ""),
            has_left=not selection.mask[
                matrix.rows_of(case.message_ids) if case and selection.lists_cases else own
            ].any(),
        )
    events = known_events(user, {pk for ids in members.values() for pk in ids})
    latest = dict(events.order_by().values_list("message").annotate(Max("pk")))
    for pk, facts in found.items():
        facts.version = max(latest.get(member, 0) for member in members[pk])
    last = events.in_bulk([facts.version for facts in found.values() if facts.has_left])
    for facts in found.values():
        facts.last_event = last[facts.version].headline if facts.version in last else ""
    return found
