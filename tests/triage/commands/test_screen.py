import csv

import pytest

from tests.support.encoders import save_model
from triage import environment

MESSAGES = (
    "id,text\na,my uncle forced me to sleep with him\nb,no water here\nc,they want a bribe\nd,\ne,football\n"
)


@pytest.fixture
def screen(tmp_path, monkeypatch, command):
    monkeypatch.setattr(environment, "DATA_DIR", tmp_path / "data")
    (tmp_path / "messages.csv").write_text(MESSAGES)
    return lambda *options: list(
        csv.DictReader(command("screen", tmp_path / "messages.csv", *options).splitlines())
    )


def test_it_decides_on_a_file_alone(screen, tmp_path):
    rows = screen()
    assert list(rows[0]) == ["id", "score", "held", "kind"]
    assert [(row["id"], row["held"], row["kind"]) for row in rows[:3]] == [
        ("a", "1", "abuse"),
        ("b", "0", ""),
        ("c", "1", "fraud"),
    ]
    assert not (tmp_path / "data").exists()


def test_it_uses_a_working_encoder_unless_told_not_to(screen, command, tmp_path):
    by_words = screen()
    command("fetch_encoder", save_model(tmp_path / "model"))
    assert screen() != by_words
    assert screen("--no-encoder") == by_words
    (tmp_path / "data/encoder/model.onnx").write_bytes(b"broken")
    assert screen() == by_words
