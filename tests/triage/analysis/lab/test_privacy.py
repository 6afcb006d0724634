from datetime import timedelta

import pytest
from django.utils import timezone

from lexicons.keywords import Keyword
from triage.accounts.models import AuditEvent
from triage.analysis.lab import experiments
from triage.analysis.lab.models import Experiment, Table, TableRow
from triage.categories.keywords import edit_keywords
from triage.governance.protection.signals import erasing_number, forgetting, retention_due

SECRETS = ["hungry since the assault by Zorvex", "Zorvex assault again, so hungry"]


@pytest.fixture
def violence(make_category):
    return make_category("violence", restricted=True)


@pytest.fixture
def cleared(make_user, violence):
    return make_user("expert", [violence], is_limited=False)


def seen(client, url):
    return "".join(
        client.get(url + part, {"limit": 1000}).text for part in ("features/", "messages/")
    ).lower()


def test_an_experiment_learns_only_from_what_its_author_may_see(api, expert, cleared, food, violence, run):
    food.judge(True, SECRETS)
    edit_keywords(None, violence, [Keyword("assault")])
    assert "zorvex" not in seen(api(cleared), run(expert))
    assert "zorvex" in seen(api(cleared), run(cleared))
    assert AuditEvent.objects.filter(user=cleared, action="restricted message seen").count() == 2


def test_a_message_restricted_afterwards_leaves_every_list_count_and_weight(
    api, expert, cleared, food, violence, run
):
    food.judge(True, SECRETS)
    client, url = api(expert), run(expert)
    (name,) = client.get(url + "features/", {"q": "zorvex"}).json()["results"]
    edit_keywords(None, violence, [Keyword("assault")])

    assert "zorvex" not in seen(client, url)
    results = client.get(url + "results/").json()
    assert (results["cross_validation"]["messages"], results["curve"]) == (48, [])
    (hungry,) = client.get(url + "features/", {"q": "hungry"}).json()["results"]
    assert (hungry["frequency"], hungry["weight"]) == (24, None)
    assert client.get(url + "messages/", {"feature": name["id"]}).status_code == 400
    assert client.post(url + "keywords/", {"feature": name["id"]}).status_code == 400
    assert api(cleared).get(url + "results/").json()["is_whole"]


def test_a_restricted_categorys_experiments_do_not_exist_for_the_uncleared(api, expert, cleared, run):
    url = run(cleared, category="violence")
    assert api(expert).get(url).status_code == 404
    assert not api(expert).get("/api/v1/lab/experiments/").json()["results"]
    assert api(expert).post("/api/v1/lab/experiments/", {"category": "violence"}).status_code == 404


def test_no_feature_holds_a_phone_number(api, make_user, food, run, upload):
    food.judge(True, ["hungry, ring 0772123456", "0772123456 is my number"])
    user = make_user("expert", may_see_numbers=True)
    table = {"table": upload(user)["id"], "label_column": "mood", "columns": ["helper"]}
    for url in (run(user), run(user, **table)):
        features = api(user).get(url + "features/").json()["results"]
        assert features
        assert not any("0772" in feature["text"] for feature in features)


def test_an_erasure_takes_the_words_of_just_the_experiments_on_that_message(api, pages, expert, food, run):
    earlier = run(expert)
    ids = food.judge(True, SECRETS)
    later = run(expert)
    forgetting.send(None, message_ids=ids[:1], person=None)
    assert api(expert).get(earlier + "features/").json()["results"]
    assert not api(expert).get(later + "features/").json()["results"]
    assert "were deleted" in pages(expert).get(f"/lab/{Experiment.objects.first().pk}/features/").text


def test_an_erasure_during_a_run_starts_it_again(expert, food, run, monkeypatch):
    calls = []

    def erase_meanwhile(function, *arguments):
        calls.append(function)
        if len(calls) == 1:
            forgetting.send(None, message_ids=food.yes[:1], person=None)
        return function(*arguments)

    monkeypatch.setattr(experiments, "run_in_subprocess", erase_meanwhile)
    run(expert)
    assert (len(calls), Experiment.objects.get().progress) == (2, "done")


def test_an_erasure_finds_its_sender_and_its_text_in_uploaded_tables(api, expert, food, run, upload):
    url = run(expert, table=upload(expert)["id"], label_column="mood")
    forgetting.send(None, message_ids=food.no[:1], person=None)
    erasing_number.send(None, number="+256772555000")
    assert (
        TableRow.objects.count()
        == api(expert).get(url + "results/").json()["cross_validation"]["messages"]
        == 46
    )
    assert Experiment.objects.get().features is None


def test_a_table_is_private_unless_shared_and_goes_with_its_experiments(api, expert, make_user, run, upload):
    colleague, table = make_user("expert"), upload(expert)
    assert (table["columns"], table["size"]) == (["mood", "helper"], 48)
    url = run(expert, table=table["id"], label_column="mood")
    assert api(colleague).get(url + "messages/").status_code == 404
    assert api(colleague).post("/api/v1/lab/experiments/", {"table": table["id"]}).status_code == 404

    shared = upload(expert, shared=True)["id"]
    theirs = run(colleague, table=shared, label_column="mood")
    assert api(expert).delete(theirs).status_code == 403
    assert api(colleague).delete(f"/api/v1/lab/tables/{shared}/").status_code == 404
    assert api(expert).delete(f"/api/v1/lab/tables/{shared}/").status_code == 204
    assert api(make_user("admin")).delete(f"/api/v1/lab/tables/{table['id']}/").status_code == 204
    assert not (TableRow.objects.exists() or Experiment.objects.exists())


def test_retention_takes_old_tables_and_experiments(expert, food, run, upload):
    upload(expert), run(expert)
    retention_due.send(None, cutoff=timezone.now() - timedelta(days=1))
    assert Table.objects.exists() and Experiment.objects.exists()
    retention_due.send(None, cutoff=timezone.now())
    assert not (Table.objects.exists() or TableRow.objects.exists() or Experiment.objects.exists())


def test_the_lab_is_for_experts(api, pages, make_user):
    supervisor = make_user("supervisor")
    assert pages(supervisor).get("/lab/").status_code == 403
    assert api(supervisor).get("/api/v1/lab/experiments/").status_code == 403
