from lexicons.keywords import Keyword
from triage.categories.learning.refit import Fitting
from triage.categories.matrix.cache import current_matrix


def test_a_restricted_list_leaves_no_trace_in_an_open_model(make_category, receive):
    water = make_category("Water", "water")
    receive(*["no water, the pump is dry"] * 30, *["my uncle is a brute"] * 30, *["hello"] * 30)
    before = Fitting(current_matrix(), [water]).version_for(water).weights
    # A hint hides nothing, so the open model learns from the same messages.
    make_category("Abuse", Keyword("uncle", "hint"), restricted=True)
    assert Fitting(current_matrix(), [water]).version_for(water).weights == before
