from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F

from triage.accounts.models import User
from triage.categories.models import Verdict
from triage.detection.alerts.models import Alert, Contact, Shift, UrgencySettings

carry_over = import_module("triage.detection.alerts.migrations.0003_carry_over")


def test_an_alert_keeps_its_state(water, supervisor, receive, decide):
    before, after = receive("we are trapped", "we are trapped")
    decide(supervisor, "yes", before, after, category="water")
    Verdict.objects.filter(message=before).update(at=F("at") - timedelta(hours=1))
    carry_over.keep_answers(apps, None)
    assert Alert.objects.open().get().pk == before


def test_closed_accounts_give_up_their_phones_and_shifts(duty):
    stays, left = duty(), duty()
    User.objects.filter(pk=left.pk).update(is_active=False)
    carry_over.free_closed_accounts(apps, None)
    assert Shift.objects.get().user == Contact.objects.get(phone__isnull=False).user == stays


@pytest.mark.parametrize(("was_chosen", "policy"), [(False, "capacity"), (True, "fixed")])
def test_only_a_threshold_that_nobody_chose_starts_to_move(was_chosen, policy, supervisor, api):
    UrgencySettings.objects.update_or_create(pk=1, defaults={"policy": "fixed"})
    if was_chosen:
        api(supervisor).put("/api/v1/urgency/", {"threshold": 0.5})
    carry_over.let_the_default_threshold_move(apps, None)
    assert UrgencySettings.load().policy == policy
