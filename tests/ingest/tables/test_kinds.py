import pytest

from ingest.tables.kinds import read_keywords, read_messages
from ingest.tables.reader import Upload
from lexicons.errors import InputError
from lexicons.keywords import Keyword


def file(content):
    return Upload("file.csv", content.encode())


def test_labels_are_read_only_when_asked_for():
    labelled = file("text,Labels\na, water ;food;water\nb,\n")
    assert read_messages(labelled, labelled=True).categories == [["water", "food"], []]
    assert read_messages(labelled).categories == []


def test_a_comma_parts_categories_only_where_the_file_shows_that_it_does():
    labelled = file('text,categories\na,water\nb,food.\nc,"water, food"\nd,"water, sanitation"\n')
    found = read_messages(labelled, labelled=True).categories
    assert found == [["water"], ["food"], ["water", "food"], ["water, sanitation"]]


def test_a_word_for_nothing_is_no_label():
    labelled = file('text,categories\na,N/A\nb,-\nc,"Water, Repairs, "\n')
    assert read_messages(labelled, labelled=True).categories == [[], [], ["Water", "Repairs"]]


def test_a_cell_of_keywords_splits_at_any_comma_or_line_break():
    found = read_keywords(file('category,keyword\nماء,"مياه، عطش؛ خزان\nصنبور"\n'))
    assert [keyword.text for keyword in found["ماء"]] == ["مياه", "عطش", "خزان", "صنبور"]


def test_keywords_are_grouped_however_their_category_is_typed():
    content = 'category,keyword,strength\nÉcole,"pupil, class",\ne\u0301cole,book,Hint\nÉcole,pupil,strong\n'
    assert read_keywords(file(content)) == {
        "École": [Keyword("pupil"), Keyword("class"), Keyword("book", "hint")]
    }


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (",pump,", "row 2: the category is empty"),
        ("water,pump,very", "row 2: strength"),
        ("water,!!,", "row 2"),
        ("", "no keywords"),
    ],
)
def test_a_bad_keyword_file_is_refused_with_its_row(rows, cause):
    with pytest.raises(InputError, match=cause):
        read_keywords(file(f"category,keyword,strength\n{rows}"))


def test_a_keywords_language_is_tidied_and_must_be_a_code():
    file = "category,keyword,language\nwater,well,{}\n"
    assert read_keywords(Upload("file", file.format("EN.").encode()))["water"][0].language == "en"
    with pytest.raises(InputError, match="not a code"):
        read_keywords(Upload("file", file.format("Portuguese").encode()))
