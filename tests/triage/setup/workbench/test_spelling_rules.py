import pytest

from triage.categories.models import SpellingRule

RULES, EDITS = "/api/v1/spelling-rules/", "/api/v1/spelling-edits/"
NOTICE = "an abbreviation is read wrongly"


@pytest.fixture
def read_as(api, expert, work):
    def read(pk):
        work()
        return api(expert).get(f"/api/v1/messages/{pk}/").json()["read_as"]

    return read


def mark_wrong(client, pk, text):
    return client.post(f"/api/v1/messages/{pk}/wrong-corrections/", {"text": text})


def test_an_analyst_can_say_that_a_correction_is_wrong_and_an_expert_can_take_that_back(
    expert, make_user, api, receive, read_as
):
    (pk,), analyst = receive("we need help from the ppl office"), api(make_user())
    assert "people" in read_as(pk)
    assert mark_wrong(analyst, pk, "office").status_code == 400
    mark_wrong(analyst, pk, "ppl")
    assert "ppl" in read_as(pk)
    (edit,) = api(expert).get(EDITS).json()["results"]
    assert (edit["word"], edit["before"], edit["after"]) == ("ppl", None, "")
    api(expert).post(f"{EDITS}{edit['id']}/revert/")
    assert "people" in read_as(pk)
    assert api(expert).post(f"{EDITS}{edit['id']}/revert/").status_code == 400


def test_abbreviations_may_have_parts_and_may_be_keywords(expert, api, make_category, receive, read_as):
    make_category("health", "hc")
    (pk,) = receive("the H/C in p-au-p and the hc and the hlth/ctr are shut")
    rules = {"h/c": "clinic", "p-au-p": "the capital", "hc": "health centre", "hlth/ctr": "dispensary"}
    saved = [api(expert).post(RULES, {"word": word, "reading": rules[word]}).json() for word in rules]
    assert [rule["word"] for rule in saved] == list(rules)
    assert read_as(pk) == "the Clinic in the capital and the health centre and the dispensary are shut"
    assert api(expert).post(RULES, {"word": "h, c", "reading": "clinic"}).status_code == 400
    api(expert).delete(f"{RULES}{saved[0]['id']}/")
    assert read_as(pk).startswith("the H/C in the capital")


def test_an_experts_rule_stays_and_the_experts_who_may_see_the_message_are_asked(
    expert, cleared, make_category, api, client, receive, read_as
):
    def disputes(user):
        return [each["message"] for each in api(user).get(RULES).json()["results"][0]["disputes"]]

    abuse = make_category("abuse", "raped", restricted=True)
    analyst, insider = api(cleared(abuse)), cleared(abuse, role="expert")
    rule = api(expert).post(RULES, {"word": "h/c", "reading": "health centre"}).json()
    plain, secret = receive("no h/c water", "raped at the h/c")
    client.force_login(expert)
    mark_wrong(analyst, secret, "h c")
    assert NOTICE not in client.get("/spelling/").text
    for _ in range(2):
        mark_wrong(analyst, plain, "h/c")
    assert read_as(plain) == "no health centre water"
    assert (disputes(expert), disputes(insider)) == ([plain], [secret, plain])
    assert NOTICE in client.get("/spelling/").text
    api(expert).delete(f"{RULES}{rule['id']}/disputes/")
    assert (disputes(expert), disputes(insider)) == ([], [secret])
    api(expert).post(RULES, {"word": "h-c", "reading": "clinic"})
    assert disputes(insider) == []
    api(expert).post(f"{EDITS}{api(expert).get(EDITS).json()['results'][0]['id']}/revert/")
    assert SpellingRule.objects.get().reading == "health centre"
