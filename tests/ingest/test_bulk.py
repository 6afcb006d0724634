from datetime import UTC, datetime

from ingest import bulk
from ingest.models import Message

THEN = datetime(2026, 3, 10, 21, 30, 0, 5, tzinfo=UTC)


def test_rows_go_in_by_chunks_with_defaults_and_read_back_the_same(db, monkeypatch):
    monkeypatch.setattr(bulk, "MAX_PARAMETERS", 30)
    rows = [(f"100% {n}", THEN if n % 2 else None, str(n)) for n in range(35)]
    columns = ["text", "sent_at", "fingerprint"]
    bulk.insert_rows(Message, columns, rows[:2])
    inserted = bulk.insert_rows(Message, columns, iter(rows), skip_conflicts=True, returning=["fingerprint"])
    assert sorted(inserted) == sorted((row[2],) for row in rows[2:])
    assert list(Message.objects.filter(stage="new").order_by("pk").values_list(*columns)) == rows
    ids = bulk.ids_by(Message, "fingerprint", [str(n) for n in range(99)])
    assert ids == dict(Message.objects.values_list("fingerprint", "pk"))
