import pytest
from django.test import Client

from ingest.gateways import add_gateway
from ingest.models import Message
from ingest.tables.reader import Upload
from triage.categories.models import Entry
from triage.fields.models import Value
from triage.governance.protection.erasure import erase_number
from triage.pipeline.models import WaitingTranslation
from triage.setup.files.importing import ImportOptions, MessageFile

NUMBER = "+256772123456"


def import_file(text):
    file = MessageFile(Upload("file.csv", text.encode()), ImportOptions())
    list(file.store(None))
    return file


def test_the_json_gateway_fills_fields(post, shown):
    pk = post(Sex="femme", age=17, disability=False, channel="Hotline")
    assert shown(pk) == {"sex": "F", "age": "12–17", "disability": "no", "channel": "call"}


@pytest.mark.parametrize(
    "fields", ["F", 7, None, ["sex"], {"sex": {"a": 1}, "age": [1]}, {"age": 1e300, "\0": "\ud800" * 9999}]
)
def test_fields_that_cannot_be_read_never_refuse_a_message(post, shown, fields):
    assert shown(post(message={"fields": fields})) == {}


def test_a_repeat_fills_in_what_is_missing_but_changes_nothing(post, shown):
    pk = post(sender=NUMBER, message={"id": "1"}, sex="F")
    assert post(sender=NUMBER, message={"id": "1"}, sex="M", age=30) == pk
    assert shown(pk) == {"sex": "F", "age": "25–59"}


def test_rapidpro_gives_its_contacts_fields(ready_made, work, shown):
    gateway = add_gateway("flows", kind="rapidpro")
    contact = {"uuid": "c1", "fields": {"gender": "Female", "age": 23.0, "district": None, "name": "Achieng"}}
    body = {"uuid": "u1", "text": "No water", "urn": f"tel:{NUMBER}", "contact": contact}
    assert (
        Client().post(f"/hooks/{gateway.pk}/{gateway.secret}/", body, "application/json").status_code == 200
    )
    work()
    assert shown(Message.objects.get().pk) == {"sex": "F", "age": "18–24"}


def test_an_import_fills_fields_by_heading_and_counts_what_it_cannot_read(ready_made, work, shown):
    file = import_file("Message;SEXE;Field:Age;Notes\nno water;femme;17 ans;x\nno food;?;old;y\nthanks;;;z\n")
    work()
    assert [shown(each.pk) for each in Message.objects.order_by("pk")] == [
        {"sex": "F", "age": "12–17"},
        {},
        {},
    ]
    assert file.unread_values == {ready_made["sex"]: 1, ready_made["age"]: 1}


def test_old_rows_do_not_replace_what_a_person_said_later(post, work, shown):
    pk = post(sender=NUMBER, age=18)
    import_file(f"text,sender,date,age,sex\nno food,{NUMBER},2020-01-01,12,F\n")
    work()
    assert shown(pk) == {"sex": "F", "age": "18–24"}


def test_erasure_takes_the_values_and_neither_a_repeat_nor_an_import_brings_them_back(post):
    for is_first in (True, False):
        post(sender=NUMBER, message={"id": "1", "translation": "pas d'eau"}, sex="F")
        import_file(f"text,sender,age\nno food,{NUMBER},17\n")
        if is_first:
            assert Value.objects.count() == 2
            erase_number(None, NUMBER)
        assert not Value.objects.exists() and not WaitingTranslation.objects.exists()


def test_a_posted_translation_is_screened_scored_and_searched_like_the_text(
    post, water, cleared, supervisor, listed
):
    ordinary = post("nou pa gen dlo", message={"translation": "we have no water"})
    secret = post("zzz qqq", message={"translation": "she was raped"})
    grave = post("qqq zzz", message={"translation": "people are trapped under the rubble and bleeding"})
    assert listed(supervisor, q="water") == [ordinary]
    assert secret in set(listed(cleared)) - set(listed(supervisor))
    assert grave in listed(supervisor, lane="urgent")
    assert Entry.objects.get(pk=ordinary).translation == "we have no water"
    assert not WaitingTranslation.objects.exists()


def test_a_typed_report_takes_fields_and_refuses_a_wrong_value(ready_made, api, supervisor, work, shown):
    def type_in(**fields):
        return api(supervisor).post("/api/v1/reports/", {"text": "no water", "fields": fields})

    assert (type_in(sex="Q").status_code, Message.objects.count()) == (400, 0)
    pk = type_in(sex="", age=17, channel="call").json()["id"]
    work()
    assert shown(pk) == {"age": "12–17", "channel": "call"}
