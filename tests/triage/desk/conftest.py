import pytest

from triage.accounts.models import Team

PHONE = "+256772123456"


@pytest.fixture
def call(api):
    """`call(user, "outcomes", messages=[1])` posts, checks the `status`, and gives the body."""
    clients = {}

    def send(user, path, method="post", status=None, **body):
        client = clients.get(user) or clients.setdefault(user, api(user))
        answer = getattr(client, method)(f"/api/v1/{path}/", body)
        assert answer.status_code == status if status else answer.status_code < 300, answer.content
        return answer.json() if answer.content else None

    return send


@pytest.fixture
def write(receive):
    """`write(text)` is a message from the one person whom a test is about. It gives its id."""
    return lambda text, **fields: receive(text, sender=PHONE, **fields)[0]


@pytest.fixture
def owner(make_user):
    return make_user(full_name="Case Owner")


@pytest.fixture
def case(water, write, owner, call):
    """The id of a case in Water, which `owner` has."""
    pk = write("no water at the pump")
    call(owner, "decisions", action="yes", category="water", messages=[pk])
    call(owner, "assignments", messages=[pk], assignee=f"user-{owner.pk}")
    return pk


@pytest.fixture
def agency(db):
    return Team.objects.create(name="Relief agency", is_partner=True)


@pytest.fixture
def partner(agency, make_user):
    return make_user("partner", team=agency)
