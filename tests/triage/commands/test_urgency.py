import csv
import io

import pytest

from lexicons.errors import InputError

MESSAGES = (
    "id,text,urgent\na,we are trapped help us,no idea\nb,thank you,\nc,locusts here,\nd,she was raped,\n"
)
LABELLED = "text,urgent\n" + "".join(
    f"locusts in field {n},yes\nthank you for visit {n},no\n" for n in range(20)
)


@pytest.fixture
def urgency(tmp_path, command):
    def run(*options, messages=MESSAGES, train=None):
        (tmp_path / "messages.csv").write_text(messages)
        if train:
            (tmp_path / "train.csv").write_text(train)
            options += ("--train", tmp_path / "train.csv")
        printed = command("urgency", tmp_path / "messages.csv", *options)
        header, *rows = csv.reader(io.StringIO(printed))
        assert header == ["id", "score", "urgent"]
        return {name: urgent for name, _score, urgent in rows}

    return run


def test_it_works_without_training_and_ignores_the_files_own_labels(urgency):
    assert urgency() == {"a": "1", "b": "0", "c": "0", "d": "1"}


@pytest.mark.parametrize("method", ["default", "paper"])
def test_it_learns_from_a_labelled_file(urgency, method):
    answer = urgency("--method", method, messages="text\nlocusts in field 3\nthank you\n", train=LABELLED)
    assert answer == {"1": "1", "2": "0"}


def test_a_long_file_is_scored_in_blocks(urgency, monkeypatch):
    monkeypatch.setattr("triage.commands.urgency.BLOCK", 3)
    assert urgency() == {"a": "1", "b": "0", "c": "0", "d": "1"}


def test_the_gravest_cues_pass_any_threshold(urgency):
    assert urgency("--threshold", "1") == {"a": "0", "b": "0", "c": "0", "d": "1"}


@pytest.mark.parametrize(
    ("options", "train", "complaint"),
    [
        (["--method", "paper"], None, "need --train"),
        (["--threshold", "nan"], None, "from 0 to 1"),
        ([], "text,urgent\nhello,0\n", "both urgent messages and others"),
        ([], "text\nhello\n", "urgent"),
        (["--policy", "few-misses"], "text,urgent\nhello,0\nfire,1\n", "needs 10"),
    ],
)
def test_a_mistake_gets_one_clear_line(urgency, options, train, complaint):
    with pytest.raises(InputError, match=complaint):
        urgency(*options, train=train)
