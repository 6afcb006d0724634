import pytest


@pytest.fixture
def expert(make_user):
    return make_user("expert")


@pytest.fixture
def change(api):
    """`change(user, "water", "merge", into="wash")` posts to one of a category's endpoints."""

    def post(user, slug, action, **body):
        return api(user).post(f"/api/v1/categories/{slug}/{action}/", body)

    return post


@pytest.fixture
def plan(api):
    """The preview of what `change` would do."""

    def get(user, slug, action, **query):
        answer = api(user).get(f"/api/v1/categories/{slug}/{action}/", query)
        assert answer.status_code == 200, answer.content
        return answer.json()

    return get


@pytest.fixture
def cleared(make_user):
    """`cleared(category, …)` is an analyst who is cleared for those, and works every open category."""
    return lambda *categories, role="analyst": make_user(role, categories, is_limited=False)
