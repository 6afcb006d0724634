import csv
import io
from datetime import UTC, datetime

import numpy as np
import pytest

from triage.analysis.insights.census import Census
from triage.analysis.insights.counts import Counter
from triage.analysis.insights.downloads import CHARTS
from triage.categories.models import Category
from triage.categories.verdicts import set_coding, set_verdicts
from triage.desk.quality.models import Draw

MONDAY, SUNDAY = datetime(2026, 3, 2, 12, tzinfo=UTC), datetime(2026, 3, 1, 12, tzinfo=UTC)
NO_ESTIMATE = {"estimate": None, "low": None, "high": None}


@pytest.fixture
def counts(api):
    def get(user, **query):
        answer = api(user).get("/api/v1/counts/", query)
        assert answer.status_code == 200, answer.content
        return {row["group" if "by" in query else "category"]: row for row in answer.json()["results"]}

    return get


@pytest.fixture
def reader(districts, make_category, make_user, receive, api, monkeypatch):
    """Has read a sample of 60. Of 205 messages 80 are about water, and the keyword finds 45."""
    monkeypatch.setattr("triage.desk.quality.samples.SAMPLE_SIZE", 60)
    water, user = make_category("Water", "water"), make_user()
    texts = ["no water"] * 40 + ["the pump is dry"] * 35 + ["hello"] * 125
    receive(*(f"{text} in Jacmel" for text in texts), received_at=MONDAY)
    receive(*["no water in Delmas"] * 5, received_at=SUNDAY)
    with monkeypatch.context() as patch:
        patch.setattr(np.random, "default_rng", lambda: np.random.Generator(np.random.PCG64(0)))
        assert api(user).post("/api/v1/sample/").status_code == 200
    # In bulk, for speed. The tests of the sample go through its endpoint.
    texts = dict(Draw.objects.values_list("message", "message__text"))
    set_verdicts(user, water, [pk for pk, text in texts.items() if "hello" not in text], "yes")
    set_coding(user, list(texts), [water])
    Draw.objects.update(status=Draw.Status.REVIEWED)
    return user


def test_without_a_sample_there_are_only_confirmed_counts_and_keyword_matches(
    make_category, make_user, receive, decide, counts, pages, listed
):
    water, pumps, user = make_category("Water", "water"), make_category("Pumps", "pump"), make_user()
    Category.objects.filter(pk=pumps.pk).update(parent=water)
    decide(user, "yes", receive("a broken handle", "the pump", "no water", "hello")[0], category="pumps")
    found = counts(user)["water"]
    assert found.items() >= {"confirmed": 1, "keyword_matches": 3, **NO_ESTIMATE}.items()
    assert [len(listed(user, category="water", state=state)) for state in ("accepted", "likely")] == [1, 3]
    page = pages(user).get("/insights/").text
    assert "There is no estimate" in page and "90% interval" not in page


def test_a_sample_gives_everyone_one_estimate_and_small_groups_none(reader, make_user, counts, pages, api):
    water = counts(reader)["water"]
    assert water["confirmed"] < water["low"] <= 80 <= water["high"] < 110
    limited = make_user(categories=Category.objects.all())
    assert counts(make_user("viewer"))["water"] == counts(limited)["water"] == water
    assert api(limited).get("/api/v1/insights/").json()["categories"][0]["counts"].items() <= water.items()
    assert f"({water['low']}–{water['high']})" in pages(reader).get("/insights/?category=water").text
    assert "to halve the intervals: about 68." in pages(reader).get("/missing/").text
    for by, large, small in ("week", "2026-03-02", "2026-02-23"), ("2", "S1", "W3"), ("1", "S", "W"):
        found = counts(reader, by=by)
        assert set(found) == {large, small} and found[large]["low"] <= 75 <= found[large]["high"]
        assert found[small].items() >= {"keyword_matches": 5, **NO_ESTIMATE}.items()
    assert counts(reader, since="2026-03-02")["water"]["high"] == counts(reader, by="place")["S1"]["high"]
    assert counts(reader, state="accepted")["water"].items() >= NO_ESTIMATE.items()
    for by in "9", "nonsense":
        assert api(reader).get("/api/v1/counts/", {"by": by}).status_code == 400

    counter = Counter(Census.for_user(reader, "likely"))
    assert round(counter.shares(Category.objects.get()).sum()) == water["estimate"]

    for chart in CHARTS:
        answer = api(reader).get("/api/v1/insights/download/", {"chart": chart, "category": "water"})
        rows = list(csv.DictReader(io.StringIO(answer.getvalue().decode("utf-8-sig"))))
        if chart in ("categories", "places", "weeks"):
            assert sum(int(row["confirmed"]) for row in rows) == water["confirmed"]
        if chart == "categories":
            assert int(rows[0]["high"]) == water["high"]


def test_an_estimate_follows_new_messages_but_not_held_ones_or_new_keywords(
    reader, make_category, make_user, receive, counts, api, work
):
    abuse = make_category("Abuse", "beaten", restricted=True)
    work()
    before, missed = counts(reader), api(reader).get("/api/v1/missed/").json()
    receive(*["beaten, and no water"] * 6)
    assert counts(reader) == before and api(reader).get("/api/v1/missed/").json() == missed
    cleared = counts(make_user(categories=[abuse], is_limited=False))
    assert cleared["abuse"].items() >= {"confirmed": None, "keyword_matches": 6, **NO_ESTIMATE}.items()
    assert cleared["water"]["estimate"] == before["water"]["estimate"]

    make_category("Water", "pump")
    work()
    assert counts(reader)["water"]["estimate"] == before["water"]["estimate"]
    receive(*["no water"] * 50, *["hello"] * 50)
    later = counts(reader)["water"]
    assert later["low"] <= 130 <= later["high"] and later["estimate"] > before["water"]["high"]


def test_a_field_hides_small_counts_and_what_would_reveal_them(
    ready_made,
    make_category,
    make_user,
    receive,
    counts,
    api,
    pages,
):
    parent, viewer = make_category("Needs"), make_user("viewer")
    for name, women, men in (
        ("water", 9, 2),
        ("food", 8, 7),
        ("tent", 30, 20),
        ("job", 40, 50),
        ("song", 60, 70),
    ):
        Category.objects.filter(pk=make_category(name, name).pk).update(parent=parent if women < 35 else None)
        receive(*[name] * women, fields={"sex": "F"})
        receive(*[name] * men, fields={"sex": "M"})

    def matches(category):
        return [row["keyword_matches"] for row in counts(viewer, by="sex", category=category).values()]

    # The parent less the other children would give the two men, so another child is hidden too.
    assert list(map(matches, ["water", "food", "tent", "needs"])) == [
        [None] * 2,
        [None] * 2,
        [30, 20],
        [47, 29],
    ]
    assert "Who wrote" in pages(viewer).get("/insights/").text
    table = api(viewer).get("/api/v1/insights/download/", {"chart": "fields"}).getvalue().decode()
    assert "sex,M,water,,,,," in table and "sex,M,tent,,20,,," in table
    for narrow in {"q": "water"}, {"ids": "1,2,3"}, {"field": "sex:F"}:
        assert api(viewer).get("/api/v1/counts/", {"by": "sex", **narrow}).status_code == 403
