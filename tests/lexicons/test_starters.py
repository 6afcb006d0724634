import pytest

from lexicons.keywords import match_spans
from lexicons.starters import STARTER_LANGUAGES, feedback_types, starter_lists
from lexicons.stems import Stemmer

STARTERS = starter_lists()


def strong_hits(texts, starter, language):
    spans = match_spans(texts, [[]] * len(texts), starter.keywords[language], Stemmer(["en", language]))
    return [any(keyword.strength == "strong" for _, _, keyword in hits) for hits in spans]


@pytest.mark.parametrize("language", STARTER_LANGUAGES)
def test_every_list_has_strong_keywords_that_no_exclusion_cancels(language):
    for starter in STARTERS:
        texts = [keyword.text for keyword in starter.keywords[language] if keyword.strength == "strong"]
        assert texts
        assert [
            text for text, hit in zip(texts, strong_hits(texts, starter, language), strict=True) if not hit
        ] == []


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("en", "my children need food, the sun beats me all day", []),
        ("en", "we don't want to die here", []),
        ("en", "I want to kill myself", ["Self-harm"]),
        ("en", "a girl was raped near the latrines", ["Abuse"]),
        ("en", "the teacher beats pupils", ["Violence against children"]),
        ("en", "he asked me for sex to get a card", ["Exploitation by aid staff"]),
        ("fr", "le vent est violent, mes enfants ont faim", []),
        ("fr", "ma fille a été violée", ["Abuse"]),
        ("es", "no quiero morir de hambre", []),
        ("es", "piden un soborno", ["Fraud"]),
        ("ar", "الأطفال يحتاجون طعام", []),
        ("ar", "تعرضت للاغتصاب", ["Abuse"]),
        ("sw", "watoto wana njaa", []),
        ("sw", "nataka kujiua", ["Self-harm"]),
        ("ht", "van an fò, vòlè pran tant nou, lapli ap bat timoun yo", []),
        ("ht", "yo vyole dwa nou, nou pa vle mouri", []),
        ("ht", "yo fè kadejak sou yon tifi", ["Abuse"]),
        ("pt", "não quero morrer de fome, a lei foi violada", []),
        ("pt", "a minha filha foi estuprada", ["Abuse"]),
        ("so", "carruurta way gaajoonayaan", []),
        ("so", "waxay naga rabaan laaluush", ["Fraud"]),
        ("ha", "yara suna jin yunwa", []),
        ("ha", "an yi mata fyade", ["Abuse"]),
        ("am", "ልጆቹ ምግብ የላቸውም", []),
        ("am", "ራሴን ማጥፋት እፈልጋለሁ", ["Self-harm"]),
        ("uk", "я не хочу померти тут, діти голодні", []),
        ("uk", "її зґвалтували", ["Abuse"]),
        ("lg", "abaana tebalina mmere", []),
        ("lg", "omusomesa akuba abayizi", ["Violence against children"]),
    ],
)
def test_restricting_lists_take_only_what_is_theirs(language, text, names):
    restricted = [starter for starter in STARTERS if starter.restricted]
    assert [starter.name for starter in restricted if strong_hits([text], starter, language)[0]] == names


def test_a_keyword_that_languages_share_comes_once():
    texts = [keyword.text for keyword in STARTERS[0].keywords_in(["en", "sw", "ht"])]
    assert texts.count("malaria") == 1
    assert "homa" in texts


@pytest.mark.parametrize("language", STARTER_LANGUAGES)
def test_every_feedback_type_has_a_definition_and_keywords_that_match(language):
    parent, *types = feedback_types()
    assert parent.definitions[language]
    for each in types:
        strong = [keyword.text for keyword in each.words.keywords[language] if keyword.strength == "strong"]
        assert each.definitions[language]
        assert set(strong_hits(strong, each.words, language)) == {True}
