import csv
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lexicons.errors import InputError

FILES = {
    "keywords.csv": "category,keyword\nWater,water\nHealth,clinic\n",
    "messages.csv": (
        'id,text,categories\na,good morning,\nb,"=1+1, the pump broke",water\nc,no water here,water\n'
        "d,the clinic is shut,health\ne,good morning,\nf,the teacher left,school\n"
    ),
    "train.csv": "text,categories\n" + "our pump broke,water\nteacher absent,school\ngood evening,\n" * 8,
    "empty.csv": "text\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)

    return lambda line: command(*line.split(), "--language", "ht")


def queues(output):
    by_category = {}
    for row in csv.DictReader(io.StringIO(output)):
        by_category.setdefault(row["category"], []).append(row)
    return by_category


@pytest.mark.parametrize("method", ["default", "paper", "keywords"])
def test_every_message_is_ranked_once_in_every_category_with_matches_first(run, method):
    output = run(f"rank messages.csv --keywords keywords.csv --method {method}")
    assert output.startswith("category,rank,id,score,keyword_match,text\n")
    assert "'=1+1" in output
    assert {name: rows[0]["id"] for name, rows in queues(output).items()} == {"Water": "c", "Health": "d"}
    for rows in queues(output).values():
        ids, scores = [row["id"] for row in rows], [float(row["score"]) for row in rows]
        assert sorted(ids) == list("abcdef") and ids.index("a") < ids.index("e")
        assert scores == sorted(scores, reverse=True)
        assert [(row["rank"], row["keyword_match"]) for row in rows[:2]] == [("1", "1"), ("2", "0")]


def test_labels_teach_words_and_add_their_own_categories(run):
    ranked = queues(run("rank messages.csv --keywords keywords.csv --train train.csv --top 2"))
    assert list(ranked) == ["Water", "Health", "school"]
    assert [row["id"] for row in ranked["Water"]] == ["c", "b"]
    assert ranked["school"][0]["id"] == "f"


@pytest.mark.parametrize("keywords", ["", "--keywords none.csv"])
def test_labels_alone_are_enough(run, keywords):
    Path("none.csv").write_text("category,keyword\n")
    assert queues(run(f"rank messages.csv --train train.csv --top 1 {keywords}"))["water"][0]["id"] == "b"


def test_a_file_without_messages_gives_only_the_header(run):
    assert run("rank empty.csv --keywords keywords.csv").count("\n") == 1


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("rank messages.csv", "nothing to rank by"),
        ("rank messages.csv --train empty.csv", "categories"),
        ("evaluate messages.csv --keywords other.csv", "no message has a category with keywords"),
    ],
)
def test_a_mistake_is_named(run, line, complaint):
    Path("other.csv").write_text("category,keyword\nfood,rice\n")
    with pytest.raises(InputError, match=complaint):
        run(line)


def test_evaluate_measures_each_method_and_ablation(run):
    methods = json.loads(run("evaluate messages.csv --keywords keywords.csv --train train.csv --json"))[
        "methods"
    ]
    assert list(methods)[:5] == ["keywords", "naive Bayes", "SVM", "paper", "default"]
    assert {"paper, AUC weights", "paper, no prior", "default, no keyword-first"} < set(methods)
    assert methods["default"]["mean"]["average_precision"] == 1 > methods["keywords"]["mean"]["auc"]


def test_evaluate_says_what_it_leaves_out_and_draws_the_replay(run):
    output = run("evaluate messages.csv --keywords keywords.csv --replay --svg curves.svg")
    assert "SVM" not in output and "nothing to learn from: school" in output
    assert "Replay: messages read, of 6" in output and "# default" in output
    assert "readings to a mean recall of 80%" in output and "keywords first" in output
    assert "default" in ElementTree.parse("curves.svg").getroot().itertext()
