import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lexicons.keywords import Keyword
from triage.analysis.lab import predictions
from triage.analysis.lab.models import PredictedRow, Table
from triage.categories.keywords import edit_keywords
from triage.categories.models import Verdict
from triage.categories.verdicts import import_labels
from triage.governance.protection.erasure import erase_messages
from triage.governance.protection.signals import erasing_number, forgetting

NEEDS = {"Food": "so hungry", "=Shelter": "no tent", "Water": "dry well"}


def file(*lines):
    return SimpleUploadedFile("new.csv", "\n".join(lines).encode())


@pytest.fixture
def predict(api, work):
    """`predict(user, experiment, **fields)` finishes a prediction, and gives its address."""

    def start(user, experiment, **fields):
        answer = api(user).post(f"{experiment}predictions/", fields, format="multipart")
        assert answer.status_code == 200, answer.content
        work("lab")
        return f"/api/v1/lab/predictions/{answer.json()['id']}/"

    return start


@pytest.fixture
def needs(api, expert, run):
    """An experiment with three labels."""
    rows = [f"{text} c{at},{label},{at}" for label, text in NEEDS.items() for at in range(9)]
    table = api(expert).post(
        "/api/v1/lab/tables/", {"file": file("text,need,Age", *rows)}, format="multipart"
    )
    return lambda **fields: run(expert, table=table.json()["id"], label_column="need", **fields)


def listed(client, url, **filters):
    return {row["id"]: row["label"] for row in client.get(f"{url}rows/", filters).json()["results"]}


def downloaded(client, url):
    content = b"".join(client.get(f"{url}download/").streaming_content).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(content)))


def test_a_table_without_labels_gets_one_of_several_for_each_row(api, pages, expert, needs, predict):
    new = file("ID,Message", "48213307,=no tent", '2,"hungry, ring 0772123456"', "x,<b>well")
    client, url = api(expert), predict(expert, needs(), file=new)
    assert client.get(url).json()["labels"] == dict.fromkeys(NEEDS, 1)
    assert listed(client, url, label="Water") == {"x": "Water"}
    header, *rows = downloaded(client, url)
    assert header == ["id", "label", "score", "text"] and all(1 / 3 < float(row.pop(2)) < 1 for row in rows)
    assert rows == [
        ["48213307", "'=Shelter", "'=no tent"],
        ["2", "Food", "hungry, ring ••••••••••"],
        ["x", "Water", "<b>well"],
    ]
    assert "&lt;b&gt;well" in pages(expert).get(url.removeprefix("/api/v1")).text
    assert "no labels" in pages(expert).get(f"/lab/new/?table={Table.objects.first().pk}").text


def test_phone_numbers_are_not_kept_as_ids_and_an_erasure_takes_the_row(api, expert, needs, predict):
    new = file("id,text,phone", "0772123456,no tent,+256772123456", "0772123457,dry well,")
    url = predict(expert, needs(), file=new)
    erasing_number.send(None, number="+256772123456")
    assert listed(api(expert), url) == {"2": "Water"}


def test_only_the_unread_messages_of_the_view_are_predicted_and_nothing_is_decided(
    api, expert, food, run, needs, predict, receive
):
    hungry, glad, _outside = receive("hungry today", "thanks today", "hungry yesterday")
    verdicts = Verdict.objects.count()
    for view in {"q": "today"}, {"query": "q=today&open=1"}:
        url = predict(expert, run(expert), **view)
        assert listed(api(expert), url) == {str(hungry): "yes", str(glad): "no"}
    assert listed(api(expert), predict(expert, needs(), q="today")).keys() == {str(hungry), str(glad)}
    assert Verdict.objects.count() == verdicts


def test_the_model_keeps_the_labels_that_the_experiment_had(api, expert, food, run, predict, receive):
    experiment, (new,) = run(expert), receive("so hungry")
    import_labels({pk: [] for pk in food.yes}, [food])
    food.judge(False, ["so hungry again"] * 30)
    assert listed(api(expert), predict(expert, experiment)) == {str(new): "yes"}


def test_hidden_messages_are_neither_learnt_from_nor_listed_nor_downloaded(
    api, expert, make_user, make_category, food, run, predict, receive
):
    violence = make_category("violence", "assault", restricted=True)
    cleared = make_user("admin", [violence], is_limited=False)
    food.judge(True, [f"assault by Zorvex {at}" for at in range(9)])
    secret, probe, plain, later = receive("assault again", "Zorvex", "Quorbat", "hungry and beaten")
    experiment = run(cleared)
    theirs, mine = predict(cleared, experiment), predict(expert, experiment)
    edit_keywords(None, violence, [Keyword("beaten")])
    assert api(expert).get(theirs).status_code == 404
    assert [
        api(user).get(url).json()["learnt_from"] for user, url in [(cleared, theirs), (expert, mine)]
    ] == [57, 48]
    _header, first, second = downloaded(api(expert), mine)
    assert (first[0], second[0], first[1:]) == (str(probe), str(plain), [*second[1:3], ""])
    assert sum(api(expert).get(mine).json()["labels"].values()) == 2
    texts = {int(row[0]): row[3] for row in downloaded(api(cleared), theirs)[1:]}
    assert texts == {secret: "", probe: "Zorvex", plain: "Quorbat", later: ""}


def test_erasure_and_redaction_take_a_label_away_even_during_the_run(
    expert, food, run, predict, receive, monkeypatch
):
    experiment, (erased, redacted, kept) = run(expert), receive("hungry one", "hungry two", "hungry three")
    waiting = [erased]

    def erase_meanwhile(function, *arguments):
        if waiting:
            erase_messages([waiting.pop()])
        return function(*arguments)

    monkeypatch.setattr(predictions, "run_in_subprocess", erase_meanwhile)
    predict(expert, experiment)
    forgetting.send(None, message_ids=[redacted], person=None)
    assert list(PredictedRow.objects.values_list("message", flat=True)) == [kept]


def test_mistakes_are_refused_at_once_and_keep_no_table(api, expert, needs, predict):
    plain, by_age = needs(), needs(columns=["Age"])
    for experiment, fields, complaint in [
        (plain, {}, "no unread messages"),
        (plain, {"query": "since=soon"}, "since"),
        (plain, {"table": Table.objects.get().pk, "q": "water"}, "Choose one"),
        (plain, {"file": file("id,text", "1,", "2,")}, "“text” is empty"),
        (by_age, {"file": file("text", "no tent")}, "no “Age” column"),
        (by_age, {}, "missing here: Age"),
    ]:
        answer = api(expert).post(f"{experiment}predictions/", fields, format="multipart")
        assert answer.status_code == 400 and complaint in answer.json()["detail"]
    assert Table.objects.count() == 1
    assert listed(api(expert), predict(expert, by_age, file=file("text,age", "dry well,n/a"))) == {
        "1": "Water"
    }
