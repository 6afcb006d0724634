from django.utils import timezone

from tests.support.released_schema import old, upgrade  # noqa: F401
from triage.accounts.models import User


def test_cases_migrate_whole_and_are_never_merged(old, call, listed, work):  # noqa: F811
    user = old("accounts.User", username="analyst", role="analyst")
    water = old("categories.Category", name="water", slug="water", slot=0)
    sender = old("ingest.Sender", pseudonym="AAA1")
    messages = [old("ingest.Message", sender=sender, text="no water", stage="done") for _ in range(4)]
    for message, outcome in zip(messages, ["needs_action", "resolved", None, None], strict=True):
        old("categories.Entry", message=message, revision=1)
        if outcome:
            old("categories.Verdict", message=message, category=water, answer="yes", user=user)
            due_at = None if outcome == "resolved" else timezone.now()
            old("inbox.Case", message=message, category=water, outcome=outcome, due_at=due_at)
    for message in (messages[0], messages[2]):
        old("inbox.Assignment", message=message, user=user)
    old("categories.Ledger", pk=1, revision=1)
    upgrade()

    user, ids = User.objects.get(), [message.pk for message in messages]
    cases = [call(user, f"cases/{pk}", "get") for pk in ids[:3]]
    assert [(each["messages"], each["status"], each["owner"]) for each in cases] == [
        ([ids[0]], "needs_action", "analyst"),
        ([ids[1]], "resolved", None),
        ([ids[2]], "open", "analyst"),
    ]
    assert (listed(user, lane="mine"), listed(user, lane="overdue")) == ([ids[2], ids[0]], ids[:1])
    call(user, f"cases/{ids[3]}", "get", status=404)
