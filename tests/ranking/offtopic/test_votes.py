from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.answers import ANSWER_LANGUAGES
from lexicons.readings import Change
from ranking.offtopic.votes import Ballot, Outcome

POLLS = Path(__file__).with_name("replies.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]
SOURCES = Ballot("Where do you get water?", ["Tap", "Borehole", "River"])


@pytest.mark.parametrize("poll", POLLS, ids=[f"{poll[:2]}-{at}" for at, poll in enumerate(POLLS)])
def test_each_reply_gives_its_vote_or_none_whatever_the_lines_languages(poll):
    heading, *lines = poll.splitlines()
    language, question, *choices = heading.split(" | ")
    wrong = []
    for languages in {("en",), (language,) if language != "en" else ANSWER_LANGUAGES}:
        ballot = Ballot(question, choices, languages)
        for expected, replies in (line.split(": ", 1) for line in lines):
            for reply in replies.split(" / "):
                vote = ballot.read(reply)
                if expected != ("-" if vote.choice is None else str(vote.choice + 1)):
                    wrong.append((reply, expected, vote, languages[:2]))
    assert not wrong


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("We don't have a borehole", Outcome.NO_CHOICE),
        ("I don't know", Outcome.NO_CHOICE),
        ("tap and river", Outcome.UNCLEAR),
        ("maybe river", Outcome.UNCLEAR),
        ("both", Outcome.UNCLEAR),
        ("I don't know what to do", Outcome.SILENT),
        ("the river is far", Outcome.MENTION),
        ("2. My child is dying", Outcome.MENTION),
        ("A man was shot near the borehole", Outcome.REPORT),
        ("the borehole is broken", Outcome.REPORT),
        ("my son in class 2 has no books", Outcome.SILENT),
        ("", Outcome.SILENT),
        ("2. " + "so it goes on " * 5000, Outcome.MENTION),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_no_vote_is_told_apart(reply, outcome):
    assert SOURCES.read(reply).outcome == outcome


def test_corrected_spelling_helps_but_never_replaces_a_label():
    assert SOURCES.read("wi yuz the river", [Change(0, 1, ["we"]), Change(1, 2, ["use"])]).choice == 2
    assert SOURCES.read("2", [Change(0, 1, ["to"])]).choice == 1


WORDS = st.sampled_from(
    [
        "1",
        "2",
        "b",
        "no",
        "yes",
        "not",
        "tap",
        "river",
        "and",
        "but",
        "so",
        "we",
        "use",
        ",",
        ".",
        "?",
        "more",
        "than",
        "30",
        "+",
        "፪",
        "½",
        "²",
        "٣",
    ]
)
TEXTS = st.text(max_size=30) | st.lists(WORDS, max_size=8).map(" ".join)


@settings(max_examples=150)
@given(TEXTS, st.lists(TEXTS, min_size=2, max_size=4), TEXTS)
def test_any_text_gives_one_of_the_choices_or_none(question, choices, reply):
    vote = Ballot(question, choices).read(reply)
    assert vote.choice in (range(len(choices)) if vote.outcome == Outcome.VOTE else [None])


@settings(max_examples=100)
@given(st.lists(WORDS, max_size=6).map(" ".join))
def test_a_greeting_and_capitals_change_no_vote(reply):
    assert SOURCES.read(f"Good morning. {reply.upper()}").choice == SOURCES.read(reply).choice
