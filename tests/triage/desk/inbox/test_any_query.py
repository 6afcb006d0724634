from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = [*"\" *-+.'%_\\é水😀\u200f\u0301", "water", "wter", "0772123456", "a" * 70, "1", "f" * 16]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def test_any_search_or_cursor_gets_a_list_or_a_refusal(make_category, receive, api, make_user):
    make_category("water", "water")
    receive("no water", "call 0772123456")
    client = api(make_user(may_see_numbers=True))

    @settings(max_examples=60)
    @given(st.sampled_from(["q", "q", "cursor"]), texts)
    def check(name, text):
        query = {name: f"0-{text}" if name == "cursor" else text}
        assert client.get("/api/v1/categories/water/queue/", query).status_code in (200, 400)

    check()
