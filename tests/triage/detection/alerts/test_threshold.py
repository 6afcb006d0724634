from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.intake import Incoming, store
from ingest.models import Message
from triage.categories.access.restrictions import restrict
from triage.categories.models import Cause
from triage.detection.alerts.models import Alert, UrgencyFit
from triage.detection.alerts.scoring import current_model, import_marks
from triage.governance.protection.signals import forgetting

NAMES = [
    first + second for first in ("ko", "mo", "lo", "na", "ka") for second in ("tido", "roto", "pak", "bim")
]


@pytest.fixture
def taught(supervisor, receive, decide, work):
    """Staff have marked twenty messages about locusts urgent, and twenty about a meeting not."""
    locusts = receive(*(f"locusts reached {name}" for name in NAMES))
    decide(supervisor, "urgent", *locusts)
    decide(supervisor, "not_urgent", *receive(*(f"meeting held {name}" for name in NAMES)))
    work("alerts")
    return locusts


def test_the_lane_holds_urgent_messages_with_the_gravest_first(supervisor, receive, listed):
    _thanks, trapped, grave = receive("thank you", "we are trapped and bleeding, help us", "i want to die")
    assert listed(supervisor, lane="urgent") == [grave, trapped]


def test_old_imported_messages_reach_the_lane_only_for_the_gravest_cues(supervisor, work, listed):
    long_ago = timezone.now() - timedelta(days=60)
    rows = [
        Incoming("we are trapped", sent_at=long_ago),
        Incoming("i want to die", sent_at=long_ago),
        Incoming("sos"),
    ]
    _old, grave, recent = store(None, rows, source=Message.Source.IMPORT)
    work()
    assert listed(supervisor, lane="urgent") == [grave.id, recent.id]


def test_a_new_threshold_moves_waiting_messages_but_not_marks_or_the_gravest(
    supervisor, api, receive, decide, work, listed
):
    grave, trapped, marked, mild, refused = receive(
        "she was raped", "we are trapped", "hello", "we have no water", "sos"
    )
    decide(supervisor, "urgent", marked)
    decide(supervisor, "not_urgent", refused)
    for threshold, lane in [(1, {grave, marked}), (0.2, {grave, trapped, marked, mild})]:
        assert api(supervisor).put("/api/v1/urgency/", {"threshold": threshold}).status_code == 204
        work("alerts")
        assert set(listed(supervisor, lane="urgent")) == lane
    assert not Alert.objects.filter(pk=mild).exists()


@pytest.mark.parametrize(
    "body", [{}, {"threshold": 0}, {"threshold": "nan"}, {"threshold": 2}, {"policy": "equal-error"}]
)
def test_a_threshold_that_cannot_be_used_is_refused(body, supervisor, api):
    assert api(supervisor).put("/api/v1/urgency/", body).status_code == 400


def test_marks_teach_the_score(taught, supervisor, receive, listed):
    locusts, meeting = receive("locusts reached us", "meeting held here")
    lane = listed(supervisor, lane="urgent")
    assert locusts in lane and meeting not in lane


def test_the_page_offers_each_policy_with_its_alerts_a_day(taught, supervisor, api, pages):
    review = api(supervisor).get("/api/v1/urgency/").json()
    choices = {choice["policy"]: choice for choice in review["choices"]}
    assert (review["area"], review["equal_error_rate"], review["marks"]) == (1, 0, 40)
    assert choices["equal-error"]["alerts_a_day"] == 20
    assert ("locusts", True) in [(word["word"], word["urgent"]) for word in review["words"]]
    api(supervisor).put("/api/v1/urgency/", {"policy": "few-misses"})
    assert api(supervisor).get("/api/v1/urgency/").json()["current"] == choices["few-misses"]
    assert "<polyline" in pages(supervisor).get("/urgency/").text


def test_the_page_works_on_day_one(supervisor, pages, receive):
    assert "The curve appears" in pages(supervisor).get("/urgency/").text
    receive("we are trapped")
    assert "Mark a random sample" in pages(supervisor).get("/urgency/").text


def test_the_model_forgets_messages_that_become_restricted(taught, make_category, work):
    assert "locust" in current_model().stems
    restrict(make_category("Abuse", restricted=True), taught, Cause.PERSON)
    work("alerts")
    assert "locust" not in current_model().stems
    assert "locusts" not in str(UrgencyFit.objects.get().words)


def test_a_files_labels_teach_but_never_replace_a_mark(supervisor, receive, decide, work, listed):
    ours, theirs = receive("locusts", "hail")
    decide(supervisor, "not_urgent", ours)
    import_marks({ours: True, theirs: True})
    work("alerts")
    assert (listed(supervisor, lane="urgent"), UrgencyFit.objects.get().marks) == ([theirs], 2)


def test_labelled_history_teaches_without_filling_the_lane(supervisor, receive, work, listed):
    (old,) = receive("hail", received_at=timezone.now() - timedelta(days=60))
    import_marks({old: True})
    work("alerts")
    assert listed(supervisor, lane="urgent") == []
    assert current_model().stem_weights.max() > 0


def test_a_run_of_false_alarms_does_not_silence_true_ones(supervisor, receive, decide, work, listed):
    decide(supervisor, "not_urgent", *receive(*(f"SOS lottery prize {name}" for name in NAMES * 3)))
    work("alerts")
    _spam, trapped = receive("SOS lottery prize today", "we are trapped")
    assert listed(supervisor, lane="urgent") == [trapped]


def test_words_of_erased_messages_are_hidden_at_once(taught):
    assert UrgencyFit.objects.get().words
    forgetting.send(Message, message_ids=taught, person=None)
    assert not UrgencyFit.objects.get().words


@pytest.fixture
def traffic(receive, work):
    """A day's 200 messages: 10 of a life at stake, 10 of a need, and thanks."""
    ids = receive(*["we are trapped"] * 10, *["we have no water, we are hungry"] * 10, *["thank you"] * 180)
    work("alerts")
    return ids


def test_the_default_follows_the_scores_and_what_staff_can_read(traffic, supervisor, api, work, listed):
    assert set(listed(supervisor, lane="urgent")) == set(traffic[:20])
    for capacity in (15, 1):
        body = {"policy": "capacity", "daily_capacity": capacity}
        assert api(supervisor).put("/api/v1/urgency/", body).status_code == 204
        work("alerts")
        assert set(listed(supervisor, lane="urgent")) == set(traffic[:10])
    review = api(supervisor).get("/api/v1/urgency/").json()
    assert review["current"] in review["choices"]
    assert (review["daily_capacity"], review["current"]["alerts_a_day"]) == (1, 10)


def test_a_default_that_rises_ends_no_alert(traffic, supervisor, receive, work, listed):
    (hungry,) = receive("we have no water, we are hungry")
    receive(*["we are trapped"] * 40)
    work("alerts")
    (later,) = receive("we have no water, we are hungry")
    lane = listed(supervisor, lane="urgent", limit=100)
    assert hungry in lane and later not in lane


def test_a_threshold_that_a_supervisor_chose_stays(supervisor, api, request):
    api(supervisor).put("/api/v1/urgency/", {"threshold": 0.5})
    request.getfixturevalue("traffic")
    assert api(supervisor).get("/api/v1/urgency/").json()["current"]["threshold"] == 0.5


def test_restricted_messages_do_not_move_the_default(traffic, abuse, supervisor, api, receive, work):
    before = api(supervisor).get("/api/v1/urgency/").json()["current"]
    receive(*["she was raped"] * 40)
    work("alerts")
    assert api(supervisor).get("/api/v1/urgency/").json()["current"] == before
