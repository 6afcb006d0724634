import pytest

from triage.fields.models import Value

STATUS = {"name": "Status", "choices": "Refugee, réfugié\r\n\r\nHost, résident", "other_names": "Q4, Statut"}


def test_an_admin_defines_a_field_that_gateways_then_fill(api, admin, supervisor, post, shown):
    assert api(supervisor).post("/api/v1/fields/", STATUS).status_code == 403
    assert api(admin).post("/api/v1/fields/", STATUS, format="multipart").json()["values"] == [
        "Refugee",
        "Host",
    ]
    household = {"name": "Household size", "kind": "number", "bands": [6, 3]}
    assert api(admin).post("/api/v1/fields/", household).json()["values"] == ["0–2", "3–5", "6+"]
    pk = post(statut="REFUGIE", household_size="7 people", name="Achieng")
    assert shown(pk) == {"status": "Refugee", "household-size": "6+"}
    assert Value.objects.count() == 2


@pytest.mark.parametrize(
    "definition",
    [
        {"name": "Gender", "choices": ["a", "b"]},
        {"name": "Sex"},
        {"name": "Week", "choices": ["a", "b"]},
        {"name": "2", "choices": ["a", "b"]},
        {"name": "???", "choices": ["a", "b"]},
        {"name": "Camp", "choices": ["north"]},
        {"name": "Camp", "choices": ["north, n", "new, N"]},
        {"name": "Camp", "choices": ["north", "-"]},
        {"name": "Camp", "choices": [{"a": 1}, None]},
        {"name": "Size", "kind": "number", "bands": "many"},
    ],
)
def test_a_definition_that_cannot_work_is_refused(api, admin, ready_made, definition):
    assert api(admin).post("/api/v1/fields/", definition).status_code == 400


def test_stored_values_follow_new_bands_and_choices(api, admin, post, shown):
    pk = post(age=17, sex="F")
    api(admin).patch("/api/v1/fields/age/", {"bands": "15, 20"})
    api(admin).patch("/api/v1/fields/sex/", {"choices": ["Woman", "Man"]})
    assert shown(pk) == {"age": "15–19"}
    api(admin).patch("/api/v1/fields/sex/", {"choices": [["Woman", "F"], ["Man", "M"]]})
    assert shown(pk) == {"sex": "Woman", "age": "15–19"}


def test_a_removed_field_takes_its_values_and_a_ready_made_one_can_come_back(api, pages, admin, post, shown):
    pk = post(sex="F")
    assert api(admin).delete("/api/v1/fields/sex/").status_code == 204
    post(sex="F")
    assert not Value.objects.exists()
    assert 'name="name" value="Sex">' in pages(admin).get("/fields/").text
    api(admin).post("/api/v1/fields/", {"name": "Sex"})
    assert (shown(pk), shown(post(gender="homme"))) == ({}, {"sex": "M"})
