import numpy as np
from scipy import sparse

from lexicons.keywords import Keyword
from ranking.keyword_records import keyword_records

KEYWORDS = [Keyword("water"), Keyword("well"), Keyword("dry", "hint")]


def records(*groups):
    """Each group is the keywords that hit, the verdict, and the number of such messages."""
    rows = [(words.split(), verdict) for words, verdict, count in groups for _ in range(count)]
    hits = sparse.csr_matrix([[keyword.text in words for keyword in KEYWORDS] for words, _ in rows])
    verdicts = np.array([verdict for _, verdict in rows])
    return keyword_records(KEYWORDS, hits, verdicts == "yes", verdicts == "no")


def test_precision_counts_only_messages_with_a_verdict():
    water, well, _ = records(("water", "yes", 300), ("water", "no", 100), ("water well", "", 50))
    assert (water.matches, water.judged, water.precision) == (450, 400, 0.75)
    assert water.interval[0] < 0.75 < water.interval[1]
    assert well.precision is None


def test_a_keyword_that_is_right_only_beside_another_is_noisy():
    water, well, _ = records(("water well", "yes", 40), ("well dry", "no", 12))
    assert well.precision > 0.7
    assert well.noisy and not water.noisy


def test_a_few_refusals_and_hints_bring_no_offer():
    assert not any(record.noisy for record in records(("well", "no", 4), ("dry", "no", 50)))
