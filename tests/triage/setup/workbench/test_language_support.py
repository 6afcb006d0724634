from triage.core.regional import store_settings


def test_the_table_and_its_endpoint_say_what_each_language_lacks(admin, api, pages, receive):
    store_settings(languages=["en", "ha", "ach"])
    client = api(admin)

    def lacks():
        results = client.get("/api/v1/languages/").json()["results"]
        assert all(
            each["advice"].keys() == {k for k, has in each["has"].items() if not has} for each in results
        )
        return {each["code"]: each["advice"].keys() for each in results}

    before = lacks()
    assert before["en"] == {"restricted_keywords"}
    assert {"spelling", "screen_examples", "restricted_keywords"} <= before["ha"]
    assert before["ha"].isdisjoint({"detection", "word_forms", "starter_lists", "urgency_cues"})
    assert len(before["ach"]) == 8
    assert "Set the language of ten of its messages" in pages(admin).get("/start/").text

    lists = {"names": ["Abuse"], "languages": ["en", "ha"], "cleared": [admin.username]}
    assert client.post("/api/v1/starter-lists/", lists).status_code < 300
    receive(*(f"pii pe tye {number}" for number in range(10)), language="ach")
    mended = {code: before[code] - now for code, now in lacks().items()}
    assert mended == {"en": {"restricted_keywords"}, "ha": {"restricted_keywords"}, "ach": {"detection"}}
    assert "Set the language of ten of its messages" not in pages(admin).get("/start/").text
