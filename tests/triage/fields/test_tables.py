import pytest

from ingest.intake import Incoming, store
from ingest.tables.reader import Upload, read_table
from triage.accounts.models import AuditEvent
from triage.categories.access.visibility import visible_rows
from triage.categories.matrix.cache import current_matrix
from triage.fields.tables import Split


@pytest.fixture
def crowd(ready_made, receive):
    """`crowd(6, "yes", sex="F")` gives the ids of as many people's messages."""
    return lambda count, text="no water", **fields: receive(*[text] * count, fields=fields)


def table_of(field, user, *parts):
    matrix, everything = current_matrix(), [pk for part in parts for pk in part]
    split = Split(field, matrix, visible_rows(user, matrix))
    return split.table(matrix.rows_of(everything), [matrix.rows_of(part) for part in parts])


def test_groups_that_nobody_is_in_are_left_out_unless_one_is_rare(crowd, ready_made, supervisor):
    ids = crowd(12, sex="F")
    assert table_of(ready_made["sex"], supervisor, ids).total == [None] * 4
    ids += crowd(8, sex="M")
    table = table_of(ready_made["sex"], supervisor, ids)
    assert (table.values, table.total) == (["F", "M"], [12, 8])
    assert table_of(ready_made["sex"], supervisor, ids[:6]).total == [None, None]
    table = table_of(ready_made["sex"], supervisor, ids + crowd(1, sex="X") + crowd(9))
    assert (table.values, table.total) == (["F", "M", "X", ""], [12, 8, None, None])


def test_one_person_who_writes_often_is_a_small_count(crowd, ready_made, supervisor, work):
    stored = store(None, [Incoming("no water", "+256772123456", fields={"sex": "M"})] * 9)
    ids = crowd(12, sex="F") + [each.id for each in stored]
    assert table_of(ready_made["sex"], supervisor, ids).total == [None] * 4


def test_a_hidden_total_cannot_be_added_up_from_its_column(crowd, ready_made, supervisor):
    first = crowd(5, age="5") + crowd(6, age="15") + crowd(20, age="20") + crowd(1, age="70")
    second = crowd(20, age="5") + crowd(6, age="15") + crowd(5, age="20") + crowd(1, age="70")
    table = table_of(ready_made["age"], supervisor, first, second)
    assert table.total[:2] == [25, None]
    assert [row[1] for row in table.rows] == [None, None]


def test_a_poll_is_split_by_the_fields_that_are_known(api, pages, make_user, supervisor, crowd, work):
    poll = api(supervisor).post("/api/v1/polls/", {"question": "Is there water?", "choices": ["Yes", "No"]})
    for count, text, sex in ((7, "yes", "F"), (6, "yes", "M"), (5, "no", "F"), (9, "no", "M")):
        crowd(count, text, sex=sex)
    work("polls")
    viewer, path = make_user("viewer"), f"polls/{poll.json()['id']}/"
    assert api(viewer).get(f"/api/v1/{path}results/").json()["fields"] == [
        {"field": "sex", "values": ["F", "M"], "total": [12, 15], "rows": [[7, 6], [5, 9]]}
    ]
    assert "Female" in pages(viewer).get(f"/{path}").text


def test_an_export_has_only_the_ticked_fields_and_ages_in_bands(api, admin, supervisor, post):
    def exported(query):
        answer = api(supervisor).get(f"/api/v1/export/?{query}")
        return read_table(Upload("export", b"".join(answer.streaming_content)))

    api(admin).post("/api/v1/fields/", {"name": "State", "choices": ["Kano", "Borno"]})
    post(sex="F", age=17, state="kano")
    assert not {"sex", "age"} & set(exported("").columns)
    table = exported("fields=age&fields=state&hxl=true")
    assert (table.column("age"), table.column("field:state"), table.column("sex")) == (
        ["12–17"],
        ["Kano"],
        [""],
    )
    assert AuditEvent.objects.filter(action="exported", detail__endswith="with age, state").exists()
    assert api(supervisor).get("/api/v1/export/?fields=height").status_code == 400
