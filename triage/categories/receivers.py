from typing import Any

from django.dispatch import receiver
from django.utils.translation import gettext as _

from ingest import outbox
from ingest.models import Sender
from ingest.signals import messages_stored
from triage.categories.access.restrictions import has_open_case
from triage.core.wakeups import wake


@receiver(messages_stored)
def wake_triage(**details: Any) -> None:
    wake("categories.triage_new_messages")


@outbox.veto
def pause_texts_during_a_case(sender: Sender) -> str | None:
    """An abuser may share the phone. The reason is vague, since it must not give the case away."""
    return _("The sender must not be contacted.") if has_open_case(sender.pk) else None
