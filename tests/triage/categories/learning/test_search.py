import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.categories.learning.search import keywords_to_highlight
from triage.categories.learning.search_syntax import QUOTES, SINGLE_QUOTES, Term, parse_query
from triage.categories.matrix.ledger import changing
from triage.categories.models import Entry

TEXTS = [
    "nou bezwen dlo",
    "nou bezwen manje",
    "dlo ak manje",
    "no water in Port-au-Prince",
    "water, but no food or l'eau d'ici",
    "لا ماء هنا",
]
QUERIES = {
    "dlo OR manje": {0, 1, 2},
    "bezwen dlo OR manje": {0, 1},
    "dlo OR manje OR food": {0, 1, 2, 4},
    "dlo AND manje": {2},
    "food or": {4},
    "OR dlo OR": {0, 2},
    "dlo -manje": {0},
    "dlo - manje": {2},
    "-dlo -manje": {3, 4, 5},
    'water -"no water"': {4},
    "manje OR -nou": {1, 2, 3, 4, 5},
    "“no water”": {3},
    "«\u00a0no water\u00a0»": {3},
    "„no water“": {3},
    "‘no water’": {3},
    "”لا ماء“": {5},
    "”ماء لا“": set(),
    "\u200f-ماء -water -dlo": {1},
    '"no water': {3},
    'no" water': {3, 4},
    "port-au-prince": {3},
    "d'ici l'eau": {4},
    "(dlo OR manj*)": {0, 1, 2},
    "-": set(),
    "#0": set(),
    "#" + "9" * 18: set(),
}


def test_operators_and_quotation_marks(make_user, receive, listed):
    ids, analyst = receive(*TEXTS), make_user()
    found = {query: {ids.index(pk) for pk in listed(analyst, q=query)} for query in QUERIES}
    assert found == QUERIES


def test_an_id_finds_its_message_and_its_case(make_user, receive, listed):
    first, follow_up, other = receive("no water", "still none", "hello")
    with changing() as revision:
        Entry.objects.filter(pk__in=[first, follow_up]).update(case=first, revision=revision)
    analyst = make_user()
    assert set(listed(analyst, q=f"#{first}")) == {first, follow_up}
    assert listed(analyst, q=f"#{follow_up},") == listed(analyst, q=f"#{first} -water") == [follow_up]
    assert set(listed(analyst, q=f"#{follow_up} OR #{other}")) == {follow_up, other}
    assert listed(analyst, q=f"-#{first}") == [other]


def test_a_hidden_message_looks_like_none(make_category, make_user, receive, api):
    make_category("abuse", "beaten", restricted=True)
    hidden, _plain = receive("she was beaten", "hello")
    client = api(make_user())
    for query, count in (("#{}", 0), ("-#{}", 1)):
        answers = [client.get("/api/v1/messages/", {"q": query.format(pk)}).json() for pk in (hidden, 999)]
        assert answers[0] == answers[1]
        assert len(answers[0]["results"]) == count


@pytest.mark.parametrize(
    ("query", "advice"),
    [("a*", "Put * only"), ("-wa*ter", "Put * only"), ("a" * 101, "100 char"), ("a OR " * 13, "12 words")],
)
def test_a_query_that_cannot_run_is_refused_plainly(make_user, api, query, advice):
    answer = api(make_user()).get("/api/v1/messages/", {"q": query})
    assert answer.status_code == 400
    assert advice in answer.text


def test_only_what_is_asked_for_is_highlighted():
    keywords = keywords_to_highlight('dlo OR «no water» -manje -"no food" #12 a* !!')
    assert [keyword.text for keyword in keywords] == ["dlo", "no water"]


words = st.sampled_from(["dlo", "or", "l'eau", "don’t", "port-au-prince", "ماء", "vaccin*", "c7"])
terms = st.one_of(
    st.builds(Term, words, is_excluded=st.booleans()),
    st.builds(Term, id=st.integers(0, 10**12), is_excluded=st.booleans()),
    st.builds(
        Term,
        st.lists(words | st.sampled_from(["OR", "-a", "#1"]), min_size=1, max_size=3).map(" ".join),
        is_phrase=st.just(True),
        is_excluded=st.booleans(),
    ),
)


@given(st.lists(st.lists(terms, min_size=1, max_size=3), max_size=4), st.data())
def test_a_query_reads_back_as_it_was_meant(groups, data):
    def typed(term):
        marks = st.sampled_from(data.draw(st.sampled_from([QUOTES, SINGLE_QUOTES])))
        text = data.draw(marks) + term.text + data.draw(marks) if term.is_phrase else term.text
        return "-" * term.is_excluded + (text or f"#{term.id}")

    assert parse_query("  ".join(" OR ".join(map(typed, group)) for group in groups)) == groups


@given(st.lists(st.sampled_from([*"-#* \"'«’", "OR", "1"]) | st.text(max_size=3)).map("".join))
def test_any_text_can_be_read_and_highlighted(query):
    groups = parse_query(query)
    wanted = {term.text for group in groups for term in group if not term.is_excluded}
    assert all(groups)
    assert {keyword.text for keyword in keywords_to_highlight(query)} <= wanted
