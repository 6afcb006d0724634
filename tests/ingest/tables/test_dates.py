from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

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
        *("46095.7708333333", "46095,7708333333", "1773502200", "1773502200000", "20260314183000"),
    ],
)
def test_every_usual_spelling_gives_the_same_moment(spelling):
    assert table_of(spelling).dates("sent_at", KAMPALA) == [datetime(2026, 3, 14, 15, 30, tzinfo=UTC)]


def test_one_row_settles_the_order_of_day_and_month_for_all():
    assert table_of("03/04/2026", "25/04/2026").dates("sent_at")[0].month == 4
    assert table_of("03/04/2026", "04/25/2026").dates("sent_at")[0].month == 3
    assert table_of("03/04/2026").dates("sent_at", order="month-first")[0].month == 3


@pytest.mark.parametrize("others", [(), ("25/04/2026", "04/25/2026")])
def test_an_order_that_nothing_settles_is_not_guessed(others):
    with pytest.raises(InputError, match="row 2: sent_at “03/04/2026” could be day first or month first"):
        table_of("03/04/2026", *others).dates("sent_at")


@pytest.mark.parametrize("cell", ["soon", "14 March", "18:30", "31/02/2026", "7", "2026-03-14 18:30 IST"])
def test_what_is_not_a_whole_date_is_refused(cell):
    with pytest.raises(InputError, match=r"row 2: sent_at .* is not a date"):
        table_of(cell).dates("sent_at")


def test_separate_date_and_time_columns_are_joined():
    table = read_table(Upload("messages", b"Date,Time,Text\n2026-03-14,6:30 pm,a\n"), ("text", "sent_at"))
    assert table.dates("sent_at") == [datetime(2026, 3, 14, 18, 30, tzinfo=UTC)]


def test_times_of_day_become_seconds():
    table = table_of("02:15", "2:15:30 PM", "0.5", "", "1970-01-02 00:00", column="time")
    assert table.seconds("time") == [8100, 51330, 43200, None, 86400]
