import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from triage.analysis.lab import experiments
from triage.analysis.lab.models import Experiment

START = "/api/v1/lab/experiments/"


def test_an_experiment_waits_for_the_slow_lane_and_keeps_its_settings(
    api, expert, food, work, upload, in_this_process
):
    in_this_process()
    client = api(expert)
    started = client.post(START, {"category": "food", "learner": "pooled", "seed": 7, "folds": 2}).json()
    url = f"{START}{started['id']}/"
    assert (started["progress"], client.get(url + "results/").status_code) == ("waiting", 409)
    assert (started["settings"]["seed"], started["settings"]["keywords"]) == (7, ["rice"])
    work("lab")
    assert client.get(url + "results/").json()["cross_validation"]["kappa"] == 1
    prediction = client.post(url + "predictions/", {"table": upload(expert)["id"]}).json()["id"]
    work("lab")
    assert client.get(f"/api/v1/lab/predictions/{prediction}/").json()["labels"] == {"no": 24, "yes": 24}


def test_cells_and_features_open_their_messages(api, expert, food, run):
    (odd,) = food.judge(False, ["so hungry in camp, call 0772123456"])
    client, url = api(expert), run(expert)
    assert client.get(url + "results/").json()["cross_validation"]["confusion"] == [[24, 1], [0, 24]]

    def listed(**filters):
        return client.get(url + "messages/", filters).json()["results"]

    assert listed(actual="no", predicted="yes") == listed(wrong=True)
    assert [(line["message"], line["text"][-4:]) for line in listed(wrong=True)] == [(odd, "••••")]
    (hungry,) = client.get(url + "features/", {"q": "Hungry"}).json()["results"]
    assert (hungry["frequency"], hungry["precision"], hungry["recall"]) == (25, 24 / 25, 1)
    assert hungry["weight"] > 0
    assert {line["message"] for line in listed(feature=hungry["id"], actual="yes")} == set(food.yes)


def test_the_final_test_stays_closed_until_it_is_opened(api, expert, food, run):
    client, url = api(expert), run(expert, test=30)
    assert client.get(url + "results/").json()["test"] is None
    assert not client.get(url + "messages/", {"part": "test"}).json()["results"]
    opened = client.post(url + "final-test/").json()["test"]
    assert len(client.get(url + "messages/", {"part": "test"}).json()["results"]) == opened["messages"] > 0


def test_a_stemmed_feature_becomes_a_keyword_as_people_write_it(api, expert, food, run):
    client, url = api(expert), run(expert, stem=True, extractors=["unigrams", "characters"])
    (stem,) = client.get(url + "features/", {"q": "hungri"}).json()["results"]
    assert client.post(url + "keywords/", {"feature": stem["id"]}).json()["keyword"] == "hungry"
    assert food.keywords.filter(text="hungry").exists()
    letters, *_ = client.get(url + "features/", {"kind": "characters"}).json()["results"]
    assert "Only a word" in client.post(url + "keywords/", {"feature": letters["id"]}).json()["detail"]


def test_two_experiments_are_compared_on_the_messages_that_both_have(api, expert, food, run):
    client, blind = api(expert), run(expert, extractors=[], patterns="today\n")
    food.judge(True, ["hungry latecomer"])
    other = client.get(run(expert)).json()["id"]
    both = client.get(blind + "comparison/", {"other": other}).json()
    assert both["first"]["messages"] == both["second"]["messages"] == 48
    assert both["difference"]["p_value"] < 0.001
    assert both["difference"]["favours_second"]
    cell = client.get(
        blind + "messages/", {"other": other, "predicted": "no", "other_predicted": "yes"}
    ).json()
    assert len(cell["results"]) == both["difference"]["matrix"][0][1] > 0


def test_experiments_on_different_labels_are_not_compared(api, expert, food, run, upload):
    other = api(expert).get(run(expert, table=upload(expert)["id"], label_column="mood")).json()["id"]
    assert api(expert).get(run(expert) + "comparison/", {"other": other}).status_code == 400


def test_the_case_and_order_of_the_labels_looked_for_do_not_count(api, expert, run, upload):
    table = {"table": upload(expert)["id"], "label_column": "mood"}
    first, second = (run(expert, **table, look_for=label) for label in ("True;x", "X; true"))
    both = api(expert).get(first + "comparison/", {"other": api(expert).get(second).json()["id"]}).json()
    assert both["first"] == both["second"] and both["first"]["messages"] == 48


def test_an_empty_column_is_named(api, expert, run):
    def send(header):
        file = SimpleUploadedFile("a.csv", f"{header}\n".encode() + b"no water,sad,\nfine,glad,\n" * 12)
        return api(expert).post("/api/v1/lab/tables/", {"file": file}, format="multipart").json()

    assert "“Message” is empty" in send("Notes,Mood,Message")["detail"]
    table = send("Message,Mood,Camp")["id"]
    for fields in {"label_column": "Camp"}, {"label_column": "Mood", "columns": ["Camp"]}:
        assert "“Camp” is empty" in api(expert).get(run(expert, table=table, **fields)).json()["error"]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"category": ""}, "either a category or a table"),
        ({"patterns": "(a"}, "not valid"),
        ({"columns": ["sender"]}, "among those offered"),
        ({"extractors": [""]}, "at least one"),
    ],
)
def test_mistakes_are_refused_at_once(api, expert, make_category, fields, complaint):
    make_category("food")
    assert complaint in api(expert).post(START, {"category": "food", **fields}).json()["detail"]


def test_too_few_verdicts_fail_with_the_reason(api, pages, expert, make_category, run):
    make_category("food")
    failed = api(expert).get(run(expert)).json()
    assert failed["progress"] == "failed"
    assert "there are 0" in pages(expert).get(f"/lab/{failed['id']}/").text


def test_one_that_keeps_crashing_is_given_up(api, expert, food, work, monkeypatch):
    monkeypatch.setattr(experiments, "run_in_subprocess", lambda *_: 1 / 0)
    api(expert).post(START, {"category": "food"})
    for _ in range(3):
        with pytest.raises(ZeroDivisionError):
            work("lab")
    work("lab")
    assert Experiment.objects.get().progress == "failed"


def test_every_page_shows_and_the_form_keeps_the_settings(pages, expert, food, run):
    run(expert)
    run(expert, columns=["hour", "place"], patterns="<b>|hungry", name="<i>", extractors=["bigrams"])
    client, pk = pages(expert), Experiment.objects.first().pk
    shown = {
        "": "Kappa",
        f"new/?like={pk}": "&lt;b&gt;|hungry",
        "new/?category=food": "Naive Bayes",
        f"{pk}/": "Confusion matrix",
        f"{pk}/features/": "&lt;b&gt;|hungry",
        f"{pk}/messages/?feature=0": "Open in the inbox",
        f"{pk}/compare/": "could be chance",
    }
    for path, words in shown.items():
        assert words in client.get(f"/lab/{path}").text


def test_an_expert_builds_a_model_and_adds_a_keyword_in_the_browser(browse, expert, food, work):
    tab = browse(expert, "/lab/")
    tab.get_by_role("button", name="New experiment").click()
    tab.get_by_label("Folds").fill("2")
    tab.get_by_role("button", name="Run").click()
    tab.get_by_role("heading", name="Waiting").wait_for()
    work("lab")
    tab.get_by_role("link", name="Features").click()
    tab.get_by_role("button", name="Add hungry").click()
    tab.locator("tr", has_text="hungry").locator(".badge").wait_for()
    assert food.keywords.filter(text="hungry").exists()
