import pytest

from ingest.models import Message
from ingest.tables.reader import Upload, read_table
from triage.categories.access.restrictions import release, restrict
from triage.categories.matrix.ledger import touch
from triage.categories.models import Category, Cause, Restriction, State, Verdict
from triage.setup.files.importing import ImportOptions, MessageFile

FOREIGN = """id,received_at,sender_code,text,accepted_in,outcomes,restricted_in
901,2026-03-10 10:00:00+00:00,AB12,he comes at night,,,Abuse
902,2026-03-10 11:00:00+00:00,AB13,it is over now,Abuse,Abuse: resolved,Abuse
903,2026-03-10 12:00:00+00:00,AB14,we need seeds,,,
"""


@pytest.fixture
def cleared(make_user, abuse):
    return make_user("supervisor", [abuse], is_limited=False)


@pytest.fixture
def export(api):
    return lambda user, query="": b"".join(api(user).get(f"/api/v1/export/?{query}").streaming_content)


def load(data, **columns):
    return sum(new for _rows, new in MessageFile(Upload("file", data), ImportOptions(columns)).store(None))


def holds():
    return set(Restriction.objects.filter(released=False).values_list("message__text", "category__name"))


@pytest.mark.parametrize("query", ["format=csv", "format=xlsx", "format=csv&hxl=true"])
def test_an_export_adds_nothing_here_and_stays_restricted_elsewhere(
    query, abuse, cleared, export, receive, listed, supervisor, work
):
    secret, *plain = receive("he comes at night", "=1+1 call 0772123456 \r\nnow\x07 ", "1", "لا يوجد ماء")
    restrict(abuse, [secret], Cause.PERSON)
    data = export(cleared, query)
    assert load(data) == 0

    Message.objects.update(text="other words")  # Now the ids are those of other messages, as elsewhere.
    assert load(data) == 4
    assert ("he comes at night", "abuse") in holds()  # already, before it is triaged
    work()
    assert (len(listed(supervisor)), len(listed(cleared))) == (2 * len(plain), 8)
    assert load(data) == 0


@pytest.mark.parametrize("cause", Cause)
def test_a_hold_of_any_cause_is_exported_but_only_to_those_cleared_for_it(
    cause, abuse, cleared, export, receive, make_category
):
    ids = receive("he comes at night")
    restrict(abuse, ids, cause)
    restrict(make_category("fraud", restricted=True), ids, cause)
    assert read_table(Upload("export", export(cleared))).column("restricted_in") == ["abuse"]


def test_an_old_export_brings_back_nothing_that_was_hidden_redacted_or_erased(
    abuse, export, receive, api, admin
):
    hidden, redacted, erased = receive("he comes at night", "ask for Okello", "forget me")
    data = export(admin).replace(b",restricted_in", b",notes")
    restrict(abuse, [hidden], Cause.PERSON)
    assert (
        api(admin).post(f"/api/v1/messages/{redacted}/redactions/", {"passage": "Okello"}).status_code < 300
    )
    Message.objects.filter(pk=erased).update(text="")
    touch([erased], state=State.ERASED)
    assert load(data) == 0


def test_labels_added_to_an_export_go_to_its_own_messages(export, receive, admin):
    (pk,) = receive("we need seeds")
    header, row = export(admin).splitlines()
    assert load(header + b",categories\n" + row + b",Farming\n") == 0
    assert list(Verdict.objects.values_list("message", "answer")) == [(pk, "yes")]


@pytest.mark.parametrize("columns", [{}, {"categories": "accepted_in"}, {"place": "restricted_in"}])
@pytest.mark.parametrize("there", ["missing", "open", "restricted"])
def test_holds_come_back_as_holds_whatever_the_category_is_here(
    there, columns, make_category, work, listed, admin
):
    if there != "missing":
        make_category("Abuse", restricted=there == "restricted")
    assert load(FOREIGN.encode(), **columns) == 3
    work()
    name = "Abuse (restricted)" if there == "open" else "Abuse"
    assert holds() == {("he comes at night", name), ("it is over now", name)}
    assert [each.name for each in Category.objects.filter(restricted=True)] == [name]
    assert len(listed(admin)) == 1
    waiting = Restriction.objects.get(closed=False).message
    assert not waiting.verdicts.filter(category__name=name).exists()


def test_a_second_import_does_not_hold_again_what_cleared_staff_released(abuse):
    load(FOREIGN.encode())
    release(abuse, list(Message.objects.values_list("pk", flat=True)))
    assert (load(FOREIGN.encode()), holds()) == (0, set())


def test_a_row_whose_hold_cannot_be_kept_is_rejected(db):
    assert load(b"text,restricted_in\nhe comes at night,???\n") == 0
