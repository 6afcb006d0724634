import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from lexicons.normaliser import read_corpus
from ranking.urgency.fitting import Examples, fit_urgency, held_out_scores
from ranking.urgency.model import DEFAULT_THRESHOLD, UrgencyModel
from ranking.urgency.paper import LikelihoodRatio, indicative_words
from ranking.urgency.signs import Evidence

PLEAS = [
    "we are trapped under the house please help",
    "My wife is in labour and bleeding, God bless you, thank you",
    "he is going to kill me",
    "our tent is on fire",
    "Nous sommes coincés sous les décombres",
    "Auxilio, mi hijo no respira",
    "نحن محاصرون تحت الأنقاض أنقذونا",
    "Tumekwama juu ya paa, tusaidieni",
    "Anmwe! nou anba dekonb yo",
]
ORDINARY = [
    "Thank you for the water",
    "When will the school open?",
    "Merci beaucoup pour votre travail",
    "Quisiera saber cómo puedo inscribirme",
    "شكرا لكم على المعلومات",
    "Asante kwa msaada wenu",
    "Mwen ta renmen konnen kile lekòl ap louvri",
    "",
]
NAMES = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"]


def examples(urgent, other, **options):
    return Examples.of(Evidence.of(urgent + other), [True] * len(urgent) + [False] * len(other), **options)


def score(model, *texts):
    return model.score(Evidence.of(texts))


def test_on_day_one_pleas_pass_the_threshold_and_ordinary_messages_do_not():
    assert score(UrgencyModel(), *PLEAS).min() >= DEFAULT_THRESHOLD > score(UrgencyModel(), *ORDINARY).max()


@pytest.mark.parametrize(
    "text",
    [
        "i want to kill myself",
        "I don't want to live any more",
        "she was raped",
        "the teacher forced her to have sex",
        "3 children have been left alone in block C",
        "je veux en finir",
        "ma fille a été violée",
        "un enfant est tout seul au marché",
        "me quiero morir",
        "violaron a mi hermana",
        "hay dos niños solos",
        "أريد أن أموت",
        "تعرضت للاغتصاب",
        "طفل وحده في المخيم",
        "nataka kujiua",
        "binti yangu amebakwa",
        "watoto wako peke yao",
        "m anvi touye tèt mwen",
        "yo fè kadejak sou li",
        "gen yon timoun ki pou kont li",
    ],
)
def test_the_gravest_cues_are_always_urgent(text):
    assert Evidence.of([text]).always_urgent().all()


@pytest.mark.parametrize("space", ["\u00a0", "\n", "  "])
def test_the_kind_of_space_changes_no_score(space):
    text = "HELP 3 people are hurt in Kotido"
    assert len(set(score(UrgencyModel(), text, text.replace(" ", space)))) == 1


def test_other_messages_are_left_to_the_threshold():
    others = [*PLEAS, *ORDINARY, "I don't want to die", "a suicide bomber", "violence at the market"]
    assert not Evidence.of(others).always_urgent().any()


def test_labels_teach_a_word_that_no_cue_knows():
    taught = examples(
        [f"locusts reached {name}" for name in NAMES], [f"meeting with {name}" for name in NAMES]
    )
    locusts, meeting = score(fit_urgency(taught, ["en"]), "a locust here", "a meeting here")
    assert locusts > 2 * max(meeting, *score(UrgencyModel(), "a locust here"))


def test_pleas_stay_on_top_after_training_on_other_matters():
    taught = examples(
        [f"storm warning for {name}" for name in NAMES * 5], [f"we love {name}" for name in NAMES * 40]
    )
    model = fit_urgency(taught, ["en"])
    assert score(model, *PLEAS).min() > score(model, *ORDINARY).max()


@pytest.mark.parametrize(
    "labels", [([], []), ([], ["meeting today"]), ([""], []), (["locusts"], ["we are trapped"])]
)
def test_a_few_labels_do_no_harm(labels):
    model = fit_urgency(examples(*labels), ["en"])
    assert np.abs(score(model, *PLEAS, *ORDINARY) - score(UrgencyModel(), *PLEAS, *ORDINARY)).max() < 0.2


def test_an_event_that_was_labelled_freely_does_not_make_its_name_urgent():
    urgent, other = ["kotido news"] * 40 + ["moroto news"] * 10, ["kotido news"] * 10 + ["moroto news"] * 40

    def gap(**options):
        return np.subtract(*score(fit_urgency(examples(urgent, other, **options), []), "kotido", "moroto"))

    assert gap(events=[text.split()[0] for text in urgent + other]) < gap() / 2


def test_a_reloaded_model_scores_the_same():
    model = fit_urgency(examples(PLEAS, ORDINARY), ["en", "fr"])
    assert score(UrgencyModel.from_bytes(model.to_bytes()), *PLEAS).tolist() == score(model, *PLEAS).tolist()


def test_copies_of_a_text_are_held_out_together():
    scores = held_out_scores(examples(NAMES[:4] * 6, NAMES[4:] * 6), LikelihoodRatio)
    assert not scores.any()


def test_the_papers_ratio_is_naive_bayes_with_equal_priors():
    urgent, other = (
        ["deadline today today", "new deadline"],
        ["new file", "discussion file today", "take one"],
    )
    tests = ["deadline file file", "today unknown"]
    words = CountVectorizer()
    bayes = MultinomialNB(fit_prior=False).fit(words.fit_transform(urgent + other), [1, 1, 0, 0, 0])
    expected = np.diff(bayes.predict_log_proba(words.transform(tests))).ravel()
    assert score(LikelihoodRatio(examples(urgent, other)), *tests) == pytest.approx(expected)


def test_the_likelihood_ratio_counts_a_corrected_message_once():
    model, texts = LikelihoodRatio(examples(["trapped here"], ["thanks"])), ["trapped pls", "", "trapped"]
    corrected = Evidence.of(texts, read_corpus(texts, ["en"]))
    assert len(corrected.corpus.ids) > 3
    assert model.score(corrected).tolist() == score(model, *texts).tolist()


def test_indicative_words_leave_out_rare_words_and_figures():
    taught = examples([f"deadline 7 {name}" for name in NAMES], [f"file 8 {name}x" for name in NAMES])
    assert [(word.word, word.urgent) for word in indicative_words(taught, 5)] == [
        ("deadline", True),
        ("file", False),
    ]
