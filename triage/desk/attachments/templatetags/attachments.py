from typing import Any

from django import template

from ingest.models import Message
from triage.desk.attachments.access import attachments_for, screened_by
from triage.desk.attachments.serving import player_for

register = template.Library()
register.filter("player", player_for)


@register.inclusion_tag("attachments/attachments.html", takes_context=True)
def attachments(context: template.Context, message: Message, actions: bool = True) -> dict[str, Any]:
    """Without `actions` it has no form, so it can stand inside one."""
    user, can = context["user"], context["can"] if actions else {}
    shown = attachments_for(user, message)
    opened = [each.attachment for each in shown if each.is_open]
    return {
        "user": user,
        "message": message,
        "shown": shown,
        "may_remove": can.get("supervise"),
        "may_release": opened and can.get("decide") and screened_by(user),
        "is_released": all(each.released for each in opened),
    }
