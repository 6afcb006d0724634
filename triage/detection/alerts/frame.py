from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from ingest.models import Gateway, Message
from ranking.urgency.signs import Evidence
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.desk.inbox.panels import PanelContext, panel
from triage.detection.alerts.acknowledging import known_notifications, visible_alerts, with_answers
from triage.detection.alerts.models import LINKED_ONE_BY_ONE, Alert, Call, Notification, in_trouble
from triage.detection.alerts.rota import on_duty, unwatched_categories
from triage.detection.alerts.signs import SIGN_NAMES

REASONS_SHOWN = 4


@notice(Can.SUPERVISE)
def rota_is_empty(user: User) -> Notice | None:
    if not Gateway.objects.exists():
        return None  # Imported messages alert no one anyway.
    shifts, url = on_duty(timezone.now()), reverse("alerts:rota")
    if not shifts:
        return Notice(_("Nobody on duty can be reached, so urgent messages alert no one."), url)
    if names := ", ".join(unwatched_categories(shifts).values_list("name", flat=True)):
        return Notice(_("Nobody on duty is cleared for %s, so its urgent messages may wait.") % names, url)
    return None


@notice(Can.DECIDE)
def alert_reached_nobody(user: User) -> Notice | None:
    """Everyone who can see the message gets this notice, since any of them can take the alert."""
    calls = Call.objects.filter(is_chase=False, user__isnull=False)
    failed = calls.filter(status=Call.Status.FAILED).values("alert")  # These are few, even in a flood.
    if not failed.exists():
        return None  # Most pages then skip the access rule's query.
    stranded = (
        visible_alerts(user)
        .open()
        .filter(~Exists(calls.filter(alert=OuterRef("pk"), status=Call.Status.MADE)), pk__in=failed)
    )
    if ids := ",".join(map(str, stranded.values_list("pk", flat=True)[:LINKED_ONE_BY_ONE])):
        return Notice(
            _("An urgent message waits, and its alert did not get through."),
            reverse("inbox:inbox") + f"?ids={ids}",
        )
    return None


@notice(Can.ADMINISTER)
def alerts_are_failing(user: User) -> Notice | None:
    """It counts only the notifications that the user can list. Others would reveal restricted messages."""
    if not Notification.objects.filter(in_trouble()).exists():
        return None  # Most pages then skip a query that is slow to build.
    if known_notifications(user).filter(in_trouble()).exists():
        return Notice(_("Some alerts are not getting through."), reverse("alerts:rota") + "#sent")
    return None


@panel("notice", "alerts/panel.html", Can.READ, order=5)
def why_urgent(user: User, message: Message) -> PanelContext:
    if not message.entry.urgent:
        return None
    reasons = Evidence.of([f"{message.text}\n{message.entry.translation}"]).reasons(0)
    alerts = Alert.objects.filter(pk=message.pk)
    return {
        "reasons": [SIGN_NAMES[name] for name in reasons if name in SIGN_NAMES][:REASONS_SHOWN],
        "alert": with_answers(user, alerts).first() if alerts.exists() else None,  # It is slow to build.
    }
