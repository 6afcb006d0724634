from ingest.models import Message
from triage.accounts.models import User
from triage.categories.models import SpellingRule
from triage.core.abilities import Can
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.selection import Selection
from triage.setup.workbench.spelling_rules import corrections_in


@panel("more", "workbench/corrections.html", Can.DECIDE, order=70)
def corrections(user: User, message: Message) -> PanelContext:
    if not (found := corrections_in(message)):
        return None
    protected = SpellingRule.objects.filter(word__in=found, reading="").values_list("word", flat=True)
    return {"corrections": found.items(), "protected": set(protected)}


@panel("tools", "workbench/link.html", Can.EDIT_KEYWORDS, order=10)
def link_to_keywords(user: User, selection: Selection) -> PanelContext:
    return {} if selection.category else None
