from tests.support.gazetteers import load, load_districts
from triage.categories.models import Entry
from triage.detection.places import placing
from triage.gazetteer.models import PlaceName

ONE_SENDER = "+256772000001"


def places_of(ids):
    names = dict(Entry.objects.values_list("pk", "place__name"))
    return [names[pk] for pk in ids]


def test_the_text_wins_over_the_field_and_the_field_over_the_sender(districts, receive):
    ids = receive("no water", "nou nan Leyogàn", "still no water", sender=ONE_SENDER)
    ids += receive("help", sender=ONE_SENDER)
    ids += receive("help", "help in Delmas", sender=ONE_SENDER, place="s1")
    ids += receive("help", place="jakmel")
    assert places_of(ids) == [None, "Léogâne", "Léogâne", "Léogâne", "Jacmel", "Delmas", "Jacmel"]


def test_a_restricted_message_does_not_give_its_senders_place_away(districts, receive, make_category):
    make_category("Abuse", "beaten", restricted=True)
    receive("beaten, hiding in Jacmel", sender=ONE_SENDER)
    assert places_of(receive("no water", sender=ONE_SENDER)) == [None]


def test_old_messages_are_placed_even_if_the_gazetteer_changes_midway(receive, work, monkeypatch):
    monkeypatch.setattr(placing, "STEP", 2)
    monkeypatch.setattr(placing, "NEWEST_FIRST", 2)
    ids = receive(*["Jacmel", "Kotido"] * 4)
    load_districts()
    for _ in range(3):
        placing.sweep_step()
    load("pcode,name\nK,Kotido\n")
    work("places")
    assert places_of(ids) == ["Jacmel", "Kotido"] * 4


def test_a_persons_choice_outlasts_later_imports(districts, receive, work, api, make_user, listed):
    analyst = make_user()
    moved, cleared = receive("Jacmel", "Delmas")
    for pk, place in (moved, "Léogâne, Ouest (W1)"), (cleared, ""):
        assert api(analyst).put(f"/api/v1/messages/{pk}/place/", {"place": place}).status_code == 204
    load("pcode,name\nK,Kotido\n")
    work("places")
    assert places_of([moved, cleared]) == ["Léogâne", None]
    assert listed(analyst, place=districts["W"]) == [moved]


def test_names_taught_from_the_inbox_reach_other_messages(districts, receive, work, api, make_user):
    client = api(make_user())
    ids = receive("Carrefour Feuilles", "kafou fey", "Jaksonvil", "moun Jaksonvil")
    assert places_of(ids) == [None] * 4
    inside = {"place": "Delmas", "name": "Carrefour Feuilles", "name_is": "inside"}
    client.put(f"/api/v1/messages/{ids[0]}/place/", inside)
    client.put(f"/api/v1/messages/{ids[2]}/place/", {"place": "S1", "name": "Jaksonvil"})
    work("places")
    assert places_of(ids) == ["Carrefour Feuilles"] * 2 + ["Jacmel"] * 2

    client.delete(f"/api/v1/place-spellings/{PlaceName.objects.get(name='Jaksonvil').pk}/")
    api(make_user("supervisor")).delete(f"/api/v1/places/{Entry.objects.get(pk=ids[0]).place_id}/")
    work("places")
    assert places_of(ids) == ["Delmas", None, "Jacmel", None]


def test_a_name_of_two_places_is_refused_with_the_choices(districts, receive, api, make_user):
    load("pcode,name,parent\nS2,Delmas,S\n")
    answer = api(make_user()).put(f"/api/v1/messages/{receive('help')[0]}/place/", {"place": "delmas"})
    assert "Delmas, Sud-Est (S2)" in answer.json()["detail"]


def test_a_hidden_message_cannot_be_placed(districts, receive, make_category, api, make_user):
    make_category("Abuse", "beaten", restricted=True)
    url = f"/api/v1/messages/{receive('beaten')[0]}/place/"
    assert api(make_user()).put(url, {"place": "S1"}).status_code == 404


def test_places_are_found_by_any_spelling(districts, api, pages, make_user):
    viewer = make_user("viewer")
    assert [each["pcode"] for each in api(viewer).get("/api/v1/places/?q=lwe").json()["results"]] == ["W"]
    assert "Léogâne" in pages(viewer).get("/places/?q=leog").text
    assert "Lwès" in pages(viewer).get(f"/places/{districts['W']}/").text
