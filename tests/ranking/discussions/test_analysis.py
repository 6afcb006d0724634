import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.errors import InputError
from ranking.discussions.analysis import MAX_LINES, analyse
from ranking.discussions.names import anonymise
from ranking.discussions.utterances import Utterance

ALPHA, BETA, PHONE = "Alpha North", "Dr Bêta-Écho South", "+256 700 123456"
PUMP = [
    (ALPHA, "The borehole pump has failed. Does anyone have a spare seal?"),
    (BETA, "Alpha, which pump is it?"),
    (ALPHA, "The hand pump behind the school"),
    (PHONE, "We have a seal for that pump, but no truck"),
    (BETA, "@256700123456 you can take our lorry"),
    (PHONE, "Good idea, thanks"),
]
GREETINGS = [(ALPHA, "Good morning all"), (BETA, "Hello Alpha"), (PHONE, "hi everyone")]


def chat(lines, pause=60):
    return [Utterance(str(at), speaker, text, at * pause) for at, (speaker, text) in enumerate(lines)]


def test_the_work_is_a_region_and_the_greetings_are_not():
    (region,) = analyse(chat(GREETINGS + PUMP + GREETINGS)).regions
    assert (region.start, region.end) == (3, 8)


def test_linked_greetings_count_for_nothing():
    assert analyse([line._replace(reply_to=("0",)) for line in chat(GREETINGS)]).score(0, 2) == 0


def test_a_monologue_is_no_collaboration():
    assert analyse(chat([(ALPHA, text) for _, text in PUMP])).regions == []


@pytest.mark.parametrize("pause", [30, 1800])
def test_replies_follow_first_names_and_phone_numbers_at_any_pace(pause):
    found = analyse(chat(PUMP, pause))
    parents = [link.parent for link in found.links]
    assert parents.pop(3) in (0, 2)  # The offer of a seal answers either of Alpha's lines.
    assert parents == [0, 0, 1, 3, 4]
    assert found.threads == [[0, 1, 2, 3, 4, 5]]


def test_explicit_links_are_kept_however_far_they_reach():
    lines = chat(PUMP * 20)
    for at, parents in {100: ("2",), 101: ("101",), 102: ("gone",), 103: ("101", "102")}.items():
        lines[at] = lines[at]._replace(reply_to=parents)
    found = analyse(lines)
    assert [link.parent for link in found.links[100:104]] == [2, 101, 102, 102]
    assert any({101, 102, 103} <= set(thread) for thread in found.threads)


def test_topic_keywords_favour_talk_about_them():
    football = [(speaker, text.replace("pump", "ball")) for speaker, text in PUMP]
    lines = chat(PUMP + GREETINGS + football)
    for topic, starts in (("pumps", range(6)), ("ball", range(9, 15))):
        assert analyse(lines, [topic], max_length=6).regions[0].start in starts


def test_a_synonym_joins_two_lines():
    def score(word):
        lines = chat([(ALPHA, "truck ready"), (BETA, f"{word} loaded")])
        return analyse([line._replace(reply_to=(line.id,)) for line in lines]).score(0, 1)

    assert score("lorries") == score("truck") > score("tent") == 0


def test_limits_are_refused_clearly():
    with pytest.raises(InputError, match="100,000 lines"):
        analyse(chat(PUMP[:1]) * (MAX_LINES + 1))
    with pytest.raises(InputError, match="characters"):
        analyse(chat([(ALPHA, "x" * 10_000)]) * 2000)
    with pytest.raises(InputError, match="2 to 60"):
        analyse(chat(PUMP), max_length=61)
    with pytest.raises(InputError, match="two lines"):
        analyse(chat(PUMP)).score(2, 2)


@settings(max_examples=30)
@given(st.lists(st.sampled_from(PUMP) | st.tuples(st.text(max_size=5), st.text(max_size=20)), max_size=15))
def test_any_chat_gets_consistent_links_threads_and_scores(lines):
    found = analyse(chat(lines))
    assert all(0 <= link.parent <= link.line for link in found.links)
    assert sorted(line for thread in found.threads for line in thread) == list(range(len(lines)))
    for start, end, score in found.regions:
        assert found.score(start, end) == pytest.approx(score)
    assert len(anonymise(chat(lines))) == len(lines)


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("ask ALPHA NORTH or north's driver", "ask Speaker 1 or Speaker 1's driver"),
        ("Bêta-Écho South, merci beta", "Speaker 2, merci Speaker 2"),
        ("@256700123456 or 0700-123-456", "@Speaker 3 or Speaker 3"),
        ("call +509 3712 3456 or a.b@example.org", "call [number] or [contact]"),
        ("@\u2068Silent Member\u2069 and @\u2068Alpha North\u2069", "@[contact] and @Speaker 1"),
        ("Will says we will go", "Speaker 4 says we will go"),
        ("250 kits by 2026-03-14", "250 kits by 2026-03-14"),
        ("open 10.30-11.30 in 2025-2026", "open 10.30-11.30 in 2025-2026"),
        ("0772/999/888, (0772) 999888 or tel0772\n999888", "[number], [number] or tel[number]"),
        ("@\u2068+256 700 123456\u2069 or ٠٧٠٠١٢٣٤٥٦", "@Speaker 3 or Speaker 3"),
    ],
)
def test_anonymising_reaches_inside_the_texts(text, hidden):
    lines = anonymise(chat([(ALPHA, text), (BETA, ""), (PHONE, ""), ("Will Stores", "")]))
    assert [line.speaker for line in lines] == [f"Speaker {number}" for number in (1, 2, 3, 4)]
    assert lines[0].text == hidden


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Water is short, who will lead the team?", None),
        ("Logistics: we need a driver for the stores", None),
        ("l'eau manque, I hope not for long", None),
        ("ask the water team lead or @water", "ask the Speaker 1 or @Speaker 1"),
        ("john has the logistics plan", "Speaker 2 has the logistics plan"),
        ("driver, come. Hope is here, thanks hope", "Speaker 3, come. Speaker 4 is here, thanks Speaker 4"),
    ],
)
def test_anonymising_leaves_the_ordinary_words_of_a_name(text, hidden):
    speakers = ["Water Team Lead", "John Logistics Stores", "Driver", "Hope Long", "Équipe Eau"]
    assert anonymise(chat([(name, text) for name in speakers]))[0].text == (hidden or text)
