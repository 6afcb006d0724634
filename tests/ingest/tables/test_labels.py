import pytest

from ingest.tables.labels import read_labels
from lexicons.errors import InputError


@pytest.mark.parametrize(
    ("cells", "wanted", "expected"),
    [
        (["1.0", "FALSE", ""], "", ["yes", "no", ""]),
        (["x", ""], "", ["yes", "no"]),
        (["Water", "water", "food", ""], "", ["Water", "Water", "food", ""]),
        (["food; Water", "food", ""], "water", ["yes", "no", "no"]),
    ],
)
def test_labels_are_read_as_people_write_them(cells, wanted, expected):
    assert read_labels(cells, "label", wanted) == expected


@pytest.mark.parametrize(("wanted", "complaint"), [("", "several labels"), ("tents", "No row has")])
def test_unclear_labels_are_refused(wanted, complaint):
    with pytest.raises(InputError, match=complaint):
        read_labels(["food;water", "food"], "label", wanted)
