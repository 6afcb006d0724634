"""What is wrong with a gateway, in words."""

from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from ingest.models import Gateway, Outgoing
from ingest.outbox import can_send
from ingest.pacing import left_today

FAILURES_WORTH_A_WARNING = 3


def warnings_of(gateway: Gateway) -> list[str]:
    """Reads only the gateway's own row, since every supervisor's page asks."""
    if not gateway.enabled:
        return []
    warnings = []
    if gateway.silent_since:
        warnings.append(
            _("It is usually busy, but no message has come for %s.") % timesince(gateway.silent_since)
        )
    if gateway.failures >= FAILURES_WORTH_A_WARNING:
        warnings.append(_("The last tries to send through it failed."))
    if gateway.spent and left_today(gateway, for_alerts=False) <= 0:
        warnings.append(_("Its daily cap is spent, so texts wait until tomorrow."))
    if gateway.spent_on_alerts and left_today(gateway, for_alerts=True) <= 0:
        warnings.append(_("Its alert budget is spent, so no more SMS alerts go out today."))
    return warnings


def why_waiting(outgoing: Outgoing) -> str:
    gateway = outgoing.gateway
    if not can_send(gateway):
        return _("It waits, since its gateway is not set up to send.")
    if outgoing.cost > left_today(gateway, for_alerts=outgoing.is_alert):
        return _("It waits, since its gateway has reached today's limit.")
    return _("It waits, since its gateway is failing.") if gateway.failures else ""
