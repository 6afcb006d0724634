import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

# The most queries that each may make.
BUSY_REQUESTS = {
    "/inbox/?lane=all": 18,
    "/inbox/?category=water": 20,
    "/inbox/?q=water": 21,
    "/inbox/?lane=unsorted": 21,
    "/inbox/rows/?category=water": 12,
    "/inbox/shelves/?category=water": 16,
    "/messages/{pk}/context/": 22,
    "/keywords/water/preview/?text=block": 12,
    "/api/v1/categories/water/queue/": 11,
}


def count_queries(request, *arguments):
    with CaptureQueriesContext(connection) as queries:
        assert request(*arguments).status_code in (200, 204)
    return sum("SAVEPOINT" not in query["sql"] for query in queries)


@pytest.fixture
def pk(make_category, receive, stopped_clock):
    """The first of more messages than a page holds, in more categories than one."""
    for name in ("water", "food", "shelter"):
        make_category(name, name)
    return receive(*(f"{word} in block {number}" for number in range(70) for word in ("water", "mud")))[0]


def test_the_busy_pages_make_few_queries(pk, make_user, pages):
    client = pages(make_user("expert"))
    for url in BUSY_REQUESTS:
        client.get(url.format(pk=pk))
    counts = {url: count_queries(client.get, url.format(pk=pk)) for url in BUSY_REQUESTS}
    assert not {url: count for url, count in counts.items() if count > BUSY_REQUESTS[url]}


def test_so_do_a_claim_a_verdict_and_a_reading(pk, make_user, pages):
    client, verdict = pages(make_user()), {"action": "yes", "messages": [pk], "category": "water"}
    assert count_queries(client.post, f"/api/v1/messages/{pk}/claim/") <= 7
    assert count_queries(client.post, "/api/v1/decisions/", verdict, "application/json") <= 28
    reading = {
        "action": "code",
        "messages": [pk + 2],
        "categories": ["water", "food"],
        "suggested": ["water"],
    }
    assert (
        count_queries(client.post, "/api/v1/decisions/", reading | {"version": 0}, "application/json") <= 43
    )


def test_the_list_of_actions_makes_no_query_for_each(pk, make_user, pages):
    client, counts = pages(make_user()), []
    for message_id in range(pk, pk + 3):
        client.post("/api/v1/decisions/", {"action": "dismiss", "messages": [message_id]}, "application/json")
        counts.append(count_queries(client.get, "/api/v1/decisions/"))
    assert counts == [counts[0]] * 3
