import pytest

from ingest.models import Message
from triage.categories.models import Category, Coding, Verdict
from triage.desk.quality import samples
from triage.desk.quality.models import Draw, Sample

TAIL = [f"the pump at camp {number} is dry" for number in range(10)] + [
    f"hello {number}" for number in range(30)
]


@pytest.fixture
def analyst(make_user, make_category, receive):
    make_category("Water", "water")
    make_category("Health", "clinic")
    receive("no water", "water at the clinic", *TAIL)
    return make_user()


def tail_draws(draws):
    return [draw for draw in draws if draw["message"]["text"] in TAIL]


def start(client):
    assert client.post("/api/v1/sample/").status_code == 200
    return client.get("/api/v1/sample/").json()["results"]


def answer(client, draw, *slugs, **fields):
    return client.post(f"/api/v1/sample/{draw['id']}/", {"categories": slugs, **fields})


def missed(client):
    return {row["category"]: row for row in client.get("/api/v1/missed/").json()["results"]}


def test_a_review_estimates_what_is_left_and_ends_at_the_exact_count(analyst, api):
    client = api(analyst)
    assert missed(client)["water"]["missed"] is None
    draws, rounds = start(client), []
    while draws:
        for draw in draws:
            answer(client, draw, *["water"] * ("pump" in draw["message"]["text"]))
        rounds.append(missed(client))
        draws = client.get("/api/v1/sample/").json()["results"]
    early, water, health = rounds[0]["water"], rounds[-1]["water"], rounds[-1]["health"]
    assert 0 <= early["missed"]["low"] < early["missed"]["high"] <= 40 - early["reviewed"]
    assert early["readings_to_halve"] > 0 == water["readings_to_halve"]
    assert (water["tail"], water["reviewed"], water["found"], water["missed"]["high"]) == (40, 40, 10, 0)
    assert (health["tail"], health["found"]) == (41, 0)
    assert Verdict.objects.filter(category__slug="water", answer="yes").count() == 10
    assert Coding.objects.count() == 42


def test_samples_add_up_and_draw_no_message_that_was_read(analyst, api, make_user):
    client, colleague = api(analyst), api(make_user())
    for draw in (read := start(client)[:6]):
        answer(client, draw)
    for draw in start(colleague)[:6]:
        answer(colleague, draw)
    assert missed(client)["health"]["reviewed"] in (11, 12)  # One message is in the head of that queue.
    drawn = set(Draw.objects.filter(sample=Sample.objects.latest("pk")).values_list("message", flat=True))
    assert len(drawn) == 36 and not drawn & {draw["message"]["id"] for draw in read}


def test_an_answer_can_be_replaced_withdrawn_or_unsure(analyst, api):
    client = api(analyst)
    draw = tail_draws(start(client))[0]
    answer(client, draw, "water")
    answer(client, draw, "health")
    assert list(Verdict.objects.filter(answer="yes").values_list("category__slug", flat=True)) == ["health"]
    assert client.delete(f"/api/v1/sample/{draw['id']}/").status_code == 204
    assert draw in client.get("/api/v1/sample/").json()["results"]
    answer(client, draw, "health", unsure=True)
    assert missed(client)["health"]["missed"] is None
    assert not Verdict.objects.exists() and not Coding.objects.exists()


def test_a_colleagues_verdict_stands_and_counts(analyst, api, make_user, decide):
    client = api(analyst)
    draw = tail_draws(start(client))[0]
    decide(make_user(), "yes", draw["message"]["id"], category="health")
    assert answer(client, draw).status_code == 204
    assert Verdict.objects.get(category__slug="health").answer == "yes"
    assert missed(client)["health"]["found"] == 1


def test_only_the_owner_answers_and_only_with_the_samples_categories(analyst, api, make_user):
    draw = start(api(analyst))[0]
    assert answer(api(make_user()), draw).status_code == 404
    assert answer(api(analyst), draw, "nonsense").status_code == 400
    assert api(make_user("viewer")).post("/api/v1/sample/").status_code == 403


def test_restricted_messages_leave_no_trace(
    analyst, api, make_user, make_category, receive, decide, monkeypatch
):
    abuse = make_category("Abuse", "beaten", restricted=True)
    cleared, client = make_user(categories=[abuse]), api(analyst)
    (secret,) = receive("she was beaten at the pump")
    answer(api(cleared), start(api(cleared))[0])
    assert missed(api(cleared))["abuse"]["tail"] == 42
    first, second, *_ = tail_draws(start(client))
    answer(client, second)
    assert set(missed(client)) == {"health", "water"} and missed(client)["health"]["tail"] == 41
    decide(analyst, "move", first["message"]["id"], target="abuse")
    assert answer(client, first).status_code == 404
    hidden = {secret, first["message"]["id"]}
    assert not hidden & {draw.message_id for draw in samples.next_draws(analyst, 99)}
    monkeypatch.setattr("triage.desk.quality.api.BATCH", 99)
    lessons = client.get("/api/v1/categories/water/lessons/").json()["results"]
    assert len(lessons) >= 30 and not hidden & {message["id"] for message in lessons}
    assert client.get("/api/v1/categories/abuse/lessons/").status_code == 404


def test_a_sample_of_an_older_release_is_still_read_and_counted(analyst, api):
    client, water = api(analyst), Category.objects.get(slug="water")
    sample = Sample.objects.create(user=analyst)
    sample.tails.create(category=water, size=40)
    first, second = Message.objects.filter(text__in=TAIL)[:2]
    Verdict.objects.create(message=first, category=water, answer="no", user=analyst)
    done = sample.draws.create(message=first, in_tails_of=[water.pk], status=1, rejected_in=[water.pk])
    sample.draws.create(message=second, in_tails_of=[water.pk])
    (waiting,) = client.get("/api/v1/sample/").json()["results"]
    answer(client, waiting, "water")
    assert missed(client)["water"]["missed"]["estimate"] == 19
    assert {row["estimate"] for row in client.get("/api/v1/counts/").json()["results"]} == {None}
    client.delete(f"/api/v1/sample/{done.pk}/")
    assert not first.verdicts.exists() and missed(client)["water"]["reviewed"] == 1


def test_a_sample_stops_speaking_for_a_category_that_its_reader_is_no_longer_asked_about(analyst, api):
    client = api(analyst)
    first, second, *_ = tail_draws(start(client))
    answer(client, first)
    Category.objects.filter(slug="health").update(archived=True)
    answer(client, second)
    assert [row["reviewed"] for row in missed(client).values()] == [0, 2]


def test_someone_with_only_a_restricted_category_can_sample(make_category, make_user, receive, api):
    client = api(make_user(categories=[make_category("Abuse", "beaten", restricted=True)]))
    receive("he hit her", "hello", "beaten")
    for draw in start(client):
        answer(client, draw, *["abuse"] * ("hit" in draw["message"]["text"]))
    assert missed(client)["abuse"].items() >= {"tail": 2, "reviewed": 2, "found": 1}.items()


def test_empty_screens_say_why(make_user, make_category, api, pages):
    user = make_user()
    assert b"No categories yet" in pages(user).get("/missing/").content
    assert "nothing to sample" in api(user).post("/api/v1/sample/").json()["detail"]
    make_category("Water")
    assert b"Nothing left to review" in pages(user).get("/missing/review/").content
    assert b"Nothing to ask" in pages(user).get("/teach/water/").content


def test_review_and_teaching_work_by_keyboard(browse, analyst, monkeypatch):
    monkeypatch.setattr("triage.desk.quality.views.CATEGORY_KEYS", "1")  # The second must be typed.
    tab, accepted = browse(analyst, "/missing/"), Verdict.objects.filter(answer="yes")

    def press(keys, then_card):
        for key in keys:
            tab.keyboard.press(key)
        tab.wait_for_selector(f"form:visible >> text=Message {then_card} ")

    tab.click("text=Draw a new sample")
    tab.wait_for_selector(".question:focus")
    press(["1", "Enter"], 2)
    assert accepted.get().category.slug == "health"
    press("u", 1)
    assert not accepted.exists()
    press([*"1/wat", "Enter", "Enter"], 2)
    assert accepted.get().category.slug == "water"
    press("u", 1)
    tab.click("text=Stop and see the estimates")
    tab.click("tr:has-text('Health') >> text=Teach")
    tab.wait_for_selector(".question:focus")
    press("y", 2)
    assert accepted.get().category.slug == "health"
    press("j", 3)
    press("u", 2)
    press("u", 1)
    assert not accepted.exists()
