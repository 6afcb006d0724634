import pytest

from ingest.senders import sender_for
from triage.outreach.announcements.models import Group


@pytest.fixture
def numbers():
    return [f"+25677200000{digit}" for digit in range(4)]


@pytest.fixture
def group(db, numbers, line):
    made = Group.objects.create(name="Kotido")
    made.members.add(*map(sender_for, numbers))
    return made


@pytest.fixture
def start(api, supervisor, work):
    """`start(...)` records a poll for anyone, unless told otherwise, and gives its address."""

    def post(question="Do you have safe water where you live?", choices=("Yes", "No"), **fields):
        answer = api(supervisor).post("/api/v1/polls/", {"question": question, "choices": choices, **fields})
        assert answer.status_code == 200, answer.content
        work("polls", "announcements")
        return f"/api/v1/polls/{answer.json()['id']}/"

    return post


@pytest.fixture
def read(api, supervisor, work):
    """`read(address)` is the answer once the jobs have run; for a list, its entries."""

    def get(address, user=supervisor):
        work("polls")
        body = api(user).get(address).json()
        return body.get("results", body)

    return get
