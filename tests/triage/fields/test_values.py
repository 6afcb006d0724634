import random

import pytest
from django.core.exceptions import PermissionDenied
from django.test import TestCase

from ingest.intake import Extras
from ingest.merging import merge_senders
from ingest.models import Message, Sender
from triage.categories.access.restrictions import release, restrict
from triage.categories.access.visibility import visible_rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.models import Cause
from triage.desk.inbox.warming import keep_inbox_warm
from triage.fields import columns
from triage.fields.columns import codes_of
from triage.fields.models import Value
from triage.fields.storing import store_extras
from triage.fields.values import matching_rows, values_of
from triage.governance.protection.retention import apply_retention, set_retention

NUMBER = "+256772123456"


def matching(user, wanted):
    matrix = current_matrix()
    return sorted(matrix.message_id[matching_rows(user, matrix, wanted) & visible_rows(user, matrix)])


def test_a_field_of_the_person_is_on_all_their_messages_and_one_of_the_message_is_not(post, shown):
    first, stranger = post(sender=NUMBER, sex="F", age=17, channel="call"), post(sender=None, sex="M")
    second = post(sender=NUMBER, age=18)
    assert shown(first) == {"sex": "F", "age": "18–24", "channel": "call"}
    assert shown(second) == {"sex": "F", "age": "18–24"}
    assert (shown(stranger), shown(post(sender=None))) == ({"sex": "M"}, {})


def test_values_of_a_held_message_never_reach_the_persons_open_ones(post, shown, abuse, cleared, set_fields):
    earlier = post(sender=NUMBER, sex="F", disability="no")
    held = post("I was raped", sender=NUMBER, age=15)
    assert set_fields(cleared, held, disability="yes", sex="").status_code == 200
    assert shown(earlier) == shown(earlier, cleared) == {"sex": "F", "disability": "no"}
    assert (shown(held), shown(held, cleared)) == ({}, {"age": "12–17", "disability": "yes"})
    assert matching(cleared, "age:15") == [held]
    release(abuse, [held])
    assert shown(earlier)["age"] == "12–17"


def test_a_value_is_hidden_when_its_message_is_held_later(post, shown, abuse, supervisor, set_fields):
    earlier, later = post(sender=NUMBER), post(sender=NUMBER)
    set_fields(supervisor, later, age=15)
    assert matching(supervisor, "age:12-17") == [earlier, later]
    restrict(abuse, [later], Cause.PERSON)
    assert (shown(earlier), matching(supervisor, "age:12-17")) == ({}, [])
    assert set_fields(supervisor, later, age=40).status_code == 404


def test_a_filter_reads_no_values_that_were_followed_between_requests(post, supervisor, monkeypatch):
    first = post(sender=NUMBER)
    post(sex="M")
    keep_inbox_warm()
    older, second = current_matrix(), post(sender=NUMBER, sex="F")
    keep_inbox_warm()
    monkeypatch.setattr(columns, "_read_values", lambda *_: pytest.fail("The values were read."))
    assert matching(supervisor, "sex:F") == [first, second]
    assert len(matching_rows(supervisor, older, "sex:F")) == len(older)  # A request may have begun earlier.


def test_staff_correct_and_clear_values(post, shown, supervisor, set_fields):
    first = post(sender=NUMBER, sex="M", age=17)
    assert set_fields(supervisor, first, sex="female", age="12–17").json()["fields"]["sex"] == "F"
    second = post(sender=NUMBER, sex="M")
    assert shown(second)["sex"] == "F"
    assert Value.objects.get(field__slug="age").value == "17"
    set_fields(supervisor, second, sex=None)
    assert shown(first) == {"age": "12–17"}
    assert not Value.objects.filter(field__slug="sex").exclude(value="").exists()
    assert shown(post(sender=NUMBER, sex="F"))["sex"] == "F"


@pytest.mark.parametrize("wrong", [{"age": "old"}, {"age": "15-19"}, {"height": 3}, {"age": [3]}])
def test_staff_are_told_of_a_wrong_value_and_nothing_is_set(post, shown, supervisor, set_fields, wrong):
    pk = post()
    assert set_fields(supervisor, pk, sex="F", **wrong).status_code == 400
    assert shown(pk) == {}


def test_a_viewer_gets_no_ones_fields(post, shown, make_user, set_fields):
    pk, viewer = post(sex="F"), make_user("viewer")
    assert shown(pk, viewer) == {}
    assert set_fields(viewer, pk, sex="F").status_code == 403
    with pytest.raises(PermissionDenied):
        matching(viewer, "sex:F")


def test_merged_senders_share_their_values(post, shown):
    first, second = post(sex="F"), post(age=30)
    merge_senders(Sender, Message.objects.get(pk=first).sender, [Message.objects.get(pk=second).sender])
    assert shown(first) == shown(second) == {"sex": "F", "age": "25–59"}


def test_retention_takes_a_value_with_the_message_that_it_came_with(post, shown, admin, wait):
    post(sender=NUMBER, sex="F")
    wait(days=40)
    recent = post(sender=NUMBER, age=30)
    set_retention(admin, message_days=30)
    while apply_retention():
        pass
    assert (shown(recent), Value.objects.count()) == ({"age": "25–59"}, 1)


def test_the_database_and_the_matrix_give_the_same_values(post, ready_made, cleared, supervisor, set_fields):
    dice, ids = random.Random(1), []
    for _ in range(40):
        sender = dice.choice([None, *(f"+25677212340{digit}" for digit in range(8))])
        fields = {"sex": dice.choice("FM??"), "channel": dice.choice(["sms", "call", ""])}
        ids.append(post("raped" if dice.random() < 0.15 else "water", sender=sender, **fields))

    def compare():
        matrix = current_matrix()
        for user in (cleared, supervisor):
            values = values_of(user, ids)
            for field in ready_made.values():
                codes = codes_of(field, matrix, visible_rows(user, matrix))[matrix.rows_of(ids)]
                assert [[*field.groups, None][code] for code in codes] == [
                    values[pk].get(field) for pk in ids
                ]

    compare()
    for pk in dice.sample(ids, 8):
        set_fields(cleared, pk, sex=dice.choice(["F", "X", ""]))
        compare()
    ids.append(post(sender="+256772123401", sex="X", age=30))
    compare()
    with TestCase.captureOnCommitCallbacks(execute=True):
        store_extras([Extras(ids[0], False, None, {"disability": "yes"}, "", "")])
    compare()


def test_clearing_on_a_held_message_outranks_what_staff_set_on_an_open_one(post, shown, cleared, set_fields):
    earlier, held = post(sender=NUMBER), post("I was raped", sender=NUMBER)
    set_fields(cleared, earlier, sex="M")
    assert set_fields(cleared, held, sex="").json() == {"fields": {}}
    assert shown(earlier) == {"sex": "M"}
