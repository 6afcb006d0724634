import csv
import io
import json
import zipfile

import pytest
import xlsxwriter

from ingest.tables import limits, reader
from ingest.tables.preview import Preview
from ingest.tables.reader import Upload, read_table
from ingest.tables.spreadsheets import read_workbook
from lexicons import translation
from lexicons.errors import InputError

CLEAN = 'id,sender,text\n1,256772123456,"école fermée, no water"\n2,256772123457,a; b\n'
EXPECTED = [("1", "256772123456", "école fermée, no water"), ("2", "256772123457", "a; b")]


def read(content, required=("text",), optional=("id", "sender"), **options):
    data = content.encode() if isinstance(content, str) else content
    return read_table(Upload("messages", data), required, optional, **options)


def messages(content):
    return [(row["id"], row["sender"], row["text"]) for row in read(content)]


def separated_by(separator, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


def xlsx(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def ods(rows):
    def cell(text):
        return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="A">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


RECORDS = [{"id": int(id_), "from": int(sender), "body": text} for id_, sender, text in EXPECTED]
SAME_AS_CLEAN = {
    "semicolons": separated_by(";"),
    "tabs": separated_by("\t"),
    "all quoted": separated_by(",", quoting=csv.QUOTE_ALL),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": separated_by("\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "title": "Messages\n\nExported,today\n" + CLEAN,
    "separator line": "sep=;\n" + separated_by(";"),
    "empty rows": CLEAN.replace("\n2", "\n\n  \n,,\n2") + ",,\n",
    "synonyms": CLEAN.replace("id,sender,text", "Message ID, FROM ,Body"),
    "numbers with a point": CLEAN.replace("1,256772123456", "1.0,256772123456.00"),
    "numbers with an exponent": CLEAN.replace("256772123456", "2.56772123456E+11"),
    "numbers forced to text": CLEAN.replace("256772123456", '="256772123456"'),
    "totals": CLEAN + "Total,2,\n",
    "HXL tags": CLEAN.replace("text\n", "text\n#meta+id,#contact+phone,#description\n"),
    "units": CLEAN.replace("text\n", "text\n-,(mobile),\n"),
    "two files joined": CLEAN.replace("\n2", "\nid,sender,text\n2"),
    "French headings": CLEAN.replace("id,sender,text", "Identifiant,Numéro de téléphone,Texte du message"),
    "Arabic headings": CLEAN.replace("id,sender,text", "المعرف,رقم الهاتف,نص الرسالة"),
    "NUL": CLEAN.replace("no water", "no\0 water"),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON list": json.dumps(RECORDS, indent=2),
    "XLSX": xlsx(Notes=[["Read me"]], Data=[["Title"], [], list(RECORDS[0]), *(r.values() for r in RECORDS)]),
    "ODS": ods([("id", "sender", "text"), *EXPECTED]),
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_a_file_as_people_save_it_reads_as_the_clean_one(form):
    assert messages(SAME_AS_CLEAN[form]) == EXPECTED


def test_a_file_of_one_column_keeps_its_commas_semicolons_and_quotes():
    texts = ["water, food, tents", "a;b;c", '"Help" she said', "sms, please", "#help", "Total"]
    content = "Message\n" + "\n".join(texts) + '\n"two\nlines, quoted"\n'
    assert read(content).column("text") == [*texts, "two\nlines, quoted"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them_but_ids_count_data_rows():
    for content in ("Title\n\ntext,place\na,x\n\nb,y\n", xlsx(A={2: ["text"], 3: ["a"], 5: ["b"]})):
        table = read(content)
        assert [row.number for row in table] == [4, 6]
        assert table.ids() == ["1", "2"]


def test_our_own_name_for_a_column_wins_over_a_synonym():
    assert read("message,text\na,b\n").cells == {"message": ["a"], "text": ["b"]}


def test_a_column_can_be_chosen_or_left_out():
    table = read("Q1,From\nwater,Kotido\n", chosen={"text": "Q1", "sender": ""})
    assert table.cells == {"text": ["water"], "From": ["Kotido"]}


def test_any_table_can_be_read_under_its_own_headings():
    table = read("Survey\n\nAge;Answer\n7;a, b\n8;c\n9;d\n10;e\n", (), ())
    assert table.cells == {"Age": ["7", "8", "9", "10"], "Answer": ["a, b", "c", "d", "e"]}


def test_a_rapidpro_export_gives_the_incoming_messages_of_every_sheet():
    header = [
        "Date",
        "Contact UUID",
        "Contact Name",
        "URN Scheme",
        "URN Value",
        "Direction",
        "Text",
        "Labels",
    ]
    first = ["2026-03-04 10:00:00", "c1", "", "tel", "+256772123456", "IN", "'=)", "Spam"]
    answer = ["2026-03-04 10:00:01", "c1", "", "tel", "+256772123456", "OUT", "Thank you", ""]
    second = ["2026-03-05 10:00:00", "c1", "", "tel", "+256772123456", "IN", "no water", ""]
    export = xlsx(**{"Messages 1": [header, first, answer], "Messages 2": [header, second]})
    table = read(export, optional=("id", "sender", "sent_at", "categories"))
    assert table.column("text") == ["=)", "no water"]
    assert table.column("sender") == ["+256772123456"] * 2
    assert not {"id", "categories"} & set(table.columns)
    assert (table.outgoing_count, table.where(1)) == (1, "row 2 of sheet “Messages 2”")


@pytest.mark.parametrize("cells", [("1", "0"), ("Yes", "no"), ("TRUE", "FALSE"), ("1.0", "0.0"), ("x", "")])
def test_labels_are_read_in_their_usual_spellings(cells):
    table = read("text,Off-topic\na,{}\nb,{}\n".format(*cells), ("text", "off_topic"))
    assert table.column("off_topic") == ["1", "0"]


def test_a_label_column_that_was_not_asked_for_is_not_judged():
    assert len(read("text,urgent\na,perhaps\n")) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("id,note\n1,a\n", "no “text” column; its header has “id”, “note”"),
        ("text,text\na,b\n", "two columns are called “text”"),
        ("sender,text\n1,a\n2.56772E+11,b\n", "row 3: sender “2.56772E+11” was rounded"),
        (xlsx(A=[["id", "text"], [726938031488417792, "a"]]), "row 2: id “7.26938031488418E+17” was rounded"),
        ("id,text\n1,water, food\n", "row 2: it has more cells than the header"),
        ('id,text\n1,"water\n2,food\n3,"a, b"\n', "line 2 opens a quote"),
        ('id,text\n1,a\n2,"cut sho', "line 3 opens a quote"),
        ("text,urgent\na,perhaps\n", "row 2: urgent “perhaps” is neither yes nor no"),
        ("text,urgent\na,0\nb,\n", "row 3: urgent is empty"),
        ('{"text": "a"}\n{"text": \n', "line 2 is not valid JSON"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
        ('<?xml version="1.0"?>\n<smses>\n<sms body="a">\n</smses>', "line 4 is not valid XML"),
        ('<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a/>', "declares entities"),
        ("text\n" + "a" * 200_000, "line 2 has a cell of more than"),
        ("text\nلا يوجد الماء في المخيم\n".encode("cp1256"), "save it as “CSV UTF-8”"),
        (xlsx(A=[["text"]])[:-30], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError) as refusal:
        read(content, optional=("id", "sender", "urgent"))
    assert cause in str(refusal.value)


def test_a_refusal_is_in_the_users_language(monkeypatch):
    monkeypatch.setattr(translation, "_translators", [str.upper])
    with pytest.raises(InputError, match="messages: IT IS EMPTY"):
        read("")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("+256772123456,2026-03-14,no water here\n0772 123457,2026-03-15,SMS\n", ["no water here", "SMS"]),
        ("no water, no food\nhelp us\nthanks\n", ["no water, no food", "help us", "thanks"]),
        ("1;no water\n2;no food\n", ["no water", "no food"]),
        (xlsx(Notes=[["Read this first"]], Data=[["text"], ["no water"]]), ["no water"]),
        ("Report of 2026-03-14\n\nphone,text\n+256772123456,no water\n", ["no water"]),
    ],
    ids=range(5),
)
def test_a_file_without_a_header_keeps_its_first_row(content, expected):
    assert read(content, has_header=None).column("text") == expected


def test_the_preview_names_all_that_is_left_out():
    book = xlsx(May=[["Report"], ["Phone", "Body", "Notes"], ["1", "a", "x"]], June=[["Q1"], ["b"]], Empty=[])
    assert Preview.of(read(book)).remarks == [
        "Sheets left out, since they are hidden or lack a needed column: “June”.",
        "Rows above the header, left out: 1.",
        "Sheets read: “May”.",
        "Columns used: “Phone” (sender), “Body” (text).",
        "Columns left out: “Notes”.",
    ]


def test_a_lenient_table_lists_bad_rows_and_keeps_going():
    table = read("sender,text\n2.5E+11,a\n1,b,c\n2,d\n", lenient=True)
    assert sorted(rejection.where for rejection in table.rejections.values()) == ["row 2", "row 3"]
    assert table.column("text")[2] == "d"


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("MAX_ROWS", "text\na\nb\nc\nd\n", "more than 3 rows"),
        ("MAX_COLUMNS", "text,a,b,c\n", "more than 3 columns"),
        ("MAX_ROW_LENGTH", "text\nabcdefgh\n", "line 2 starts a row of more than"),
        ("MAX_JSON_LIST_BYTES", '[{"text": "a"}]', "save it as JSON Lines"),
        ("MAX_CELLS", "text,a\n1\n2\n", "more than 3 cells"),
        ("MAX_CELLS", '{"text": "a"}\n{"b": 1}\n', "more than 3 cells"),
        ("MAX_UNPACKED_BYTES", xlsx(A=[["text"]]), "too large to unpack"),
        ("MAX_FILE_BYTES", "text\n", "split it"),
    ],
    ids=lambda value: value if str(value).startswith("MAX") else "",
)
def test_a_file_past_a_limit_is_refused(limit, content, cause, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, limit, 3)
    (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "file")


def test_too_many_cells_are_refused_before_any_is_kept(monkeypatch):
    monkeypatch.setattr(reader, "_chunks", None)
    with pytest.raises(InputError, match="more than 20,000,000 cells"):
        read("text" + ",x" * 499 + "\n" + "a\n" * 40_001)


def test_the_lines_within_a_cell_do_not_count_as_rows(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(read('id,text\n1,"a\nb\nc"\n2,d\n')) == 2


def test_a_callers_own_limit_counts_filled_rows():
    assert len(read("id,text\n1,a\n,\n2,b\n,\n", max_rows=2)) == 2
    with pytest.raises(InputError, match="more than 2 rows"):
        read("text\na\nb\nc\n", max_rows=2)


def test_a_spreadsheet_of_too_many_cells_is_refused_before_it_is_unpacked():
    with pytest.raises(InputError, match="more than 20,000,000 cells"):
        read_workbook(xlsx(A={0: ["text"] * 500, 40_001: ["far"]}))


def test_a_small_spreadsheet_that_spans_the_whole_grid_is_refused():
    with pytest.raises(InputError, match="too large to unpack"):
        read(xlsx(A={0: ["text"], 1_048_575: [None] * 16_383 + ["far"]}))
