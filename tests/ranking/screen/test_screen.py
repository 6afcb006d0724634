import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lexicons.screening import KINDS, ORDINARY, shipped_examples
from ranking.screen.features import Features
from ranking.screen.model import ScreenModel
from ranking.screen.screen import Lesson, Screen, fit_model, shipped_model

WORDS = ["my", "husband", "beats", "me", "water", "يضربني", "😀", "", "sleep with", "12"]
TEXTS = st.lists(
    st.text(max_size=20) | st.lists(st.sampled_from(WORDS), max_size=150).map(" ".join), max_size=5
)


def test_every_example_has_a_known_kind_and_only_one():
    examples = set(shipped_examples())
    assert {kind for _text, kind in examples} == {ORDINARY, *KINDS}
    assert len(dict(examples)) == len(examples)


def test_one_verdict_is_learnt_in_full():
    ordinary = Screen(fit_model([Lesson("kitu kidogo", "fraud", 4)])).probabilities(["kitu kidogo"])[0, 0]
    assert ordinary < 0.05


@settings(max_examples=40)
@given(TEXTS)
def test_a_texts_probabilities_total_one_whatever_it_is_screened_with(texts):
    screen = Screen(shipped_model())
    together = screen.probabilities([*texts, "a last one"])
    np.testing.assert_allclose(together.sum(axis=1), 1, atol=1e-5)
    for text, chances in zip(texts, together, strict=False):
        np.testing.assert_allclose(screen.probabilities([text])[0], chances, atol=1e-5)


def test_a_stored_model_predicts_the_same():
    features, model = Features.of(["he beats me", "no water"]), shipped_model()
    np.testing.assert_array_equal(
        ScreenModel.from_bytes(model.to_bytes()).probabilities(features), model.probabilities(features)
    )
