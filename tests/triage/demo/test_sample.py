import pytest

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.models import User
from triage.analysis.reports.editions import saved
from triage.analysis.reports.models import Edition
from triage.demo.sample import new_login
from triage.desk.inbox.models import Event


@pytest.mark.parametrize("username", ["admin", "demo"])
def test_the_demo_neither_fills_a_real_installation_nor_gives_a_login_to_it(make_user, username):
    make_user("admin", username=username)
    with pytest.raises(InputError, match="not the demo"):
        new_login()
    assert not Message.objects.exists()


def test_the_sample_has_cases_fields_and_a_report_and_a_second_run_keeps_it(ready_made, listed):
    first, count = new_login(), Message.objects.count()
    assert new_login() != first and Message.objects.count() == count > 100

    user = User.objects.get()
    for filters in ({"lane": "all"}, {"lane": "mine"}, {"state": "referred"}, {"field": "sex:F"}):
        assert listed(user, **filters), filters
    assert Event.objects.filter(kind=Event.Kind.FOLLOW_UP).count() == 2
    report = saved(user, Edition.objects.get())
    assert all(report.texts.values()) and report.quotes and report.figures["resolved"]
