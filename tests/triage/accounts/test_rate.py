from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from ingest.models import Message
from triage.accounts.tokens import LocalRateThrottle


@pytest.fixture
def clock(monkeypatch):
    """The limit is three requests a minute, and the time is `clock.now`."""
    clock = SimpleNamespace(now=615.0)
    monkeypatch.setattr(LocalRateThrottle, "timer", lambda self: clock.now)
    monkeypatch.setattr(LocalRateThrottle, "rate", "3/minute", raising=False)
    return clock


def test_a_user_past_the_rate_is_told_how_long_to_wait_and_holds_up_nobody_else(clock, api, make_user):
    eager, other = api(make_user()), api(make_user())
    answers = [eager.get("/api/v1/categories/") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert answers[-1]["Retry-After"] == "45"
    assert "45 seconds" in answers[-1].json()["detail"]
    assert other.get("/api/v1/categories/").status_code == 200
    clock.now += 45
    assert eager.get("/api/v1/categories/").status_code == 200


def test_requests_that_come_side_by_side_all_count(clock):
    request = SimpleNamespace(user=SimpleNamespace(pk=1))
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: LocalRateThrottle().allow_request(request, None), range(200))) == 3


def test_messages_are_never_refused_for_their_rate(clock, line, client):
    headers = {"Authorization": f"Bearer {line.secret}"}
    for _ in range(10):
        client.post(
            "/api/v1/messages/", {"sender": "1", "text": "flood"}, "application/json", headers=headers
        )
    assert Message.objects.count() == 10
