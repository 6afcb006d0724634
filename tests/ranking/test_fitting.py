import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from lexicons.errors import InputError
from lexicons.keywords import Keyword
from lexicons.stems import Stemmer
from ranking import learning, space
from ranking.evaluation import BAYES, DEFAULT, KEYWORDS, SVM, Study
from ranking.fitting import CategoryFitter, read_for_ranking
from ranking.keyword_stats import KeywordStats
from ranking.metrics import quality_of, read_to_goal
from ranking.model import METHODS, keyword_first
from ranking.signals import PRIOR_MEANS, KeywordSignals

SUBJECTS = {
    "water": ["water", "borehole", "pump", "thirsty", "jerrycan", "tap"],
    "health": ["clinic", "fever", "nurse", "malaria", "drugs", "cough"],
    "": ["thanks", "football", "music", "greetings", "holiday", "radio"],
}
LISTS = {"water": [Keyword("water")], "health": [Keyword("clinic")]}


def village(size=600):
    """Messages with two words of their subject and five of none."""
    chance = np.random.default_rng(0)
    filler = ["".join(chance.choice(list("bdgklmz"), 4)) for _ in range(80)]
    subjects = chance.choice(list(SUBJECTS), size, p=[0.15, 0.15, 0.7])
    texts = [" ".join([*chance.choice(SUBJECTS[s], 2, False), *chance.choice(filler, 5)]) for s in subjects]
    return texts, {name: subjects == name for name in LISTS}


TEXTS, TRUTH = village()
WATER = TRUTH["water"]


def fitter_for(texts, keywords=LISTS, method="default", labels=None):
    corpus = read_for_ranking(texts, ["en"], keywords, correct=False)
    return CategoryFitter(corpus, Stemmer(["en"]), keywords, method, labels)


def scores_of(fitter, rows=(), labels=(), name="water"):
    return fitter.fit(name, rows, labels).score(fitter.corpus.bag, fitter.matches(name))


def precision(fitter, rows=(), labels=()):
    order = keyword_first(scores_of(fitter, rows, labels), fitter.matches("water"))
    return quality_of(WATER[order]).average_precision


def test_with_no_labels_it_finds_what_keeps_company_with_the_keywords():
    assert precision(fitter_for(TEXTS, method="keywords")) < 0.6
    assert precision(fitter_for(TEXTS)) > 0.85


@pytest.mark.parametrize("method", ["default", "paper"])
def test_labels_alone_are_enough(method):
    assert precision(fitter_for(TEXTS, {}, method), range(300), WATER[:300]) > 0.9


def test_labels_overrule_a_wrong_hint_and_give_usable_probabilities():
    fitter = fitter_for(TEXTS, {"water": [Keyword("water"), Keyword("football", "hint")]})
    assert precision(fitter, range(200), WATER[:200]) > precision(fitter)
    chances = expit(scores_of(fitter, range(200), WATER[:200]))[200:]
    assert chances.sum() == pytest.approx(WATER[200:].sum(), rel=0.25)


@pytest.mark.parametrize("keywords", [LISTS, {}])
def test_verdicts_that_are_all_yes_do_not_make_everything_belong(keywords):
    fitter, rows = fitter_for(TEXTS, keywords), np.flatnonzero(WATER)[:40]
    assert precision(fitter, rows, [True] * 40) > 0.9
    assert np.mean(scores_of(fitter, rows, [True] * 40)[~WATER] > 0) < 0.02


def test_a_misspelt_keyword_outranks_an_unrelated_word():
    scores = scores_of(fitter_for([*TEXTS, "we need watter", "we need pencil"]))
    assert scores[-2] > scores[-1] + 0.5


def test_a_misspelt_keyword_teaches_the_words_beside_it():
    texts = [*TEXTS, "watter gallon", "waterr gallon", "wwater gallon", "gallon", "radio barrel", "barrel"]
    scores = scores_of(fitter_for(texts))
    assert scores[texts.index("gallon")] > scores[texts.index("barrel")]


def rival_weight(keywords, word):
    """The weight that the other categories give a word in Water's prior."""
    fitter = fitter_for(TEXTS, keywords)
    stats = [KeywordStats(fitter.space, fitter.matcher(name)) for name in keywords]
    signals = dict(zip(PRIOR_MEANS, KeywordSignals(fitter.space, stats).of(stats[0]), strict=True))
    return signals["rival categories"].weights[fitter.space.stems.index(word)]


def test_the_words_of_a_category_that_never_meets_this_one_count_against_it():
    wide = {
        "water": [*map(Keyword, SUBJECTS["water"][:3])],
        "health": [*map(Keyword, SUBJECTS["health"][:3])],
    }
    assert rival_weight(wide, "fever") < 0


def test_a_category_inside_another_is_no_rival():
    assert (
        rival_weight({"water": [Keyword("water"), Keyword("pump")], "pumps": [Keyword("pump")]}, "tap") == 0
    )


def test_a_long_link_weighs_no_more_than_a_long_word():
    link = "".join(np.random.default_rng(0).choice(list("abcdefgh"), 60))
    words = fitter_for([*TEXTS, link, link, link[:30], link[:30]]).space
    lengths = dict(zip(words.stems, np.sqrt(words.subwords.power(2).sum(axis=1)).A1, strict=True))
    longest, shorter = sorted(words.stems, key=len)[:-3:-1]
    assert lengths[longest] == pytest.approx(lengths[shorter])


def test_a_hint_raises_a_message_without_making_it_a_match():
    fitter = fitter_for([*TEXTS, "the cistern", "the pencil"], {"water": [Keyword("cistern", "hint")]})
    assert not fitter.matches("water").any()
    assert scores_of(fitter).argmax() == len(TEXTS)


def test_the_common_word_of_a_phrase_is_not_taken_for_a_keyword():
    texts = [f"no {text}" for text in TEXTS] + ["no", "rain", "no rain", "no rain"]
    scores = scores_of(fitter_for(texts, {"water": [Keyword("no rain")]}))
    assert scores[-3] > scores[-4] + 0.5


def test_top_words_include_what_the_list_lacks_but_no_fillers():
    fitter = fitter_for([text + " please we" * int(wet) for text, wet in zip(TEXTS, WATER, strict=True)])
    word_ids, _ = fitter.fit("water", range(600), WATER).top_words(6)
    assert {fitter.corpus.words[word] for word in word_ids} == set(SUBJECTS["water"])


def test_a_new_category_learns_from_what_the_others_accepted():
    labels = {name: (range(600), truth) for name, truth in TRUTH.items()}
    alone, shared = (scores_of(fitter_for(TEXTS, {}, labels=given), name="new") for given in (None, labels))
    needs = WATER | TRUTH["health"]
    assert quality_of(needs[np.argsort(-alone)]).auc < 0.7
    assert quality_of(needs[np.argsort(-shared)]).auc > 0.9


def test_a_large_corpus_is_fitted_on_a_sample(monkeypatch):
    monkeypatch.setattr(space, "SAMPLE_MESSAGES", 200)
    monkeypatch.setattr(learning, "MAX_LABELS_PER_CLASS", 100)
    fitter = fitter_for(TEXTS)
    assert precision(fitter, range(600), WATER) > 0.95
    assert len(fitter.space.sample) == 200


def test_the_same_input_gives_the_same_scores():
    first, second = (scores_of(fitter_for(TEXTS), range(99), WATER[:99]) for _ in range(2))
    assert first.tolist() == second.tolist()


@settings(max_examples=80)
@given(
    st.lists(
        st.lists(st.sampled_from(["water", "waters", "no", "clinic", "น้ำ", "7", "?"]), max_size=3), max_size=6
    ),
    st.lists(st.booleans(), max_size=6),
    st.sampled_from(
        [{}, LISTS, {"water": [Keyword("no water"), Keyword("no", "exclusion"), Keyword("wat*")]}]
    ),
    st.sampled_from([*METHODS, "paper-auc"]),
)
def test_any_tiny_corpus_gives_moderate_scores(messages, labels, keywords, method):
    fitter, labels = (
        fitter_for([" ".join(words) for words in messages], keywords, method),
        labels[: len(messages)],
    )
    scores = scores_of(fitter, range(len(labels)), labels)
    assert len(scores) == len(messages)
    assert (np.abs(scores) < 30).all()


def test_an_unknown_method_is_refused():
    with pytest.raises(InputError, match="not 'magic'"):
        fitter_for([], method="magic")


def test_a_study_never_shows_a_ranker_the_labels_that_it_tests():
    noise = np.random.default_rng(1).random((2, 600)) < 0.3
    study = Study(TEXTS, dict(zip(LISTS, noise, strict=True)), LISTS, ["en"])
    for variant in (DEFAULT, SVM, BAYES):
        assert study.test(variant, np.arange(300), np.arange(300, 600))["water"].auc < 0.6


def test_a_replay_reads_each_message_once_and_learning_shortens_it():
    study = Study(TEXTS, TRUTH, LISTS, ["en"])
    ours, theirs = (study.replay(variant, "water") for variant in (DEFAULT, KEYWORDS))
    assert sorted(ours) == list(range(600))
    assert read_to_goal(WATER[ours]) < read_to_goal(WATER[theirs]) / 3
