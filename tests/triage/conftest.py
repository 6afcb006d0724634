import pytest


@pytest.fixture
def listed(api):
    """`listed(user, category="water")` is the ids that the API lists for those filters, in order."""

    def ids_for(user, **filters):
        answer = api(user).get("/api/v1/messages/", filters)
        assert answer.status_code == 200, answer.content
        return [message["id"] for message in answer.json()["results"]]

    return ids_for


@pytest.fixture
def decide(api):
    def post(user, action, *messages, **fields):
        return api(user).post("/api/v1/decisions/", {"action": action, "messages": messages, **fields})

    return post
