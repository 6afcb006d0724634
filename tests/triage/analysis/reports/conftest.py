import numpy as np
import pytest

from triage.categories.models import Category
from triage.categories.verdicts import set_coding, set_verdicts
from triage.desk.quality.models import Draw


@pytest.fixture
def call(api):
    """`call(user, "post", "editions", …)` must succeed, and gives the answer's JSON."""

    def send(user, method, path, /, **body):
        answer = getattr(api(user), method)(f"/api/v1/{path}/", body)
        assert answer.status_code < 300, answer.content
        return answer.json() if answer.content else None

    return send


@pytest.fixture
def cleared(make_user, abuse):
    return make_user("admin", [abuse], is_limited=False, may_see_numbers=True)


@pytest.fixture
def read_sample(call, monkeypatch):
    """Draws a sample and reads it in bulk. `truth` gives the slug that belongs to a text."""

    def read(user, size, truth):
        monkeypatch.setattr("triage.desk.quality.samples.SAMPLE_SIZE", size)
        with monkeypatch.context() as patch:  # Which counts are small enough to hide depends on the draw.
            patch.setattr(np.random, "default_rng", lambda: np.random.Generator(np.random.PCG64(0)))
            call(user, "post", "sample")
        texts = dict(Draw.objects.values_list("message", "message__text"))
        categories = list(Category.objects.filter(restricted=False))
        for category in categories:
            set_verdicts(user, category, [pk for pk in texts if truth.get(texts[pk]) == category.slug], "yes")
        set_coding(user, list(texts), categories)
        Draw.objects.update(status=Draw.Status.REVIEWED)

    return read
