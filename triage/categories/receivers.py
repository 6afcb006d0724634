from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from ingest import outbox
from ingest.models import Sender
from ingest.signals import messages_stored
from triage.categories.access.restrictions import has_confirmed_hold
from triage.core.wakeups import wake


@receiver(messages_stored)
def wake_triage(**details: Any) -> None:
    wake("categories.triage_new_messages")


@outbox.veto
def pause_texts_during_a_hold(sender: Sender) -> str | None:
    """An abuser may share the phone. The reason is vague, since it must not reveal the hold."""
    return _("The sender must not be contacted.") if has_confirmed_hold(sender.pk) else None
