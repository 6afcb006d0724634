import json

import pytest


@pytest.fixture
def chats(tmp_path):
    rows = "{0},10,Alpha,Bravo can you fix the pump?,10\n{0},11,Bravo,Which pump?,10\n"
    rows += "{0},12,Alpha,The old pump,\n"
    path = tmp_path / "chats.csv"
    path.write_text("chat,id,speaker,text,reply_to\n" + rows.format("east") + rows.format("west"))
    return path


def test_json_uses_the_ids_of_each_chat(chats, command):
    result = json.loads(command("regions", chats, "--json"))
    assert [(each["chat"], each["start"], each["end"]) for each in result["regions"]] == [
        ("east", "10", "12"),
        ("west", "10", "12"),
    ]
    assert [link["parent"] for link in result["links"]] == ["10", "10", "11"] * 2


def test_the_anonymised_table_names_nobody(chats, command):
    printed = command("regions", chats, "--anonymise")
    assert "Speaker 1; Speaker 2,Speaker 2 can you fix the pump?" in printed
