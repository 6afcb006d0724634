from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies

from lexicons.errors import InputError
from ranking.lab import extraction
from ranking.lab.examples import Examples
from ranking.lab.extraction import TextFeatures, extract
from ranking.lab.settings import EXTRACTORS, Settings
from ranking.lab.tokens import as_written, tags_of, tokens_of, words_in


def features(text, *kinds, **options):
    return [name.partition(":")[2] for name in TextFeatures(Settings(kinds, **options)).of(text)]


@pytest.mark.parametrize(
    ("text", "kind", "options", "expected"),
    [
        ("No WATER, école", "unigrams", {}, ["no", "water", "ecole"]),
        ("no clean water", "bigrams", {}, ["no clean", "clean water"]),
        ("no clean water", "trigrams", {}, ["no clean water"]),
        ("help! now?", "unigrams", {"punctuation": True}, ["help", "!", "now", "?"]),
        ("children drinking", "unigrams", {"stem": True}, ["child", "drink"]),
        ("there is no fire", "unigrams", {"skip_stop_words": True}, ["no", "fire"]),
        ("in the well", "bigrams", {"skip_stop_words": True}, ["the well"]),
        ("THE CHILDREN ARE DYING!", "pos_unigrams", {}, ["DT", "NNS", "VBP", "VBG"]),
        ("the village", "pos_bigrams", {}, ["BOL DT", "DT NN", "NN EOL"]),
        ("the village", "pos_trigrams", {}, ["BOL DT NN", "DT NN EOL"]),
        ("the children", "word_pos", {"stem": True}, ["the / DT", "child / NNS"]),
        ("it is a pump", "non_stop_word", {}, [""]),
        ("it is!", "non_stop_word", {"punctuation": True}, []),
        ("dlo", "characters", {}, ["_dl", "dlo", "lo_", "_dlo", "dlo_"]),
        ("a b c d", "stretchy", {}, ["a … c", "a … d", "b … d"]),
        (
            "a b c d",
            "stretchy",
            {"stretchy_gap": 1, "stretchy_words": 3},
            ["a … c", "a … c d", "b … d", "a b … d"],
        ),
    ],
)
def test_each_extractor_gives_its_features(text, kind, options, expected):
    assert features(text, kind, **options) == expected


def test_a_feature_is_present_or_counted():
    examples = Examples(["3 days, 4 DAYS"], ["yes"])
    for counts, value in ((False, 1), (True, 2)):
        found = extract(examples, Settings(patterns=[r"\d days"], counts=counts))
        values = dict(zip(found.names, found.counted.toarray()[0], strict=True))
        assert values["unigrams:days"] == values[r"pattern:\d days"] == value


def test_a_column_of_numbers_is_a_quantity_and_any_other_is_nominal():
    columns = {"age": ["1,5", ""], "camp": ["north", "7"]}
    found = extract(
        Examples(["a b", "c"], ["yes", "no"], columns=columns), Settings(["length"], columns=[*columns])
    )
    assert found.names == ["column:camp = north", "column:camp = 7"]
    assert found.measure_names == ["length:", "column:age"]
    np.testing.assert_equal(found.measures, [[2, 1.5], [1, np.nan]])


def test_a_runaway_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(extraction, "PATTERN_SECONDS_EACH", 0.02)
    with pytest.raises(InputError, match="takes too long"):
        features("a" * 80 + "!", patterns=["(a|aa)+$"])


def test_too_many_features_are_refused(monkeypatch):
    monkeypatch.setattr(extraction, "MAX_FEATURES", 2)
    with pytest.raises(InputError, match="too many features"):
        extract(Examples(["a b c"], ["yes"]), Settings())


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"patterns": ["("]}, "not valid"),
        ({"patterns": ["a" * 201]}, "at most 200"),
        ({"patterns": ["((a{999}){999}){999}"]}, "too many repeats"),
        ({"patterns": ["(" * 30 + "a" + ")+" * 30]}, "too many groups"),
        ({"patterns": ["(?x)a{9 9 9}"]}, "verbose"),
        ({"extractors": []}, "at least one"),
        ({"extractors": ["word_pos"], "languages": ["ht"]}, "English only"),
        ({"shortest_characters": 5}, "cannot be longer"),
        ({"folds": 1}, "from 2 to 20"),
    ],
)
def test_bad_settings_name_their_fault(options, complaint):
    with pytest.raises(InputError, match=complaint):
        Settings(**options).check()


def test_a_stem_is_traced_back_to_its_commonest_spelling():
    texts = ["so hungry", "Hungry!", "hungries"]
    assert as_written("unigrams:hungri", texts, Settings(stem=True)) == "hungry"
    assert words_in("word_pos:well / NN") == ["well"]
    assert words_in("bigrams:help !") == words_in("characters:wat") == []


@settings(max_examples=150)
@given(strategies.text(max_size=40), strategies.booleans())
def test_any_text_has_one_tag_for_each_token_and_features_of_its_own(text, punctuation):
    assert len(tags_of(text, punctuation)) == len(tokens_of(text, punctuation))
    options = Settings(EXTRACTORS, punctuation=punctuation, counts=True)
    found = extract(Examples(["no water", text], ["yes", "no"]), options)
    row = found.counted[1]
    stored = {found.names[column]: count for column, count in zip(row.indices, row.data, strict=True)}
    assert stored == Counter(TextFeatures(options).of(text))
