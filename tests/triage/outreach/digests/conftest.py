from datetime import timedelta

import pytest

from tests.support.gazetteers import load_districts
from triage.outreach.digests.models import Digest


@pytest.fixture
def subscribe(settings, api, make_user, make_category, receive, line):
    """Adds a digest of Léogâne, and some messages on the day before it is due."""
    settings.EMAIL_ENABLED, settings.TIME_ZONE = True, "Africa/Kampala"
    load_districts()
    make_category("Water", "water")
    make_category("Abuse", "beaten", restricted=True)

    def add(address):
        answer = api(make_user("supervisor")).post("/api/v1/digests/", {"address": address, "place": "W1"})
        digest = Digest.objects.get(pk=answer.json()["id"])
        texts = "water in Leogan", "hello from Leogan", "water in Jacmel", "beaten, no water, Leogan"
        receive(*texts, received_at=digest.due_at - timedelta(days=1))
        return digest

    return add


@pytest.fixture
def announce(api, supervisor):
    """Posts news for the digests of a place."""

    def post(place, text):
        group = api(supervisor).post("/api/v1/groups/", {"place": place}).json()["id"]
        return api(supervisor).post("/api/v1/announcements/", {"group": group, "text": f"[nosms] {text}"})

    return post
