from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from ingest.models import Message
from triage.accounts.models import User
from triage.categories.access.visibility import held_among
from triage.categories.scheme import with_ancestors
from triage.core.abilities import Can
from triage.core.request_cache import once_per_request
from triage.desk.inbox.languages import language_of
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.selection import Selection
from triage.desk.replies.placeholders import fill
from triage.desk.replies.sending import obstacle
from triage.desk.replies.suggestions import MOST_SUGGESTIONS, likeliest_templates
from triage.desk.replies.templating import usable_templates


@once_per_request
def _drafts(user: User, message: Message) -> dict:
    if reason := obstacle(message):
        return {"obstacle": reason}
    language = language_of(message)
    templates = likeliest_templates(user, message, language)
    texts = [(each, text) for each in templates if (text := fill(each.text_in(language), message))]
    return {"language": language, "texts": texts}


@panel("composer", "replies/reply.html", Can.DECIDE)
def reply_box(user: User, message: Message) -> PanelContext:
    drafts = _drafts(user, message)
    return drafts | {
        "texts": [each for each in drafts.get("texts", ()) if not each[0].closes][:MOST_SUGGESTIONS]
    }


@panel("closing", "replies/closing.html", Can.DECIDE)
def closing_text(user: User, message: Message) -> PanelContext:
    """No text is ready for a restricted case, since the phone may be shared."""
    if "obstacle" in (drafts := _drafts(user, message)):
        return None
    if held_among([message.pk]):
        return {"is_held": True}
    texts = [each for each in drafts["texts"] if each[0].closes][:MOST_SUGGESTIONS]
    language = (
        drafts["language"] if drafts["language"] in dict(settings.LANGUAGES) else translation.get_language()
    )
    with translation.override(language):
        usual = fill(_("Your report {reference} has been dealt with. Thank you for telling us."), message)
    return {"texts": texts if len(texts) > 1 else [], "text": texts[0][1] if texts else usual}


@panel("bulk", "replies/bulk.html", Can.DECIDE, order=10)
def bulk_reply_box(user: User, selection: Selection) -> PanelContext:
    line = with_ancestors(selection.category) if selection.category else []
    fitting = (None, *(each.pk for each in line))
    templates = [template for template in usable_templates(user) if template.category_id in fitting]
    return {
        "texts": [(each, each.text) for each in templates[:MOST_SUGGESTIONS]],
        "has_translations": any(each.translations for each in templates),
    }
