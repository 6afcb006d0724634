import contextlib
import io
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.chats import read_chats
from ingest.tables.reader import Upload
from lexicons.errors import InputError

ANDROID = """14/03/2026, 09:29 - Messages and calls are end-to-end encrypted.
14/03/2026, 09:29 - Field Officer created group "Flood: east"
14/03/2026, 09:30 - Field Officer: Needs: fuel
and rope
14/03/2026, 13:30 - +256 700 123456: <Media omitted>
"""
IOS = """[3/14/26, 9:29:00\u202fAM] Flood: \u200eMessages and calls are end-to-end encrypted.\r
[3/14/26, 9:30:00\u202fAM] ~\u202fField Officer: Needs: fuel\r
and rope \u200e<This message was edited>\r
\u200e[3/14/26, 1:30:00\u202fPM] \u202a+256\xa0700\xa0123456\u202c: \u200eimage omitted\r
"""


def read(text, name="chat.txt"):
    return read_chats(Upload(name, text.encode() if isinstance(text, str) else text))


def zipped(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("_chat.txt", text)
    return data.getvalue()


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (ANDROID, "a.txt"),
        (ANDROID.encode("utf-16"), "a.txt"),
        (ANDROID.replace("14/03/2026,", "14.03.26").replace(":30", ".30"), "a.txt"),
        (ANDROID.replace("14/03/2026, 13:30", "١٤\u200f/٣\u200f/٢٠٢٦، ١:٣٠ م"), "a.txt"),
        (IOS, "_chat.txt"),
        (zipped(IOS), "export.zip"),
    ],
    ids=["android", "utf-16", "dots", "arabic", "ios", "zip"],
)
def test_every_form_of_export_gives_the_same_lines(data, name):
    first, second = read(data, name)[""]
    assert first[:3] == ("1", "Field Officer", "Needs: fuel\nand rope")
    assert second[:3] == ("2", "+256 700 123456", "")
    assert second.seconds - first.seconds == 4 * 3600


@pytest.mark.parametrize(
    "stamp",
    [
        "13.06.18 21.25.15: ",
        "6/13/18, 9:25:15 PM: ",
        "13.6.2018 klo 21.25.15 - ",
        "[13.6.2018 klo 21.25.15] ",
        "13.06.2018 kl. 21.25 - ",
        "13/6/18 a las 9:25 p. m. - ",
        "13.06.18, 9:25 nachm. - ",
        "13.06.18 г., 21:25 ч. - ",
        "2018-06-13, 21 h 25 - ",
        "2018. 6. 13. 오후 9:25 - ",
        "2018/6/13 下午9:25 - ",
    ],
)
def test_each_language_and_version_writes_its_own_stamp(stamp):
    (line,) = read(f"{stamp}Nurse: Needs: fuel\n")[""]
    assert line[1:3] == ("Nurse", "Needs: fuel")
    assert datetime.fromtimestamp(line.seconds, UTC).isoformat().startswith("2018-06-13T21:25")


def test_a_stamp_of_another_form_inside_a_message_is_its_text():
    (line,) = read("14/03/2026, 09:30 - Nurse: Plan\n15/03/2026 10:00: Meeting: all staff")[""]
    assert line.text == "Plan\n15/03/2026 10:00: Meeting: all staff"


@pytest.mark.parametrize("next_day", ["3/5/26", "4/4/26"])
def test_the_order_of_messages_settles_ambiguous_dates(next_day):
    first, second = read(f"3/4/26, 23:59 - A: one\n{next_day}, 00:01 - B: two")[""]
    assert second.seconds - first.seconds == 120


def test_a_table_may_hold_several_chats_with_the_same_ids():
    chats = read("chat,id,time,speaker,text,reply_to\na,1,23:59,A,x,\nb,1,,B,y,\na,2,00:01,B,z,1 2\n")
    assert [line.reply_to for line in chats["a"]] == [(), ("1", "2")]
    assert chats["b"] == [("1", "B", "y", None, ())]


def test_a_table_saved_newest_first_is_turned_round():
    lines = read("time,speaker,text\n2026-03-14 10:00,A,c\n2026-03-14 09:00,B,b\n2026-03-14 09:00,A,a\n")[""]
    assert [line.text for line in lines] == ["a", "b", "c"]


def test_mistakes_name_their_cause():
    with pytest.raises(InputError, match=r"row 3.*earlier line"):
        read("id,speaker,text\n1,A,x\n1,B,y\n")
    with pytest.raises(InputError, match="its dates"):
        read("14 Thermidor 2026 09:30 | Nurse: hello")
    with pytest.raises(InputError, match="damaged"):
        read(zipped(IOS)[:50], "export.zip")


STAMPS = [
    "14/03/2026, 09:30 - ",
    "[3/14/26, 9:30:00 PM] ",
    "99.99.9999 99.99 - ",
    "١/١/٠ ١:٣٠ م - ",
    "1-1-1 0:00 - ",
]
PIECES = [*STAMPS, "\n", "\r", "A: ", ": ", "~", "\u200e", "<Media omitted>", '"', "\0", "é", "1", ","]


@settings(max_examples=150)
@given(st.sampled_from([*STAMPS, "time,speaker,text\n"]), st.lists(st.sampled_from(PIECES), max_size=15))
def test_any_export_gives_lines_with_their_own_ids_or_a_refusal(start, pieces):
    with contextlib.suppress(InputError):
        for lines in read(start + "".join(pieces)).values():
            assert len({line.id for line in lines}) == len(lines)


@pytest.mark.parametrize(
    "lines", ["speaker,text\n" + "Nurse,hello\n" * 3, "14/03/2026, 09:30 - Nurse: hello\n" * 3]
)
def test_a_chat_that_is_too_long_is_refused(lines):
    assert len(read_chats(Upload("chat.txt", lines.encode()), max_lines=3)[""]) == 3
    with pytest.raises(InputError, match="may have 2 lines at most"):
        read_chats(Upload("chat.txt", lines.encode()), max_lines=2)


def test_a_speaker_typed_in_several_ways_is_one_speaker():
    typed = ["Médecin", "MÉDECIN", "Me\u0301decin", "médecin.", "Ｍédecin", "Driver"]
    lines = read("speaker,text\n" + "".join(f"{name},hello\n" for name in typed), "chat.csv")[""]
    assert [line.speaker for line in lines] == ["Médecin"] * 5 + ["Driver"]
