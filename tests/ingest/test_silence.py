from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.bulk import insert_rows
from ingest.models import Gateway, Message
from ingest.silence import mark_silent_gateways


@pytest.mark.parametrize(
    ("minutes_ago", "is_silent"),
    [
        pytest.param(range(120, 5000, 5), True, id="busy at all hours"),
        pytest.param(range(10, 5000, 5), False, id="a short lull"),
        pytest.param(
            [ago for ago in range(120, 5000, 5) if ago % 1440 >= 120], False, id="quiet like every night"
        ),
        pytest.param(range(120, 5000, 200), False, id="never busy"),
        pytest.param(range(120, 300), True, id="busy on its first day"),
        pytest.param(range(9000, 14_000, 5), True, id="dead for days"),
    ],
)
def test_silence_is_judged_by_the_same_hours_of_earlier_days(gateway, minutes_ago, is_silent):
    now = timezone.now()
    rows = [(gateway.pk, now - timedelta(minutes=ago)) for ago in minutes_ago]
    insert_rows(Message, ["gateway_id", "received_at"], rows)
    Gateway.objects.update(created_at=rows[-1][1])
    mark_silent_gateways()
    assert Gateway.objects.get().silent_since == (rows[0][1] if is_silent else None)
