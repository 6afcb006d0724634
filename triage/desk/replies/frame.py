import secrets
from typing import Any

from ingest.models import Message
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.selection import Selection
from triage.desk.replies.conversation import conversation
from triage.desk.replies.sending import obstacle
from triage.desk.replies.suggestions import MOST_SUGGESTIONS, likeliest_templates, usable_templates


@panel("message", "replies/conversation.html", Can.READ, order=10)
def conversation_and_reply_box(user: User, message: Message) -> PanelContext:
    if message.sender is None:
        return None
    context: dict[str, Any] = {"turns": conversation(user, message), "key": secrets.token_hex(8)}
    if user.can(Can.DECIDE):
        context["obstacle"] = obstacle(message)
        context["templates"] = [] if context["obstacle"] else likeliest_templates(user, message)
    return context


@panel("bulk", "replies/bulk.html", Can.DECIDE)
def bulk_reply_box(user: User, selection: Selection) -> PanelContext:
    fitting = (None, selection.category and selection.category.pk)
    templates = [template for template in usable_templates(user) if template.category_id in fitting]
    return {"key": secrets.token_hex(8), "templates": templates[:MOST_SUGGESTIONS]}
