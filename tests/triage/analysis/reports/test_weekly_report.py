import io
import itertools
from datetime import UTC, datetime

import docx
import pytest

from ingest.models import Outgoing
from triage.accounts.models import Team
from triage.analysis.reports.quotes import is_shortening
from triage.categories.models import Category

WEEK = {"since": "2026-03-09", "until": "2026-03-15"}
NUMBER = "+256772555001"


@pytest.fixture(autouse=True)
def wednesday(time_machine):
    time_machine.move_to(datetime(2026, 3, 11, 12, tzinfo=UTC), tick=False)


@pytest.fixture
def figures(call):
    return lambda user, **choices: call(user, "get", "weekly-report", **choices)["figures"]


def word_text(client, path):
    document = docx.Document(io.BytesIO(client.get(f"/api/v1/{path}/word/").getvalue()))
    rows = [" | ".join(cell.text for cell in row.cells) for table in document.tables for row in table.rows]
    return "\n".join([*(paragraph.text for paragraph in document.paragraphs), *rows])


def cells(found, by):
    (table,) = [each for each in found["breakdowns"] if each["by"] == by]
    rows = {row["category"]: [each and max(each.values()) for each in row["counts"]] for row in table["rows"]}
    rows["all"] = table["messages"]
    return {name: dict(zip(table["groups"], counts, strict=True)) for name, counts in rows.items()}


def test_it_counts_people_and_messages_and_names_what_each_count_is(
    water, receive, decide, supervisor, figures, api, call
):
    first, _second, _third = receive("no water", "still no water", "hello", sender=NUMBER)
    (dry,) = receive("the pump is dry")
    receive("water last week", received_at=datetime(2026, 3, 8, 23, 59, tzinfo=UTC))
    decide(supervisor, "yes", first, dry, category="water")

    report = call(supervisor, "get", "weekly-report")
    assert {name: report[name] for name in WEEK} == WEEK
    found = report["figures"]
    assert (found["people"], found["messages"]) == (2, 4)
    (line,) = found["categories"]
    assert (line["confirmed"], line["keyword_matches"], line["estimate"]) == (2, 3, None)
    text = word_text(api(supervisor), "weekly-report")
    assert "Category | Confirmed | Keyword matches\nWater | 2 | 3" in text
    assert "Estimate" not in text


def test_an_estimate_comes_with_its_interval_and_is_the_one_that_the_counts_give(
    districts, water, receive, supervisor, call, api, figures, read_sample
):
    receive(*["no water", "a dry pump", "hello"] * 40, place="Jacmel")
    read_sample(supervisor, 50, {"no water": "water", "a dry pump": "water"})
    (line,) = figures(supervisor)["categories"]
    (count,) = call(supervisor, "get", "counts", **WEEK)["results"]
    assert line["low"] < line["estimate"] < line["high"]
    assert all(line[name] == count[name] for name in ("confirmed", "estimate", "low", "high"))
    assert "{estimate} ({low}–{high})".format(**line) in word_text(api(supervisor), "weekly-report")
    (table,) = figures(supervisor, basis="estimate")["breakdowns"]
    assert table["rows"][0]["counts"] == [{name: line[name] for name in ("estimate", "low", "high")}]


def test_small_counts_are_hidden_with_those_that_would_reveal_them(
    ready_made, districts, water, make_category, receive, decide, supervisor, figures
):
    make_category("food", "food")
    crowds = [(9, "water", "Jacmel", "F"), (7, "water", "Delmas", "M"), (6, "food", "Jacmel", "F")]
    crowds += [(2, "food", "Delmas", "M"), (6, "water", "Carrefour", "F"), (1, "hello", "Léogâne", "F")]
    for count, text, place, sex in crowds:
        ids = receive(*[text] * count, place=place, fields={"sex": sex, "age": "30"})
        if text != "hello":
            decide(supervisor, "yes", *ids, category=text)
    found = figures(supervisor)
    assert cells(found, "sex") == {"all": {"F": 22, "M": 9}}
    # One person wrote from Léogâne, so it is not named, and the smallest district hides that count.
    assert cells(found, "district")["all"] == {"Carrefour": None, "Delmas": 9, "Jacmel": 15, "": None}
    assert set(cells(found, "age")["all"].values()) == {None}

    decide(supervisor, "yes", *receive(*["food"] * 3, fields={"sex": "M"}), category="food")
    receive(*["water"] * 5, fields={"sex": "M"})
    assert cells(figures(supervisor), "sex") == {
        "all": {"F": 22, "M": 17},
        "water": {"F": 15, "M": 7},
        "food": {"F": 6, "M": 5},
    }
    assert cells(figures(supervisor, basis="keyword_matches"), "sex")["water"] == {"F": 15, "M": 12}


def test_a_parent_counts_its_children_and_cannot_reveal_one_by_subtraction(
    ready_made, water, make_category, receive, decide, supervisor, figures
):
    for name in "wells", "taps":
        Category.objects.filter(pk=make_category(name, name).pk).update(parent=water)
    for sex, name, count in ("F", "wells", 8), ("M", "wells", 7), ("F", "taps", 2), ("M", "taps", 6):
        decide(supervisor, "yes", *receive(*[name] * count, fields={"sex": sex}), category=name)
    found = figures(supervisor)
    assert [(line["category"], line["confirmed"]) for line in found["categories"]] == [
        ("water", 23),
        ("wells", 15),
        ("taps", 8),
    ]
    assert cells(found, "sex") == {name: {"F": 10, "M": 13} for name in ("all", "water")}


def test_what_we_did_counts_only_what_happened_in_the_period(
    line, water, receive, decide, supervisor, call, figures, time_machine
):
    agency = Team.objects.create(name="Aid", is_partner=True)
    ids = receive(*["no water"] * 8, received_at=datetime(2026, 3, 2, tzinfo=UTC))
    answered, failed, in_bulk, referred, withdrawn, resolved, spam, later = ids
    decide(supervisor, "yes", *ids, category="water")
    for pk in answered, answered, failed:
        call(supervisor, "post", f"messages/{pk}/replies", text="We are coming")
    Outgoing.objects.filter(in_reply_to=failed).update(state="failed")
    call(supervisor, "post", "bulk-replies", messages=[in_bulk], text="A truck comes", segments=1)
    for pk in referred, withdrawn:
        terms = {"category": "water", "partner": agency.pk, "shared": ["text"]}
        referral = call(supervisor, "post", f"messages/{pk}/referrals", **terms)
    call(supervisor, "delete", f"referrals/{referral['id']}")
    call(supervisor, "post", "outcomes", messages=[resolved], outcome="resolved")
    decide(supervisor, "spam", spam, overwrite=True)
    time_machine.move_to(datetime(2026, 3, 16, tzinfo=UTC), tick=False)
    call(supervisor, "post", "outcomes", messages=[later], outcome="resolved")

    found, expected = figures(supervisor, **WEEK), {"answered": 2, "referred": 1, "resolved": 1}
    assert {name: found[name] for name in expected} == expected
    assert found["responses"] == [{"category": "water", "name": "water", **expected}]
    assert found["messages"] == 0


def test_it_is_the_same_whoever_makes_it_and_has_nothing_restricted(
    line, water, cleared, make_category, make_user, receive, decide, call, api
):
    food = make_category("food", "food")
    decide(cleared, "yes", *receive(*["no water"] * 6), category="water")
    before = call(cleared, "get", "weekly-report")
    secrets = receive(*["raped at the water point"] * 6)
    for category in "abuse", "water":
        decide(cleared, "yes", *secrets, category=category)
    call(cleared, "post", f"messages/{secrets[0]}/replies", text="We are coming")
    call(cleared, "post", "outcomes", messages=secrets[1:], outcome="resolved")
    for user in cleared, make_user("viewer"), make_user("analyst", [food]):
        assert call(user, "get", "weekly-report") == before
    assert api(cleared).put(f"/api/v1/messages/{secrets[0]}/quote/").status_code == 400


def test_two_editors_do_not_overwrite_each_other_silently(supervisor, admin, api, call, make_user):
    def write(user, text, section="said", **more):
        body = {"section": section, "text": text, "version": 0, **WEEK, **more}
        return api(user).put("/api/v1/weekly-report/text/", body)

    assert write(supervisor, "Water came first.").json() == {"text": "Water came first.", "version": 1}
    assert write(supervisor, "Water came first.").status_code == 200  # a second try
    assert write(admin, "We sent a truck.", "did").status_code == 200
    refusal = write(admin, "Food came first.")
    assert refusal.status_code == 409 and "Water came first." in refusal.json()["detail"]
    assert write(admin, "Ring 0772555001.", overwrite=True).status_code == 200
    assert write(make_user("analyst"), "Mine", version=2).status_code == 403
    assert call(admin, "get", "weekly-report", **WEEK)["texts"] == {
        "said": "Ring ••••••••••.",
        "did": "We sent a truck.",
        "recommend": "",
    }


def test_an_edition_keeps_its_figures_and_text_but_no_category_that_was_restricted_since(
    water, receive, admin, call, api, pages, work
):
    receive("no water")
    call(admin, "put", "weekly-report/text", section="recommend", text="Mend the pump.\x07", **WEEK)
    edition = call(admin, "post", "editions")
    assert call(admin, "post", "editions") == edition
    path = f"editions/{edition['id']}"
    saved = call(admin, "get", path)
    receive("more water")
    call(admin, "put", "weekly-report/text", section="recommend", text="Dig a well.", **WEEK)
    assert call(admin, "get", path) == saved
    assert "Mend the pump." in word_text(api(admin), path) and "Water" in pages(admin).get(f"/{path}/").text
    assert call(admin, "post", "editions")["id"] != edition["id"]

    call(admin, "post", "categories/water/restriction")
    assert call(admin, "get", path)["figures"]["categories"] == []
    assert "Water" not in word_text(api(admin), path)
    call(admin, "delete", path)
    assert api(admin).get(f"/api/v1/{path}/").status_code == 404


def test_a_quote_needs_a_star_and_then_a_supervisor(receive, make_user, supervisor, admin, api, call):
    (pk,) = receive("Ann of Kotido has no water, ring 0772555001")
    analyst, path = make_user("analyst"), f"/api/v1/messages/{pk}/quote/"

    def clear(user, wording, **more):
        return api(user).put(f"{path}wording/", {"wording": wording, **more}).status_code

    assert clear(supervisor, "no water") == 404
    assert api(make_user("viewer")).put(path).status_code == 403
    assert api(analyst).put(path).status_code == 200
    assert call(admin, "get", "weekly-report")["quotes"] == []
    assert clear(analyst, "no water") == 403
    assert clear(supervisor, "We have plenty of water") == 400
    assert clear(supervisor, "[A woman] has no water, ring 0772555001", version=0) == 200
    assert clear(admin, "Ann has no water", version=0) == 409
    assert api(analyst).delete(path).status_code == 403
    assert call(analyst, "get", "weekly-report")["quotes"] == ["[A woman] has no water, ring ••••••••••"]
    assert call(analyst, "get", "weekly-report", since="2026-03-02")["quotes"] == []
    assert [each["message"] for each in call(analyst, "get", "quotes", cleared=True)["results"]] == [pk]
    assert call(analyst, "get", "quotes", cleared=False)["results"] == []


@pytest.mark.parametrize("text", ["We have no water; the well's dry", "لا يوجد ماء في المخيم", "没有水"])
def test_any_words_of_a_text_in_their_order_are_a_shortening(text):
    words = text.split() if " " in text else list(text)
    for size in range(1, len(words) + 1):
        assert all(is_shortening(" … ".join(some), text) for some in itertools.combinations(words, size))
    assert not is_shortening(" ".join(reversed(words)), text)
    assert not is_shortening("[only our words]", text) and not is_shortening("at", text)


@pytest.mark.parametrize("how", ["erasure", "retention", "redaction", "hold", "bar"])
def test_what_reaches_a_message_reaches_its_quote_in_saved_editions(
    how, receive, admin, cleared, call, api, pages, work, decide, time_machine
):
    (gone,) = receive("Nakiru has no water", sender=NUMBER, received_at=datetime(2026, 3, 9, tzinfo=UTC))
    (kept,) = receive("the road is shut")
    for pk, wording in (gone, "Nakiru has no water"), (kept, "the road is shut"):
        call(admin, "put", f"messages/{pk}/quote")
        call(admin, "put", f"messages/{pk}/quote/wording", wording=wording)
    edition = f"editions/{call(admin, 'post', 'editions')['id']}"
    assert "Nakiru" in word_text(api(admin), edition)

    if how == "erasure":
        call(admin, "post", "erasures", number=NUMBER)
    elif how == "retention":
        time_machine.move_to(datetime(2026, 4, 9, 12, tzinfo=UTC), tick=False)
        call(admin, "put", "retention", message_days=30)
    elif how == "redaction":
        call(admin, "post", f"messages/{gone}/redactions", passage="Nakiru")
    elif how == "hold":
        decide(cleared, "yes", gone, category="abuse")
    else:
        call(cleared, "post", f"messages/{gone}/bars", user=admin.pk)
    work("protection")

    for user in [admin] if how == "bar" else [admin, cleared]:
        shown = [word_text(api(user), path) for path in (edition, "weekly-report")]
        shown += [
            pages(user).get(f"/{path}").text
            for path in (f"{edition}/", "weekly-report/", "quotes/?cleared=true")
        ]
        assert all("Nakiru" not in text and "the road is shut" in text for text in shown)


@pytest.mark.parametrize(
    "query", ["since=2026-03-10&until=2026-03-09", "since=2020-01-01&until=2026-01-01", "until=0001-01-01"]
)
def test_a_period_that_cannot_be_is_refused(query, api, pages, admin):
    assert api(admin).get(f"/api/v1/weekly-report/?{query}").status_code == 400
    assert pages(admin).get(f"/weekly-report/?{query}").status_code == 400


def test_its_tables_fit_a_phone_in_arabic(browse, admin, water, receive, call):
    names = ("Carrefour", "Delmas", "Gressier", "Port-au-Prince", "Saint Louis du Sud")
    for name in names:
        call(admin, "post", "places", name=name)
    for name in names:
        receive(*["no water"] * 5, place=name)
    tab = browse(admin, "/weekly-report/", locale="ar", viewport={"width": 360, "height": 740})
    assert tab.locator("[dir=rtl] .paper th", has_text="Gressier").count() == 1
    overflows = tab.locator(".scroll").evaluate_all(
        "all => all.map(box => box.scrollWidth - box.clientWidth)"
    )
    assert set(overflows) == {0}
