"""What belongs to a person holds at each of their addresses."""

import pytest

from ingest.models import MessageAddress, Sender, SenderAddress
from triage.categories.access.visibility import visible_messages
from triage.governance.protection.mentions import without_number
from triage.outreach.announcements.groups import add_group, add_members, remove_members

NUMBER, WHATSAPP, TELEGRAM = "+256772123456", "whatsapp:+256772123456", "telegram:256772123456"


@pytest.fixture
def search(api, make_user):
    def ids(query, **fields):
        answer = api(make_user(**fields)).get("/api/v1/messages/", {"q": query})
        return (
            sorted(each["id"] for each in answer.json()["results"])
            if answer.status_code == 200
            else "refused"
        )

    return ids


def test_a_follow_up_by_whatsapp_is_held_and_a_telegram_id_is_someone_else(make_category, receive, make_user):
    make_category("Abuse", "raped", restricted=True)
    receive("I was raped", sender=NUMBER)
    receive("he is here again", sender=WHATSAPP)
    stranger = receive("no water", sender=TELEGRAM)
    assert [each.pk for each in visible_messages(make_user())] == stranger


def test_erasing_a_person_takes_what_they_wrote_from_every_address(receive, api, make_user, work):
    (pk,) = receive("no water", sender=NUMBER)
    receive("no food", sender=WHATSAPP)
    assert api(make_user("admin")).delete(f"/api/v1/messages/{pk}/sender/").json()["messages"] == 2
    work("protection")
    assert not any(model.objects.exists() for model in (Sender, SenderAddress, MessageAddress))


def test_search_finds_a_person_by_any_address_and_where_their_number_is_quoted(receive, search):
    theirs = receive("no water", sender=NUMBER) + receive("no food", sender=WHATSAPP)
    theirs += receive("ring 0772/123/456")
    stranger = receive("no tents, ring 0772999956", sender=TELEGRAM)
    for query in (NUMBER, WHATSAPP, "+256 772 - 123 - 456"):
        assert search(query, may_see_numbers=True) == theirs
        assert search(query) == "refused"
    assert search(TELEGRAM, may_see_numbers=True) == stranger
    assert search("123") == []


def test_search_takes_a_code_and_still_takes_words_and_dates(receive, search):
    coded, worded = receive("no water"), receive("two dead on 12/01/2010")
    Sender.objects.filter(messages=coded[0]).update(pseudonym="DEAD")
    assert search("dead") == search("12/01/2010") == worded
    assert search("DEAD") == coded + worded


def test_a_group_has_a_person_once(make_user):
    user = make_user("admin")
    group = add_group(user, "Leaders")
    assert add_members(user, group, [NUMBER, WHATSAPP]).changed == 1
    assert remove_members(user, group, [WHATSAPP]).changed == 1


def test_erasing_a_telegram_id_leaves_the_phone_number_that_it_looks_like():
    assert without_number("ring 0772/123/456", TELEGRAM) == "ring 0772/123/456"
    assert without_number("ring 0772/123/456", WHATSAPP) == "ring ███"
