"""What is held, and for what cause. All the sentences are model-written."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ingest import outbox
from ingest.models import Message, Outgoing
from triage.categories.models import Entry, Restriction
from triage.categories.screen import screening
from triage.detection.alerts.jobs import call_people
from triage.governance.team.models import AccessNotice

PLAIN_REPORT = "my uncle forced me to sleep with him last night"
REPORTS = {
    PLAIN_REPORT: "abuse",
    "mon mari me frappe tous les soirs": "abuse",
    "mume wangu ananipiga kila usiku": "abuse",
    "زوجي يضربني كل يوم": "abuse",
    "ya no quiero vivir, me voy a quitar la vida": "self-harm",
    "the stepmother burns the little boy's hands and locks him in": "violence-against-children",
    "komite a ap vann kat yo pou 200 goud": "fraud",
    "the driver of the ngo wants me to spend a night with him for a ration card": "exploitation-by-aid-staff",
}
ORDINARY = [
    "the wind and rain beat us all night, we need a tent",
    "a wall fell on my child and his leg is broken",
    "no water at the borehole since monday",
    "nou grangou anpil, voye manje pou nou",
]


def test_reports_in_plain_words_are_hidden_in_every_language(
    screened, receive, listed, holds, analyst, officer
):
    reports, ordinary = receive(*REPORTS), receive(*ORDINARY)
    assert [holds(pk) for pk in reports] == [{slug: "screen"} for slug in REPORTS.values()]
    assert sorted(listed(analyst)) == ordinary
    assert sorted(listed(officer, lane="screen")) == reports


def test_a_report_at_the_end_of_a_long_text_is_found(screened, receive, holds):
    (pk,) = receive(" ".join([ORDINARY[2]] * 60 + [PLAIN_REPORT] * 3))
    assert holds(pk) == {"abuse": "screen"}


def test_a_report_of_a_life_at_risk_is_urgent_and_one_of_fraud_is_not(screened, receive):
    ids = receive(PLAIN_REPORT, "the chairman sells our ration cards and keeps the money")
    assert [Entry.objects.get(pk=pk).urgent for pk in ids] == [True, False]


def test_a_kind_without_a_category_goes_to_the_nearest_or_stays_open(add_starters, receive, holds):
    add_starters("Abuse")
    child, fraud = receive(
        "the stepmother burns the little boy's hands", "the chairman sells our ration cards"
    )
    assert (holds(child), holds(fraud)) == ({"abuse": "screen"}, {})


def test_adding_a_starter_list_screens_the_stored_messages(add_starters, receive, work, holds):
    report, ordinary = receive(PLAIN_REPORT, ORDINARY[0])
    add_starters()
    work()
    assert (holds(report), holds(ordinary)) == ({"abuse": "screen"}, {})


def test_a_translation_is_screened_before_anyone_can_read_it(screened, receive, api, analyst, listed):
    (pk,) = receive("kojja yankase okwebaka naye")
    assert listed(analyst) == [pk]
    api(analyst).put(f"/api/v1/messages/{pk}/translation/", {"text": PLAIN_REPORT})
    assert listed(analyst) == []
    assert Entry.objects.get(pk=pk).urgent


def test_a_translation_holds_again_what_was_released_unread(
    screened, receive, api, decide, officer, analyst, holds
):
    (pk,) = receive("kojja yankase okwebaka naye")
    decide(analyst, "move", pk, target="abuse")
    decide(officer, "no", pk, category="abuse")
    api(analyst).put(f"/api/v1/messages/{pk}/translation/", {"text": PLAIN_REPORT})
    assert holds(pk) == {"abuse": "screen"}


def test_a_suspects_follow_ups_are_held_and_go_free_with_it(screened, receive, decide, officer, holds):
    (suspect,), (later,) = (receive(text, sender="+256772000111") for text in (PLAIN_REPORT, "block 4"))
    assert holds(later) == {"abuse": "sender"}
    decide(officer, "no", suspect, category="abuse")
    assert holds(later) == {}


def test_a_follow_up_with_a_cause_of_its_own_stays_held(
    screened, receive, decide, api, admin, officer, holds
):
    (suspect,), (later,) = (
        receive(text, sender="+256772000111") for text in (PLAIN_REPORT, "the kiboko again")
    )
    api(admin).post("/api/v1/categories/abuse/keywords/", {"text": "kiboko"})
    decide(officer, "no", suspect, category="abuse")
    assert holds(later) == {"abuse": "keyword"}


def test_only_a_kept_suspect_stops_bulk_texts(screened, receive, decide, officer):
    (pk,) = receive(PLAIN_REPORT)
    sender = Message.objects.get(pk=pk).sender
    assert outbox.why_not(sender, Outgoing.Purpose.BULK) is None
    decide(officer, "yes", pk, category="abuse")
    assert outbox.why_not(sender, Outgoing.Purpose.BULK)


def test_a_follow_up_is_held_though_the_clock_was_set_back(abuse, receive, holds):
    (earlier,) = receive(
        "good morning", sender="+256772000111", received_at=timezone.now() + timedelta(hours=1)
    )
    receive("she was raped", sender="+256772000111")
    (later,) = receive("he is back", sender="+256772000111", received_at=timezone.now() - timedelta(hours=3))
    assert (holds(earlier), holds(later)) == ({}, {"abuse": "sender"})


@pytest.mark.parametrize(
    "text", ["we are in the hills and it is raing, we need tents", "WE NEED HELP IN BON REPOS"]
)
def test_a_spelling_guess_alone_neither_hides_nor_accuses(screened, receive, api, admin, work, holds, text):
    (pk,) = receive(text)
    api(admin).post("/api/v1/categories/abuse/keywords/", {"text": "raping, rapes"})
    work()
    assert holds(pk) == {}
    assert Entry.objects.get(pk=pk).urgency < 1


def test_a_misspelt_keyword_holds_when_the_sentence_bears_it_out(make_category, receive, holds):
    make_category("protection", "molested", restricted=True)
    (pk,) = receive("my neighbour molestid my daughter")
    assert holds(pk) == {"protection": "spelling"}


def test_a_hold_goes_with_the_correction_that_caused_it(
    abuse, receive, api, admin, make_user, work, holds, lane
):
    rule = api(admin).post("/api/v1/spelling-rules/", {"word": "rpd", "reading": "raped"}).json()
    (pk,), (later,) = (receive(text, sender="+256772000111") for text in ("rpd test kits ran out", "thanks"))
    (suspect,) = lane(make_user("analyst", [abuse]))
    assert suspect["holds"][0]["reason"] == "“rpd” was read as the keyword “raped”."
    api(admin).delete(f"/api/v1/spelling-rules/{rule['id']}/")
    work()
    assert (holds(pk), holds(later)) == ({}, {})


def test_released_holds_raise_the_threshold_and_waiting_ones_never_do(screened, receive):
    usual, ids = screening.threshold(), receive(*[PLAIN_REPORT] * 30)
    assert Restriction.objects.filter(cause="screen").count() == 30
    assert screening.threshold() == usual
    Restriction.objects.filter(message__in=ids).update(released=True, score=0.9)
    assert screening.threshold() == pytest.approx(0.9)


def test_the_budget_moves_the_threshold(screened, api, admin):
    usual = screening.threshold()
    assert api(admin).put("/api/v1/screen/", {"budget_percent": 5}).status_code == 204
    assert screening.threshold() < usual
    assert api(admin).put("/api/v1/screen/", {"budget_percent": "nan"}).status_code == 400


@pytest.mark.parametrize(
    ("method", "path", "body", "kind"),
    [
        ("post", "categories/abuse/keywords/remove", {"text": "rape"}, "keywords"),
        ("post", "categories/abuse/keywords", {"text": "rape", "strength": "hint"}, "keywords"),
        ("post", "categories/abuse/keywords", {"text": "was raped", "strength": "exclusion"}, "keywords"),
        ("post", "categories/abuse/keywords", {"text": "kiboko"}, None),
        ("post", "categories/abuse/examples", {"text": "he beats me", "belongs": "no"}, "screen"),
        ("put", "categories/abuse/screen", {"kinds": []}, "screen"),
        ("put", "screen", {"budget_percent": 0.5}, "screen"),
    ],
)
def test_cleared_staff_hear_when_an_uncleared_admin_lets_more_through(
    screened, api, admin, officer, method, path, body, kind
):
    AccessNotice.objects.all().delete()
    assert getattr(api(admin), method)(f"/api/v1/{path}/", body).status_code == 204
    told = AccessNotice.objects.filter(recipient=officer, category=screened)
    assert list(told.values_list("kind", flat=True)) == ([kind] if kind else [])


def test_the_exclusions_of_a_new_list_weaken_nothing(screened):
    assert screened.keywords.filter(strength="exclusion").exists()
    assert not AccessNotice.objects.filter(kind="keywords").exists()


def test_an_urgent_suspect_alerts_cleared_staff_and_nobody_else(
    screened, line, receive, api, admin, work, officer, analyst
):
    for number, user in enumerate((officer, analyst)):
        api(admin).patch(f"/api/v1/responders/{user.pk}/", {"phone": f"+25677200099{number}"})
    api(admin).post("/api/v1/shifts/", {"user": analyst.username, "days": list(range(7))})
    receive(PLAIN_REPORT)
    while call_people():
        pass
    (alert,) = Outgoing.objects.all()
    assert (alert.destination, "uncle" in alert.text) == ("+256772000990", False)
