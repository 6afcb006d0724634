from typing import Any

from django.dispatch import receiver
from django.http import QueryDict

from triage.desk.inbox.models import SavedView
from triage.governance.protection.matching import mentions
from triage.governance.protection.signals import erasing_number


@receiver(erasing_number)
def forget_saved_views(number: str, **_: Any) -> None:
    """It does not say what it found, since the view may be about a restricted case."""
    for view in SavedView.objects.all():
        if mentions(view.name, number) or mentions(QueryDict(view.query).get("q", ""), number):
            view.delete()
