import random

import pytest

from ingest.intake import Incoming, store
from ingest.models import Message
from lexicons.keywords import Keyword
from triage.accounts.models import AuditEvent
from triage.categories.access.restrictions import release, restrict
from triage.categories.access.visibility import visible_messages, visible_rows
from triage.categories.catalogue import ensure_category
from triage.categories.keywords import edit_keywords
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import changing, touch
from triage.categories.models import Bar, Cause, Restriction, State
from triage.categories.verdicts import import_labels, set_verdicts
from triage.core.abilities import Role


def test_the_rule_gives_the_same_messages_in_the_database_and_the_matrix(make_category, make_user, receive):
    chance = random.Random(0)
    categories = [make_category(f"c{number}", restricted=number < 3) for number in range(5)]
    ids = [
        pk for sender in range(10) for pk in receive("one", "two", "three", sender=f"+25677200000{sender}")
    ]
    users = [make_user(role, chance.sample(categories, chance.randrange(3))) for role in Role.values * 3]
    users.append(make_user("admin", categories, is_active=False))
    for category in categories[:3]:
        restrict(category, chance.sample(ids, 6), Cause.PERSON)
        release(category, chance.sample(ids, 6))
    for user in users[:8]:
        message = Message.objects.get(pk=chance.choice(ids))
        Bar.objects.create(user=user, message=message, sender=message.sender)
    touch(ids[:2], state=State.ERASED)

    matrix = current_matrix()
    seen = [set(visible_messages(user).values_list("pk", flat=True)) for user in users]
    assert seen == [set(matrix.message_id[visible_rows(user, matrix)].tolist()) for user in users]
    assert len(set(map(frozenset, seen))) > 5


def test_a_message_about_abuse_leaves_no_trace_for_health_staff(
    abuse, make_category, make_user, receive, listed, api
):
    health = make_category("health", "clinic")
    plain, secret = receive("the clinic is shut", "she was raped and needs the clinic")
    nurse = make_user("analyst", [health])

    assert listed(nurse, category="health") == listed(nurse, q="clinic") == [plain]
    assert api(nurse).get(f"/api/v1/messages/{secret}/").status_code == 404
    counts = {
        shelf["category"]: shelf["to_read"] for shelf in api(nurse).get("/api/v1/shelves/").json()["results"]
    }
    assert counts["health"] == 1
    assert listed(make_user("analyst", [abuse]), category="abuse")[0] == secret


def test_an_admin_is_not_cleared_by_role(abuse, make_user, receive, listed, api):
    receive("she was raped")
    admin = make_user("admin")
    assert listed(admin) == []
    assert api(admin).get("/api/v1/categories/abuse/queue/").status_code == 404


def test_a_message_is_not_seen_before_it_is_triaged(abuse, make_user, listed):
    store(None, [Incoming(text="she was raped")])
    assert listed(make_user("admin")) == []


def test_a_restricting_keyword_hides_old_matches_before_it_returns(abuse, make_user, receive, listed):
    _secret, plain = receive("he beats me", "we need water")
    edit_keywords(None, abuse, [Keyword("beat")])
    assert listed(make_user()) == [plain]


def test_removing_the_keyword_releases_nothing(abuse, make_user, receive, listed, work):
    receive("she was raped")
    edit_keywords(None, abuse, remove=["raped"])
    work()
    assert listed(make_user()) == []


def test_restricting_a_category_hides_its_messages_and_clears_nobody(
    make_category, make_user, receive, listed
):
    violence = make_category("violence", "beaten")
    former = make_user("analyst", [violence])
    _matched, accepted, plain = receive("I was beaten", "he hurts her", "hello")
    set_verdicts(former, violence, [accepted], "yes")
    ensure_category(None, "Violence", restricted=True)
    assert listed(make_user()) == [plain]
    assert not former.categories.exists()


def test_follow_ups_are_held_until_the_case_is_released(abuse, make_user, receive, listed, decide):
    texts = "we need seeds", "she was raped", "we live by the mill"
    earlier, report, same_batch = receive(*texts, sender="+256772123456")
    (later,) = receive("please come", sender="+256772123456")
    analyst = make_user()
    assert listed(analyst) == [earlier]

    decide(make_user("analyst", [abuse]), "no", report, category="abuse")
    assert listed(analyst) == [later, same_batch, report, earlier]


def test_a_resolved_case_stays_secret_but_after_a_week_holds_no_more_follow_ups(
    wait, abuse, make_user, receive, listed, decide, api
):
    (report,) = receive("she was raped", sender="+256772123456")
    officer = make_user("analyst", [abuse])
    decide(officer, "yes", report, category="abuse")
    api(officer).post("/api/v1/outcomes/", {"messages": [report], "category": "abuse", "outcome": "resolved"})
    wait(days=8)
    later = receive("the pump is dry", sender="+256772123456")
    assert listed(make_user()) == later


def test_no_rule_brings_back_what_a_person_released(abuse, make_user, receive, listed, decide, work):
    (pk,) = receive("they raped the land")
    decide(make_user("analyst", [abuse]), "no", pk, category="abuse")
    edit_keywords(None, abuse, [Keyword("land")])
    work()
    assert listed(make_user()) == [pk]
    assert AuditEvent.objects.filter(action="restricted message released", message_id=pk).exists()


def test_a_message_held_twice_needs_both_to_release_it(
    abuse, make_category, make_user, receive, listed, decide
):
    make_category("fraud", "bribe", restricted=True)
    (pk,) = receive("raped unless she pays a bribe")
    decide(make_user("analyst", [abuse]), "no", pk, category="abuse")
    assert listed(make_user()) == []


def test_an_imported_label_restricts_before_anyone_sees_the_message(abuse, make_user, listed, work):
    with changing():
        (stored,) = store(None, [Incoming(text="he comes at night")], source="import")
        import_labels({stored.id: [abuse]}, [abuse])
    work()
    assert listed(make_user()) == []


def test_a_model_restricts_only_once_verdicts_show_it_right(abuse, make_user, receive, listed, work):
    def teach(count):
        accepted = receive(*(f"uncle touches the girl at night {number}" for number in range(count)))
        rejected = receive(*(f"the market road is flooded {number}" for number in range(count)))
        set_verdicts(None, abuse, accepted, "yes")
        set_verdicts(None, abuse, rejected, "no")
        work()

    teach(3)
    (early,) = receive("uncle touches the girl at night")
    assert early in listed(make_user())

    teach(30)
    late, plain = receive("at night uncle touches the girl", "the road is flooded")
    assert set(Restriction.objects.filter(cause=Cause.MODEL).values_list("message", flat=True)) == {
        early,
        late,
    }
    assert plain in listed(make_user())


def test_seeing_a_restricted_message_is_logged_once(abuse, make_user, receive, listed):
    secret, _plain = receive("she was raped", "hello")
    officer = make_user("analyst", [abuse])
    listed(officer, category="abuse")
    listed(officer, category="abuse")
    assert list(AuditEvent.objects.filter(user=officer).values_list("message_id", flat=True)) == [secret]


def test_limits_choose_queues_at_full_depth_but_not_unsorted(make_category, make_user, receive, listed, api):
    water = make_category("water", "water")
    make_category("food", "food")
    ids = receive("no water", "no food")
    limited = make_user("analyst", [water])
    assert listed(limited, category="water") == ids
    assert listed(limited, q="no") == ids[:1]
    assert api(limited).get("/api/v1/categories/food/queue/").status_code == 404
    assert api(limited).get("/api/v1/messages/?lane=unsorted").status_code == 403


@pytest.mark.parametrize(
    "number", ["0772 123 456", "+256772123456", "tel0772123456", "(0772)123-456", "٠٧٧٢١٢٣٤٥٦"]
)
def test_numbers_in_a_text_are_masked_without_the_permission(make_user, receive, api, number):
    receive(f"35 people since 2026-03-04, call {number}")
    (masked,) = api(make_user()).get("/api/v1/messages/").json()["results"]
    (whole,) = api(make_user(may_see_numbers=True)).get("/api/v1/messages/").json()["results"]
    for text in (masked["text"], masked["read_as"]):
        assert text.startswith("35 people since 2026-03-04, call")
        assert not any(letter.isdigit() for letter in text.partition("call")[2])
    assert whole["text"].endswith(number)
