import pytest

from lexicons.screening import KINDS
from triage.categories.models import Category, Restriction


@pytest.fixture
def officer(make_user):
    return make_user("analyst")


@pytest.fixture
def analyst(make_user):
    return make_user("analyst")


@pytest.fixture
def add_starters(api, admin, officer):
    def add(*names, **fields):
        body = {"names": names or list(KINDS.values()), "languages": ["en"], "cleared": [officer.username]}
        answer = api(admin).post("/api/v1/starter-lists/", body | fields)
        assert answer.status_code == 200, answer.content

    return add


@pytest.fixture
def screened(add_starters):
    """All the restricted starter lists, in English alone, with `officer` cleared for them."""
    add_starters()
    return Category.objects.get(slug="abuse")


@pytest.fixture
def holds(db):
    """`holds(id)` is the cause of each hold on a message, by the category's slug."""
    return lambda pk: dict(
        Restriction.objects.filter(message=pk, released=False).values_list("category__slug", "cause")
    )


@pytest.fixture
def lane(api):
    return lambda user: api(user).get("/api/v1/screen/suspects/").json()["results"]
