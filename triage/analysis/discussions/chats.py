"""Uploading, analysing and deleting chats. A chat may hold anything, so it is private unless shared."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from ingest.chats import read_chats
from ingest.subprocesses import run_in_subprocess
from ingest.tables.reader import Upload
from lexicons.errors import InputError
from ranking.discussions.utterances import Utterance
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.analysis.discussions import blocks
from triage.analysis.discussions.models import Chat, Region
from triage.analysis.discussions.study import Study, study
from triage.core.abilities import Can
from triage.core.tasks import delete_gradually
from triage.core.wakeups import wake
from triage.governance.protection.matching import mentions
from triage.governance.protection.mentions import without_number

MAX_CHATS = 200
MAX_TOPICS = 100
# An upload up to this size is analysed before it is answered.
QUICK_LINES = 1000
QUICK_CHARACTERS = 100_000


def chats_of(user: User) -> QuerySet[Chat]:
    return Chat.objects.filter(Q(user=user) | Q(shared=True)).select_related("user").defer("structure")


def deletable_chats(user: User) -> QuerySet[Chat]:
    """An admin can clear away what someone left behind, without reading it."""
    chats = Chat.objects.select_related("user").defer("structure")
    return chats if user.can(Can.ADMINISTER) else chats.filter(user=user)


def add_chats(
    user: User, file: Upload, topics: Sequence[str], languages: Sequence[str], shared: bool
) -> list[Chat]:
    """Adds a `Chat` for each chat in the file."""
    from ranking.discussions.analysis import MAX_LINES, check_size

    if len(topics) > MAX_TOPICS:
        raise InputError(_("Give at most %d topics.") % MAX_TOPICS)
    read = read_chats(file, MAX_LINES)
    logs = {name: [Utterance(*line) for line in lines] for name, lines in read.items() if lines}
    if not logs:
        raise InputError(_("This file holds no lines of chat."))
    if Chat.objects.filter(user=user).count() + len(logs) > MAX_CHATS:
        raise InputError(_("You can keep at most %d chats. Delete some, or split the file.") % MAX_CHATS)
    for lines in logs.values():
        check_size(lines)
    lengths = [len(line.text) for lines in logs.values() for line in lines]
    is_quick = len(lengths) <= QUICK_LINES and sum(lengths) <= QUICK_CHARACTERS

    chats = []
    for name, lines in logs.items():
        title = " · ".join(filter(None, [file.name[-190:], name[:100]])).replace("\0", " ")
        chat = Chat.objects.create(user=user, name=title, shared=shared, topics=topics, languages=languages)
        blocks.save_lines(chat, lines)
        if is_quick:
            _keep(chat, study(lines, topics, languages))
        Chat.objects.filter(pk=chat.pk).update(size=len(lines))
        chat.refresh_from_db(fields=["size", "progress"])
        audit(user, "chat uploaded", f"#{chat.pk}: {chat.size}")
        chats.append(chat)
    wake("discussions.analyse_chats")
    return chats


def perform(chat: Chat) -> None:
    lines = blocks.load_lines(chat, range(1, chat.size + 1))
    _keep(chat, run_in_subprocess(study, lines, chat.topics, chat.languages))


def delete_chat(user: User | None, chat: Chat) -> None:
    Chat.objects.filter(pk=chat.pk).update(size=0)
    delete_gradually(chat.blocks.all(), 5)
    audit(user, "chat deleted", f"#{chat.pk}")
    chat.delete()


def forget_number(number: str) -> bool:
    """Empties the lines from this number, and blacks the number out of other lines and of chats' names."""
    found = False
    titled: dict[str, QuerySet] = {"name": Chat.objects.all(), "title": Region.objects.exclude(title="")}
    for field, rows in titled.items():
        for pk, text in rows.values_list("pk", field):
            if (kept := without_number(text, number)) != text:
                rows.filter(pk=pk).update(**{field: kept})
                found = True

    def cleared(line: Utterance) -> Utterance:
        if mentions(line.speaker, number):
            return line._replace(speaker="", text="")
        return line._replace(text=without_number(line.text, number))

    return blocks.rewrite_lines(cleared) or found


def _keep(chat: Chat, found: Study) -> None:
    blocks.save_findings(chat, found.anonymised, found.graph)
    regions = [Region(chat=chat, **region._asdict()) for region in found.regions]
    with transaction.atomic():
        # It may have been deleted meanwhile.
        if Chat.objects.filter(pk=chat.pk).update(
            progress=Chat.Progress.DONE, structure=found.structure.tobytes()
        ):
            Region.objects.bulk_create(regions)
