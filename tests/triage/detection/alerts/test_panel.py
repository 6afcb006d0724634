from lexicons.urgency_cues import GROUPS
from triage.detection.alerts.signs import SIGN_NAMES


def test_every_weighty_kind_of_cue_has_a_name():
    assert {name for name, weight in GROUPS.items() if weight >= 0.5} <= SIGN_NAMES.keys() <= GROUPS.keys()


def test_an_accepted_message_no_longer_asks_to_be_acknowledged(
    make_category, make_user, receive, decide, pages
):
    make_category("Rescue", "trapped")
    user, (message,) = make_user(), receive("we are trapped, please help")
    panel = f"/messages/{message}/context/"
    assert "Acknowledge the alert" in pages(user).get(panel).text
    decide(user, "yes", message, category="rescue")
    text = pages(user).get(panel).text
    assert "someone trapped" in text and "Acknowledge the alert" not in text
