"""The tables of cases, replies and referrals. Each row belongs to one of the reader's messages."""

from collections.abc import Iterator

from django.db.models import Min, Q

from ingest.models import Outgoing
from ingest.regional import local_zone
from ingest.tables.writer import Cells
from triage.analysis.reports.tidy.cells import moment
from triage.analysis.reports.tidy.readers import Reader
from triage.categories.access.texts import PAUSED_PURPOSES, sees_bulk_texts
from triage.categories.models import Category
from triage.core.abilities import Role
from triage.desk.inbox.cases.status import statuses
from triage.desk.inbox.models import Event
from triage.desk.referrals.referring import known_referrals

CASE_COLUMNS = (
    *("case_id", "status", "categories", "messages", "owner", "team"),
    *("opened_at", "due_at", "overdue", "resolved_at"),
)
REPLY_COLUMNS = ("message_id", "case_id", "kind", "queued_at", "state", "segments")
REFERRAL_COLUMNS = (
    *("message_id", "case_id", "category", "partner", "referred_at"),
    *("status", "result", "first_answer_at", "finished_at"),
)


def cases(reader: Reader) -> Iterator[Cells]:
    """Every case with one of the reader's messages. Whoever sees one of those sees the whole case."""
    zone, matrix, categories = local_zone(), reader.matrix, set(reader.categories)
    case_ids = sorted(set(matrix.case[reader.rows].tolist()) - {0})
    firsts = matrix.known_rows(case_ids)  # A case has the id of its first message.
    for chunk in reader.chunks(firsts):
        for pk, found in sorted(statuses(reader.user, chunk.ids).items()):
            found.needs = [need for need in found.needs if need.category in categories]
            case, slugs = found.case, sorted({need.category.slug for need in found.needs})
            opened_at = min((need.opened_at for need in found.needs), default=None)
            yield (
                *(pk, found.status.value, ";".join(slugs), len(found.message_ids)),
                *(case.user and case.user.username, case.team and case.team.name),
                *(moment(opened_at, zone), moment(found.due_at, zone), int(found.is_overdue)),
                moment(case.resolved_at, zone),
            )


def replies(reader: Reader) -> Iterator[Cells]:
    """They have no ids, since a gap between two would show a reply to a restricted message."""
    zone = local_zone()
    texts = Outgoing.objects.filter(in_reply_to__isnull=False).exclude(purpose=Outgoing.Purpose.ALERT)
    if not _sees_bulk_texts(reader):
        texts = texts.exclude(purpose__in=PAUSED_PURPOSES)
    columns = ["in_reply_to", "in_reply_to__entry__case", "purpose", "created_at", "state", "segments"]
    columns += ["text"] if reader.asked.texts else []
    for chunk in reader.chunks(reader.among(texts.values_list("in_reply_to", flat=True))):
        found = texts.filter(in_reply_to__in=chunk.ids).order_by("in_reply_to", "pk").values_list(*columns)
        for message, case, purpose, at, state, segments, *text in found:
            yield message, case, purpose, moment(at, zone), state, segments, *map(reader.show, text)


def _sees_bulk_texts(reader: Reader) -> bool:
    """Without restricted messages, the table is what someone with no clearance would get."""
    if reader.asked.restricted:
        return sees_bulk_texts(reader.user)
    return not Category.objects.filter(restricted=True).exists()


def referrals(reader: Reader) -> Iterator[Cells]:
    zone, known = local_zone(), known_referrals(reader.user).filter(category__in=reader.categories)
    if not reader.asked.restricted:
        known = known.filter(ground="")
    columns = ("message", "message__entry__case", "category__slug", "partner__name", "at", "status", "result")
    for chunk in reader.chunks(reader.among(known.values_list("message", flat=True))):
        found = known.filter(message__in=chunk.ids).annotate(
            answered_at=Min("events__at", filter=Q(events__user__role=Role.PARTNER)),
            finished_at=Min("events__at", filter=Q(events__kind=Event.Kind.FINISH_REFERRAL)),
        )
        for *facts, at, status, result, answered_at, finished_at in found.order_by(
            "message", "pk"
        ).values_list(*columns, "answered_at", "finished_at"):
            yield (
                *facts,
                moment(at, zone),
                status,
                result,
                moment(answered_at, zone),
                moment(finished_at, zone),
            )
