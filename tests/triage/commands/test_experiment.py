import json
from functools import partial

import pytest

from lexicons.errors import InputError


@pytest.fixture
def experiment(tmp_path, command):
    rows = [
        f"m{at},{'no water' if at % 2 else 'good news'} {at},{'water' * (at % 2)},north" for at in range(90)
    ]
    path = tmp_path / "labelled.csv"
    path.write_text("\n".join(["id,Message,Labels,Camp", *rows, "odd,no water at all,,south"]))

    return partial(command, "experiment", path, "--folds", 3)


def test_it_reports_scores_features_and_likely_wrong_labels_but_keeps_the_test_closed(experiment):
    report = json.loads(
        experiment("--look-for", "water", "--feature-column", "Camp", "--test", "0", "--json")
    )
    assert list(report["scores"]) == ["cross_validation", "development"]
    assert report["scores"]["cross_validation"]["kappa"] > 0.9
    assert report["features"]["yes"][0]["name"] in ("unigrams:water", "unigrams:no")
    assert report["likely_wrong"] == [{"id": "odd", "label": "no", "predicted": "yes"}]


def test_it_compares_two_learners_in_plain_text(experiment):
    printed = experiment("--look-for", "water", "--against", "pooled", "--keywords", "water", "--final-test")
    assert "logistic \\ pooled" in printed
    assert "\ntest " in printed
    assert "p = 1" in printed


def test_a_missing_column_is_named(experiment):
    with pytest.raises(InputError, match="no “mood” column"):
        experiment("--label", "mood")


def test_it_prints_only_a_label_and_a_score_for_each_new_row(experiment, tmp_path):
    (new := tmp_path / "new.csv").write_text("Ref;What they said\n=1+1;no water here\n;good news\n")
    headings = ["--predict-column", "text=What they said", "--predict-column", "id=Ref"]
    header, wet, dry = experiment("--look-for", "Water", "--json", "--predict", new, *headings).splitlines()
    assert (header, wet[:13], dry[:8]) == ("id,label,score", "'=1+1,yes,0.9", "2,no,0.0")


def test_an_empty_column_is_named(command, tmp_path):
    (path := tmp_path / "a.csv").write_text("Message,label\n" + ",water\n,food\n" * 20)
    with pytest.raises(InputError, match="“Message” is empty"):
        command("experiment", path)
