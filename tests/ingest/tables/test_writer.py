import csv
import io
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from ingest.tables import writer
from ingest.tables.reader import Upload, read_table
from ingest.tables.writer import stream_csv, stream_xlsx, write_csv
from lexicons.errors import InputError

TEXTS = ["=1+1", "+256772123456", "لا يوجد ماء", "bell\x07 and nul\x00", "_x0041_", "007", "http://a.example"]


def sheets_of(chunks):
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(b"".join(chunks)))
    return [
        workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
    ]


def test_text_that_starts_like_a_formula_is_guarded_but_a_negative_score_is_not():
    stream = io.StringIO()
    write_csv(stream, ["a"], [["=1+1"], ["+256"], ["-2+3"], ["@x"], [" =1"], [-1.5], ["-1.5"], ["a\rb"]])
    assert stream.getvalue() == "a\n'=1+1\n'+256\n'-2+3\n'@x\n' =1\n-1.5\n-1.5\n\"a\rb\"\n"


def test_a_csv_download_is_marked_as_utf8_and_carries_its_tags():
    data = b"".join(stream_csv(["id", "text"], [[1, "ماء"]], ["#meta+id", "#description"]))
    assert data.decode() == "\ufeffid,text\r\n#meta+id,#description\r\n1,ماء\r\n"


def test_xlsx_cells_stay_the_text_that_was_sent():
    [rows] = sheets_of(stream_xlsx(["text"], [[text] for text in TEXTS]))
    assert rows == [[text] for text in ["text", *TEXTS]]


def test_markup_in_a_text_cannot_become_part_of_the_workbook():
    [rows] = sheets_of(stream_xlsx(["text"], [["<r></is></c><c><f>1+1</f></r>"], ["after"]]))
    assert [row[0].strip() for row in rows] == ["text", "<r></is></c><c><f>1+1</f></r>", "after"]


def test_rows_past_a_full_sheet_are_not_silently_dropped(monkeypatch):
    monkeypatch.setattr(writer, "XLSX_SHEET_ROWS", 3)
    with pytest.raises(InputError, match="more rows than a sheet"):
        list(stream_xlsx(["text"], [[letter] for letter in "abc"]))


def test_an_export_can_be_read_back():
    for stream in (stream_csv, stream_xlsx):
        data = b"".join(stream(["id", "text"], enumerate(TEXTS), ["#meta+id", "#description"]))
        assert read_table(Upload("export", data)).column("text") == [text.replace("\0", "") for text in TEXTS]


def test_dates_are_date_cells_in_a_workbook_and_keep_their_offset_in_csv():
    moment = datetime(2026, 3, 14, 18, 30, 5, tzinfo=ZoneInfo("Africa/Kampala"))
    rows = [(moment, moment.date())]
    book = CalamineWorkbook.from_filelike(io.BytesIO(b"".join(stream_xlsx(["at", "day"], rows))))
    cells = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1]
    assert cells == [moment.replace(tzinfo=None), moment.date()]
    assert b"2026-03-14 18:30:05+03:00,2026-03-14" in b"".join(stream_csv(["at", "day"], rows))


CELLS = st.text(',"\r\n\t =-a1\0é', max_size=4) | st.none() | st.integers() | st.floats() | st.booleans()


@given(st.lists(st.lists(CELLS, min_size=1, max_size=3), min_size=1))
def test_csv_is_written_as_the_standard_library_writes_it(rows):
    expected = io.StringIO()
    csv.writer(expected).writerows(map(writer.guard, row) for row in rows)
    assert b"".join(stream_csv(rows[0], rows[1:])).decode("utf-8-sig") == expected.getvalue()
