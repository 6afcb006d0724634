import pytest

from triage.fields.models import Field
from triage.fields.ready_made import READY_MADE


@pytest.fixture
def call(api):
    """`call(user, "post", "editions", …)` must succeed, and gives the answer's JSON."""

    def send(user, method, path, /, **body):
        answer = getattr(api(user), method)(f"/api/v1/{path}/", body)
        assert answer.status_code < 300, answer.content
        return answer.json() if answer.content else None

    return send


@pytest.fixture
def sex_and_age(db):
    """A test that empties the database takes the ready-made fields with it."""
    for slug in ("sex", "age"):
        Field.objects.get_or_create(slug=slug, defaults=READY_MADE[slug])


@pytest.fixture
def cleared(make_user, abuse):
    return make_user("admin", [abuse], is_limited=False, may_see_numbers=True)
