import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.corpus import Corpus
from lexicons.readings import Change, Reading
from lexicons.urgency_cues import CUE_LANGUAGES, GROUPS, cue_finder, read_cues, urgency_finder


def corpus_of(*texts):
    return Corpus.from_texts(texts)


def groups_in(text, finder=None):
    counts = (finder or cue_finder()).counts(corpus_of(text))[0]
    return {group for group, count in zip(GROUPS, counts, strict=True) if count}


@pytest.mark.parametrize("language", CUE_LANGUAGES)
def test_every_language_has_cues_in_each_group_that_can_fill_the_lane(language):
    assert {group for group, weight in GROUPS.items() if weight > 0.6} <= read_cues(language).keys()


@pytest.mark.parametrize(
    ("cue", "text", "matches"),
    [
        ("can't/cannot move", "I CAN'T move", True),
        ("can't/cannot move", "I can move", False),
        ("injur*", "two injuries", True),
        ("*bakwa", "mtoto amebakwa", True),
        ("dying", "he died", False),
        ("rape", "grapes are ripe", False),
        ("baby ... alone", "baby alone", True),
        ("baby ... alone", "baby has been left alone", True),
        ("baby ... alone", "baby is well but I am alone", False),
        ("baby ... alone", "alone with a baby", False),
        ("حريق", "والحريق كبير", True),
    ],
)
def test_cue_syntax(cue, text, matches):
    assert groups_in(text, urgency_finder([("life", cue)])) == ({"life"} if matches else set())


def test_a_word_that_one_cue_names_still_matches_anothers_wider_pattern():
    assert groups_in("injured", urgency_finder([("life", "injured"), ("injury", "injur*")])) == {
        "life",
        "injury",
    }


@pytest.mark.parametrize(
    "text", ["nobody was injured", "I am dying to know", "price of rape seed", "the children are not alone"]
)
def test_a_cue_inside_an_ignored_phrase_does_not_count(text):
    assert not {group for group in groups_in(text) if GROUPS[group] > 0.5}


@pytest.mark.parametrize(
    ("group", "text"),
    [
        ("forecast", "the storm is heading towards us"),
        ("outage", "umeme umekatika"),
        ("responders", "los bomberos están en el lugar"),
        ("at_large", "le tireur est en fuite"),
        ("first_report", "there's been an explosion"),
        ("aftermath", "an inquiry into the fire"),
        ("dispute", "twòp koripsyon"),
    ],
)
def test_cues_tell_the_stage_of_an_event_and_talk_about_it(group, text):
    assert group in groups_in(text)


@pytest.mark.parametrize(
    ("text", "groups"),
    [
        ("há pessoas soterradas", {"trapped"}),
        ("as crianças ficaram sozinhas", {"child_alone"}),
        ("tenho crianças e estou sozinha", set()),
        ("gabadha waa la kufsaday", {"sexual_violence"}),
        ("ma rabo inaan dhinto", set()),
        ("jaririn ba ya numfashi", {"life"}),
        ("bisa ga labarin, tufa ta zo", set()),
        ("ቤቱ እየተቃጠለ ነው ድረሱልን", {"threat", "rescue"}),
        ("люди під завалами", {"trapped"}),
        ("у мене дитина, я сама", set()),
        ("не хочу жити в гуртожитку", set()),
        ("njagala kwetta", {"self_harm"}),
    ],
)
def test_grave_cues_are_found_in_many_languages_and_leave_their_look_alikes(text, groups):
    assert {group for group in groups_in(text) if GROUPS[group] > 2} == groups


def test_a_gap_spans_neither_two_messages_nor_the_two_readings_of_one():
    finder = urgency_finder([("life", "baby ... alone")])
    assert not finder.counts(corpus_of("my baby", "alone at last")).any()
    corrected = Reading(["alon", "with", "baby"], ["alone", "with", "baby"], [Change(0, 1, ["alone"])])
    assert not finder.counts(Corpus.from_readings([corrected])).any()


WORDS = st.sampled_from(
    ["no", "water", "baby", "alone", "not", "help", "us", "injured", "pa", "gen", "dlo", "x"]
)


@settings(max_examples=40)
@given(st.lists(st.lists(WORDS, max_size=8).map(" ".join), min_size=1, max_size=5))
def test_a_message_has_the_same_cues_in_any_batch(texts):
    alone = [cue_finder().counts(corpus_of(text))[0].tolist() for text in texts]
    assert cue_finder().counts(corpus_of(*texts)).tolist() == alone


@pytest.mark.parametrize(
    ("group", "text"),
    [
        ("sexual_violence", "the landlord sleeps with her by force"),
        ("sexual_violence", "a driver impregnated my niece who is 14"),
        ("sexual_violence", "le voisin abuse de ma soeur"),
        ("sexual_violence", "des hommes violent nos filles"),
        ("sexual_violence", "se acostó conmigo a la fuerza"),
        ("sexual_violence", "li kouche avè m pa fòs"),
        ("sexual_violence", "alilala nami kwa nguvu"),
        ("sexual_violence", "أختي تعرضت لاستغلال جنسي"),
        ("self_harm", "i have swallowed 30 tablets"),
        ("self_harm", "im gonna kms tonight"),
        ("self_harm", "j'ai avalé tous mes cachets"),
        ("self_harm", "me tomé todas las pastillas"),
        ("threat", "he keeps punching me"),
        ("threat", "my father is beating my mother"),
    ],
)
def test_plain_words_for_a_life_at_risk_are_cues(group, text):
    assert group in groups_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "the clinic is 5 kms away",
        "i took 2 tablets as the nurse said",
        "we need impregnated nets",
        "the prices are hitting me hard",
        "a violent storm came",
        "ils violent la loi",
        "il abuse de notre patience",
        "they took our goats by force",
    ],
)
def test_their_near_misses_are_not(text):
    assert not groups_in(text) & {"sexual_violence", "self_harm", "threat"}
