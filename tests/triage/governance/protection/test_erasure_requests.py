import pytest

from ingest.gateways import add_gateway
from ingest.intake import Incoming, store
from ingest.models import Message, Sender
from ingest.senders import sender_for
from triage.accounts.models import AuditEvent
from triage.governance.protection import erasure
from triage.outreach.announcements.models import Group

PHONE = "+256772123456"


@pytest.fixture
def erase(admin, api):
    return lambda number: api(admin).post("/api/v1/erasures/", {"number": number})


@pytest.fixture
def kenya(db, settings):
    settings.COUNTRY = "UG"
    return add_gateway("kenya", country="KE")


def texts():
    return list(Message.objects.order_by("pk").values_list("text", flat=True))


def is_logged_as_erased():
    return AuditEvent.objects.filter(action="sender erased").count()


def test_a_national_number_is_read_for_the_gateway_that_it_came_by(kenya, erase, work):
    store(kenya, [Incoming("no water", "0712345678")])
    work()
    answer = erase("0712345678").json()
    assert (answer["read_as"], answer["matched"], answer["messages"]) == ("+254712345678", True, 1)
    assert (texts(), is_logged_as_erased()) == ([""], 1)


def test_a_number_that_names_two_people_erases_neither(kenya, receive, erase):
    receive("from Kenya", sender="+254712345678")
    receive("from Uganda", sender="+256712345678")
    assert "+254712345678, +256712345678" in erase("0712345678").json()["detail"]
    erase("+254712345678")
    assert texts() == ["", "from Uganda"]


def test_a_refusal_does_not_tell_of_a_hidden_sender(kenya, abuse, receive, erase):
    before = erase("0712345678").json()
    receive("she was raped", sender="+254712345678")
    assert erase("0712345678").json() == before


@pytest.mark.parametrize("typed", ["Amina", "+25677212345", "077212345"])
def test_a_name_or_a_short_number_matches_nobody(receive, erase, typed):
    receive("no water", sender=PHONE)
    answer = erase(typed).json()
    assert not answer["matched"]
    assert "Nobody" in answer["summary"]
    assert (texts(), is_logged_as_erased(), Sender.objects.count()) == (["no water"], 0, 1)


def test_a_subscriber_who_never_wrote_is_matched(erase):
    Group.objects.create(name="Teachers").members.add(sender_for(PHONE))
    assert erase(PHONE).json()["matched"]
    assert not Sender.objects.exists()


def test_an_erasure_that_is_cut_short_resumes_and_is_logged_only_then(
    abuse, make_user, receive, work, monkeypatch
):
    cleared, erase_messages = make_user(categories=[abuse]), erasure.erase_messages
    receive("she was raped", "two", "three", sender=PHONE)

    def die_after_one_step(*arguments):
        if "" in texts():
            raise SystemExit
        erase_messages(*arguments)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(erasure, "STEP", 1)
        patch.setattr(erasure, "erase_messages", die_after_one_step)
        erasure.erase_number(None, PHONE)
    assert (texts().count(""), is_logged_as_erased(), cleared.access_notices.count()) == (1, 0, 0)

    receive("a new emergency", sender=PHONE)
    work("protection")
    assert texts() == ["", "", "", "a new emergency"]
    assert (is_logged_as_erased(), cleared.access_notices.count()) == (1, 1)
    assert Message.objects.latest("pk").sender.number == PHONE


def test_the_page_shows_how_it_reads_a_number(browse, admin, receive, settings):
    settings.COUNTRY = "UG"
    receive("no water", sender=PHONE)
    tab = browse(admin, "/data-protection/")
    tab.on("dialog", lambda dialog: dialog.accept())
    for typed, outcome in [("0772123457", "Nobody whom you may see matched"), ("0772123456", "Erased.")]:
        tab.get_by_label("Phone number").fill(typed)
        tab.get_by_text(f"Read as: +256{typed[1:]}").wait_for()
        tab.get_by_role("button", name="Erase", exact=True).click()
        tab.get_by_role("status").get_by_text(outcome).wait_for()
    assert texts() == [""]


def test_every_address_of_a_person_goes(receive, erase):
    receive("by SMS", sender=PHONE)
    receive("by WhatsApp", sender=f"whatsapp:{PHONE}")
    receive("a stranger", sender=f"telegram:{PHONE[1:]}")
    assert erase(f"whatsapp:{PHONE}").json()["messages"] == 2
    assert texts() == ["", "", "a stranger"]
