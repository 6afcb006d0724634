import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexicons.corpus import Corpus
from lexicons.errors import InputError
from lexicons.keywords import Keyword, KeywordMatcher, index_words, match_spans
from lexicons.normaliser import Normaliser, read_corpus
from lexicons.stems import Stemmer

STEMMER = Stemmer(["en"])


def matcher_for(keywords, corpus):
    return KeywordMatcher(keywords, STEMMER, index_words(corpus.words, STEMMER))


def matches(keywords, *texts):
    corpus = read_corpus(texts, ["en"])
    return matcher_for(keywords, corpus).matches(corpus.ids, corpus.offsets).tolist()


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    [
        ("rape", "she was raped", True),
        ("rape", "grapes are ripe", False),
        ("école", "ECOLE fermee", True),
        ("ecole", "École fermée", True),
        ("ماء", "لا يوجد الماء", True),
        ("اغتص*", "حالات الاغتصاب", True),
        ("น้ำ", "ไม่มีน้ำดื่ม", True),
        ("น้ำ", "นำทาง", False),
        ("水*", "没有水喝", True),
        ("पानी", "गाँव में पानी नहीं है", True),
        ("पानी", "पान की दुकान", False),
        ("borehole", "bore hole brokn", True),
        ("borehole", "BOREHOLE!!!", True),
        ("bore hole", "two boreholes", True),
        ("abuse", "we took a bus", False),
        ("cholera", "chol\u200dera in camp 4", True),
        ("water", "35 ppl in blok C7 need watr, card 0048-B", True),
        ("0048-B", "35 ppl in blok C7 need watr, card 0048-B", True),
        ("C7", "35 ppl in blok C7 need watr, card 0048-B", True),
        ("ppl", "35 ppl need water", True),
        ("well", "we'll come", False),
        ("eau", "pas d'eau", True),
        ("vaccin*", "no vaccination", True),
        ("generator*", "a new generation", False),
        ("no clean wat*", "there is no clean water", True),
        ("clean water", "water, clean", False),
        ("water", "no\0water\ud800", True),
    ],
)
def test_a_keyword_matches_its_own_forms_only(keyword, text, expected):
    assert matches([Keyword(keyword)], text) == [expected]


def test_a_phrase_does_not_run_into_the_next_message_or_the_corrected_version():
    assert matches([Keyword("clean water")], "all clean", "water here", "water pls, all clean") == [False] * 3


def test_an_exclusion_cancels_only_the_match_inside_it():
    keywords = [Keyword("well"), Keyword("as well", "exclusion")]
    assert matches(keywords, "food as well", "the well is dry as well", "as well") == [False, True, False]


def test_a_hint_hits_but_does_not_match():
    corpus = read_corpus(["my child", "a tent, a tent"], ["en"])
    matcher = matcher_for([Keyword("child", "hint"), Keyword("tents")], corpus)
    assert matcher.hits(corpus.ids, corpus.offsets).toarray().tolist() == [[True, False], [False, True]]
    assert matcher.matches(corpus.ids, corpus.offsets).tolist() == [False, True]
    assert [[corpus.words[number] for number in ids] for ids in matcher.word_ids] == [["child"], ["tent"]]


def test_no_keywords_and_no_messages_are_both_fine():
    assert matches([], "water") == [False]
    assert matches([Keyword("water")]) == []


def test_matching_spans_many_blocks_and_words_newer_than_the_matcher():
    corpus = Corpus.from_sequences([["no", "water"], ["rice"]]).take(np.arange(40_000) % 2)
    matcher = matcher_for([Keyword("no water")], corpus)
    ids = np.where(corpus.ids == corpus.words.index("rice"), 10**6, corpus.ids)
    assert matcher.matches(ids, corpus.offsets[1:]).tolist() == [False, True] * 19_999 + [False]
    assert matcher.hits(ids, corpus.offsets).nnz == 20_000


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["!?"], "no letter"),
        (["a" * 101], "longer than 100"),
        (["wa*er"], "only at its end"),
        (["wa*"], "3 letters"),
        (["water", "loud"], "strong, hint or exclusion"),
    ],
)
def test_a_bad_keyword_is_refused_with_the_reason(arguments, reason):
    with pytest.raises(InputError, match=reason):
        Keyword(*arguments)


def test_spans_point_at_what_was_typed():
    texts = ["Wé nid WATA, the bore  hole is dry as well", "nothing"]
    changes = json.loads(json.dumps([reading.changes for reading in Normaliser(["en"]).read(texts)]))
    keywords = [Keyword("borehole"), Keyword("water"), Keyword("well"), Keyword("as well", "exclusion")]
    first, second = match_spans(texts, changes, keywords, STEMMER)
    assert [(texts[0][start:end], hit.text) for start, end, hit in first] == [
        ("WATA", "water"),
        ("bore  hole", "borehole"),
    ]
    assert second == []


def runs_of(phrase, words):
    return [(at, at + len(phrase)) for at in range(len(words)) if words[at : at + len(phrase)] == phrase]


DIGITS = st.sampled_from("123")


@given(
    st.lists(st.lists(DIGITS, max_size=7)),
    st.lists(st.lists(DIGITS, min_size=1, max_size=3), min_size=2, max_size=4),
)
def test_hits_agree_with_a_plain_search(messages, phrases):
    exclusion, *wanted = phrases
    keywords = [*(Keyword(" ".join(phrase)) for phrase in wanted), Keyword(" ".join(exclusion), "exclusion")]
    corpus = Corpus.from_sequences(messages)

    def hit(phrase, words):
        excluded = runs_of(exclusion, words)
        return any(
            all(start < low or stop > high for low, high in excluded)
            for start, stop in runs_of(phrase, words)
        )

    expected = [[*(hit(phrase, words) for phrase in wanted), False] for words in messages]
    assert matcher_for(keywords, corpus).hits(corpus.ids, corpus.offsets).toarray().tolist() == expected
    spans = match_spans(map(" ".join, messages), [[]] * len(messages), keywords, STEMMER)
    assert list(map(bool, spans)) == list(map(any, expected))
