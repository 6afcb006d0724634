import pytest

from triage.accounts.models import AuditEvent
from triage.categories.access.restrictions import restrict
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import rebuild_matrices, touch
from triage.categories.models import Cause, Entry, State
from triage.desk.inbox import backlog
from triage.governance.protection.erasure import erase_messages

OPEN, CLOSED = State.OPEN, State.NOT_REVIEWED


@pytest.fixture
def ids(water, receive, monkeypatch):
    monkeypatch.setattr(backlog, "STEP", 4)
    return receive(*(f"water point {number}" for number in range(7)))


@pytest.fixture
def close(api, supervisor):
    return lambda: api(supervisor).post("/api/v1/backlog-closures/", {"until": "2999-01-01"}).json()["count"]


def states(ids):
    """The database, the matrix and a new matrix must agree."""
    stored = list(Entry.objects.filter(pk__in=ids).order_by("pk").values_list("state", flat=True))
    for _ in range(2):
        matrix = current_matrix()
        assert matrix.state[matrix.rows_of(ids)].tolist() == stored
        rebuild_matrices()
    return stored


def test_a_closure_is_logged_and_spares_what_is_owed(ids, close, decide, supervisor):
    decide(supervisor, "yes", ids[1], category="water")
    decide(supervisor, "spam", ids[5])
    assert (close(), close()) == (5, 0)
    assert states(ids) == [CLOSED, OPEN, CLOSED, CLOSED, CLOSED, State.SPAM, CLOSED]
    assert AuditEvent.objects.filter(action="backlog closed", detail__startswith="5 messages").exists()


def test_a_matrix_that_is_behind_follows_what_came_after_a_closure(ids, close):
    close()
    touch(ids[4:5], state=OPEN)
    erase_messages(ids[5:6])
    assert states(ids[3:]) == [CLOSED, OPEN, State.ERASED, CLOSED]


def test_a_message_that_is_restricted_meanwhile_stays_open(ids, close, abuse, monkeypatch):
    write, late = backlog.close, [ids[1], ids[5]]

    def restrict_and_write(*arguments):
        restrict(abuse, late, Cause.PERSON)
        late.clear()
        return write(*arguments)

    monkeypatch.setattr(backlog, "close", restrict_and_write)
    assert close() == 5
    assert states(ids) == [CLOSED, OPEN, CLOSED, CLOSED, CLOSED, OPEN, CLOSED]


def test_a_closed_message_can_be_opened_again_and_that_can_be_undone(ids, close, decide, supervisor, api):
    close()
    decision = decide(supervisor, "reopen", ids[0]).json()
    assert states(ids[:2]) == [OPEN, CLOSED]
    api(supervisor).delete(f"/api/v1/decisions/{decision['key']}/")
    assert states(ids[:2]) == [CLOSED, CLOSED]
