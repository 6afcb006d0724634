from django.urls import reverse
from django.utils.translation import gettext as _

from ingest.models import Message
from triage.accounts.models import User
from triage.core.abilities import Can
from triage.core.frame import Notice, notice
from triage.desk.inbox.panels import PanelContext, panel
from triage.desk.inbox.selection import Selection
from triage.setup.workbench.models import SpellingDispute
from triage.setup.workbench.spelling_rules import corrections_in, disputes_for, rules_about


@panel("more", "workbench/corrections.html", Can.DECIDE, order=70)
def corrections(user: User, message: Message) -> PanelContext:
    if not (found := corrections_in(message)):
        return None
    rules, disputes = rules_about(found), SpellingDispute.objects.filter(message=message)
    return {
        "corrections": [(word, reading, rules[word]) for word, reading in found.items()],
        "disputed": disputes.values_list("rule", flat=True),  # It is read only if there is an expert's rule.
    }


@notice(Can.EDIT_KEYWORDS)
def abbreviation_is_disputed(user: User) -> Notice | None:
    if not disputes_for(user).exists():
        return None
    return Notice(_("A colleague says that an abbreviation is read wrongly."), reverse("workbench:spelling"))


@panel("tools", "workbench/link.html", Can.EDIT_KEYWORDS, order=10)
def link_to_keywords(user: User, selection: Selection) -> PanelContext:
    return {} if selection.category else None
