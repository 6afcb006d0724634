import contextlib
import csv
import io
from datetime import UTC

from hypothesis import example, given
from hypothesis import strategies as st

from ingest.tables.dates import parse_date
from ingest.tables.kinds import read_keywords
from ingest.tables.reader import Upload, read_table
from ingest.tables.values import identifier
from ingest.tables.writer import stream_csv
from lexicons.errors import InputError

letters = st.one_of(
    st.sampled_from('",;\t|\r\n =+@ab1'), st.characters(codec="utf-8", exclude_characters="'\0")
)
texts = st.lists(st.text(letters, max_size=12), min_size=1, max_size=6)
PIECES = [
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    "{",
    "}",
    "[",
    ":",
    " ",
    "\0",
    "é",
    '"text"',
    "text",
    "id",
    "1.5E+11",
]
DATE_PIECES = ["2026", "03", "14", "0", "99", "/", "-", ".", ":", " ", "T", "Z", "+", "Mar", "pm", "GMT", "٣"]


def joined(pieces):
    return st.lists(st.sampled_from(pieces), max_size=20).map("".join)


@given(texts, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_texts_survive_any_separator_and_encoding(texts, separator, encoding):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    table = read_table(Upload("file", content.getvalue().encode(encoding)))
    assert table.column("text") == [text.strip() for text in texts]


@given(texts)
@example(["\t"])
def test_no_exported_cell_starts_a_formula_and_each_reads_back(texts):
    data = b"".join(stream_csv(["id", "text"], enumerate(texts)))
    cells = [row[1] for row in csv.reader(io.StringIO(data.decode(), newline=""))]
    assert not any(cell.lstrip().startswith(("=", "+", "@")) for cell in cells)
    assert read_table(Upload("file", data)).column("text") == [text.strip() for text in texts]


@given(
    st.sampled_from(
        [
            b"",
            b"text\n",
            b"id,text\n",
            b'{"text":',
            b'[{"text":"a"},',
            b"\xff\xfe",
            b"<?xml version='1.0'?><a><b text=",
        ]
    ),
    st.one_of(joined(PIECES).map(str.encode), st.binary(max_size=30)),
    st.sampled_from([(), ("text",)]),
    st.sampled_from([True, False, None]),
)
def test_any_bytes_give_a_whole_table_or_one_clear_line(start, rest, required, has_header):
    try:
        table = read_table(Upload("file", start + rest), required, ("id",), has_header=has_header)
    except InputError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert all(len(cells) == len(table) for cells in table.cells.values())


@given(joined([*',;\n"* .!é\0', "water", "Water", "hint", "exclude", "a" * 101]))
def test_any_keyword_file_gives_named_lists_or_a_refusal(rows):
    with contextlib.suppress(InputError):
        lists = read_keywords(Upload("file", f"category,keyword,strength\nwater,{rows}".encode()))
        assert len({name.casefold() for name in lists}) == len(lists)


@given(joined([*"0159.,+-Ee='\" ", "00", "E+11", "E+99"]))
def test_any_identifier_keeps_its_leading_digit_or_is_refused(cell):
    with contextlib.suppress(InputError):
        assert identifier(cell)[:1] == cell[:1] or not cell[0].isdigit() or cell[0] == "0"


@given(joined(DATE_PIECES))
def test_any_cell_gives_a_date_in_utc_or_a_refusal(cell):
    with contextlib.suppress(InputError):
        assert parse_date(cell, UTC, "day-first").tzinfo is UTC
