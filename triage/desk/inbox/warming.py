"""What the first pages of a web process would otherwise wait for."""

from ranking.urgency.signs import Evidence
from triage.categories.backlog import BATCH_SIZE, new_messages
from triage.categories.learning.scores import rankers_for
from triage.categories.learning.summaries import open_panel, prepare_panels
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.word_rows import index_rows
from triage.categories.models import Category
from triage.desk.inbox.languages import language_choices
from triage.fields.columns import follow_fields


def warm_inbox() -> None:
    """A worker on this machine may do the same, and the two then share the work through files."""
    matrix = current_matrix()
    index_rows(matrix)
    rankers = [ranker for ranker in rankers_for(Category.objects.all()) if ranker.version]
    for ranker in rankers:
        ranker.prepare(matrix, len(rankers))
    prepare_panels(matrix)
    open_panel().summaries(matrix)
    follow_fields()
    language_choices()
    Evidence.of([""])  # An urgent message shows its signs.


def keep_inbox_warm() -> None:
    """It waits for an import to be read, since every batch of one would bring back the same people."""
    if not new_messages()[BATCH_SIZE:].exists():
        follow_fields()
