from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ingest.models import Gateway, Message, Outgoing
from ranking.urgency.signs import Evidence
from triage.accounts.models import User
from triage.alerts.models import Alert, Delivery
from triage.alerts.rota import on_duty, unwatched_categories
from triage.alerts.signs import SIGN_NAMES
from triage.core.abilities import Can
from triage.core.frame import Notice, add_to_menu, notice
from triage.inbox.panels import panel

REASONS_SHOWN = 4

add_to_menu(_("Urgency"), "alerts:urgency", Can.SUPERVISE, "admin", 30)
add_to_menu(_("Rota and alerts"), "alerts:rota", Can.SUPERVISE, "admin", 31)
add_to_menu(_("My alerts"), "alerts:mine", Can.DECIDE, "account", 30)


@notice(Can.SUPERVISE)
def rota_is_empty(user: User) -> Notice | None:
    if not Gateway.objects.exists():
        return None  # Imported messages alert no one anyway.
    shifts = on_duty(timezone.now())
    if not shifts:
        return Notice(
            str(_("Nobody on duty can be reached, so urgent messages alert no one.")), reverse("alerts:rota")
        )
    if names := ", ".join(unwatched_categories(shifts).values_list("name", flat=True)):
        return Notice(
            _("Nobody on duty is cleared for %s, so its urgent messages alert no one.") % names,
            reverse("alerts:rota"),
        )
    return None


@notice(Can.ADMINISTER)
def alerts_are_failing(user: User) -> Notice | None:
    now = timezone.now()
    is_held_up = Q(outgoing__state=Outgoing.State.QUEUED, outgoing__created_at__lt=now - timedelta(minutes=1))
    has_failed = Q(outgoing__state__in=[Outgoing.State.FAILED, Outgoing.State.EXPIRED]) | (
        ~Q(error="") & Q(due_at=None)
    )
    is_retrying = Q(attempts__gt=1, due_at__isnull=False)
    recent = Delivery.objects.filter(notification__created_at__gt=now - timedelta(hours=2))
    if recent.filter(is_held_up | has_failed | is_retrying).exists():
        return Notice(str(_("Some alerts are not getting through.")), reverse("alerts:rota") + "#sent")
    return None


@panel("message", "alerts/panel.html", Can.READ, order=5)
def why_urgent(user: User, message: Message) -> dict[str, Any] | None:
    if not message.entry.urgent:
        return None
    reasons = Evidence.of([message.text]).reasons(0)
    return {
        "reasons": [SIGN_NAMES[name] for name in reasons if name in SIGN_NAMES][:REASONS_SHOWN],
        "alert": Alert.objects.filter(pk=message.pk).select_related("acknowledged_by").first(),
    }
