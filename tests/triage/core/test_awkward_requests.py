import pytest

DECISIONS = "/api/v1/decisions/"


@pytest.fixture
def admin(api, make_user):
    return api(make_user("admin"))


def refusal(answer):
    assert answer.status_code == 400
    return answer.json()["detail"]


def test_a_huge_list_is_refused_before_its_items_are_checked(admin):
    body = '{"action": "yes", "messages": [' + "0," * 5000 + "0]}"
    assert "5,000 items" in refusal(admin.generic("POST", DECISIONS, body, "application/json"))


def test_an_oversized_body_is_told_the_limit(admin):
    assert "10 MB" in refusal(admin.generic("POST", DECISIONS, " " * (10 * 2**20 + 1), "application/json"))


def test_a_chunked_body_does_not_pass_for_an_empty_one(admin):
    answer = admin.generic("PATCH", "/api/v1/organisation/", HTTP_TRANSFER_ENCODING="chunked")
    assert "Content-Length" in refusal(answer)


def test_a_complaint_can_quote_a_lone_surrogate(admin):
    assert "action" in refusal(admin.generic("POST", DECISIONS, r'{"action": "\ud800"}', "application/json"))


@pytest.mark.parametrize("address", ["/api/v1/categories/%00/queue/", "/api/v1/places/?q=%00"])
def test_an_address_with_a_nul_is_refused(admin, address):
    assert "malformed" in refusal(admin.get(address))


def test_a_link_that_lost_its_last_slash_still_opens_its_page(pages, supervisor):
    client = pages(supervisor)
    assert client.get("/polls/new?record")["Location"] == "/polls/new/?record"
    for address in ("/polls/ne", "/polls/7/", "/api/v1/polls", "/%2Fexample.org"):
        assert client.get(address).status_code == 404
