from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from ingest.tables import dates, limits
from ingest.tables.reader import Upload, read_table
from lexicons.errors import InputError

KAMPALA = ZoneInfo("Africa/Kampala")


def table_of(*cells, column="sent_at"):
    content = f"text\t{column}\n" + "".join(f"a\t{cell}\n" for cell in cells)
    return read_table(Upload("messages", content.encode()), ("text", column))


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-03-14 18:30", "2026-03-14T15:30:00Z", "2026-03-14T07:30:00-08:00", "2026/3/14 18:30"),
        *("14/03/2026 18:30", "3/14/26 6:30 PM", "14.03.2026, 18:30:00", "14-03-2026 18:30"),
        *("14 Mar 2026 18:30", "March 14, 2026 6:30pm", "Sat, 14 Mar 2026 15:30:00 +0000"),
        *("2026-03-14 15:30:00 UTC", "2026-03-14 18:30 EAT", "2026-03-14 08:30:00 PDT"),
        "Sat Mar 14 2026 17:30:00 GMT+0200 (Central Africa Time)",
        *("14 mars 2026 18:30", "14/03/2026 18h30", "14/03/2026 à 18:30", "samedi 14 mars 2026 à 18 h 30"),
        *(
            "١٤ مارس ٢٠٢٦ ٦:٣٠ م",
            "\u200f١٤\u200f/٣\u200f/٢٠٢٦ ٦:٣٠ م",
            "14 آذار 2026 18:30",
            "14 mas 2026 18:30",
        ),
        *("14 de março de 2026 às 18:30", "Sat 14/03/2026 18:30", "18:30 14/03/2026", "14-Mar-26 18:30"),
        *("Sat Mar 14 18:30:00 EAT 2026", "14 Mar 2026 21:00:00 +05:30", "Mar 14, 2026 6:30:00 PM"),
        *("46095.7708333333", "46095,7708333333", "1773502200", "1773502200000", "20260314183000"),
    ],
)
def test_every_usual_spelling_gives_the_same_moment(spelling):
    assert table_of(spelling).dates("sent_at", KAMPALA) == [datetime(2026, 3, 14, 15, 30, tzinfo=UTC)]


@pytest.mark.parametrize("spelling", ["14 mars 2026 18 h", "14 mars 2026 à 18 heures", "14/03/2026 18h"])
def test_a_french_hour_may_have_no_minutes(spelling):
    assert table_of(spelling).dates("sent_at", KAMPALA) == [datetime(2026, 3, 14, 15, tzinfo=UTC)]


def test_one_row_settles_the_order_of_day_and_month_for_all():
    assert table_of("03/04/2026", "25/04/2026").dates("sent_at")[0].month == 4
    assert table_of("03/04/2026", "04/25/2026").dates("sent_at")[0].month == 3
    assert table_of("03/04/2026").dates("sent_at", order="month-first")[0].month == 3


@pytest.mark.parametrize("others", [(), ("25/04/2026", "04/25/2026")])
def test_an_order_that_nothing_settles_is_not_guessed(others):
    with pytest.raises(InputError, match="row 2: sent_at “03/04/2026” could be day first or month first"):
        table_of("03/04/2026", *others).dates("sent_at")


@pytest.mark.parametrize(
    "cell",
    [
        "soon",
        "14 March",
        "14 March 18:30",
        "18:30",
        "31/02/2026",
        "7",
        "2026-03-14 18:30 IST",
        "2 days 3 hours ago",
    ],
)
def test_what_is_not_a_whole_date_is_refused(cell):
    with pytest.raises(InputError, match=r"row 2: sent_at .* is not a date"):
        table_of(cell).dates("sent_at")


def test_months_are_read_in_the_lines_languages():
    assert table_of("14 Machi 2026").dates("sent_at", languages=["sw", "ht"])[0].month == 3


def test_the_rows_of_one_day_share_the_librarys_answer():
    moments = [datetime(2026, 8, 3, tzinfo=UTC) + timedelta(seconds=97 * step) for step in range(890)]
    dates._ask_library.cache_clear()
    for spelling in ("3 août 2026 %H:%M:%S", "Aug 3, 2026 %I:%M:%S %p"):
        assert table_of(*(each.strftime(spelling) for each in moments)).dates("sent_at") == moments
    assert dates._ask_library.cache_info().misses == 8


def test_a_column_that_holds_no_dates_is_refused_whole(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNREADABLE_DATES", 2)
    table = read_table(Upload("file", b"text,date\n" + b"a,soon\n" * 3), ("text", "sent_at"), lenient=True)
    with pytest.raises(InputError, match="row 4"):
        table.dates("sent_at")


@pytest.mark.parametrize("header", [b"Date,Time,Text", b"Date,Heure,Texte"])
def test_separate_date_and_time_columns_are_joined(header):
    table = read_table(Upload("messages", header + b"\n2026-03-14,6:30 pm,a\n"), ("text", "sent_at"))
    assert table.dates("sent_at") == [datetime(2026, 3, 14, 18, 30, tzinfo=UTC)]


def test_times_of_day_become_seconds():
    table = table_of("02:15", "2:15:30 PM", "0.5", "", "1970-01-02 00:00", column="time")
    assert table.seconds("time") == [8100, 51330, 43200, None, 86400]
