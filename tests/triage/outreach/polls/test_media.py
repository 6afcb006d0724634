from ingest.attachments import position_at
from triage.outreach.polls.models import Reply


def test_a_message_with_only_an_attachment_is_no_answer(start, group, numbers, receive, work):
    start(group=group.pk)
    (answer,) = receive("1", sender=numbers[0])
    receive("", sender=numbers[0], attachments=[position_at("1", "2")])
    work("polls")
    assert list(Reply.objects.values_list("pk", flat=True)) == [answer]
