"""Adding a category, perhaps with the group of messages that it was seen in."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import uuid4

from django.utils.translation import gettext as _

from lexicons.errors import InputError
from lexicons.keywords import Keyword
from triage.accounts.models import User
from triage.categories import catalogue
from triage.categories.access.visibility import known_categories
from triage.categories.keywords import MOST_KEYWORDS, edit_keywords
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category
from triage.core.abilities import Can
from triage.desk.inbox.decisions import Action, decide
from triage.desk.inbox.models import Decision
from triage.desk.replies.models import ReplyTemplate
from triage.desk.replies.templating import save_wording
from triage.governance.team.serializers import require_cleared
from triage.governance.team.staff import clear_for
from triage.setup.workbench.lists import editable_categories, refusal
from triage.setup.workbench.restructuring import require_readers


def add_code(
    user: User,
    keywords: Sequence[Keyword],
    *,
    restricted: bool,
    cleared: Collection[User],
    needs_cleared: bool,
    **fields: Any,
) -> Category:
    """A page must ask who is cleared. A script may clear people later."""
    if (restricted or cleared) and not user.can(Can.ADMINISTER):
        raise refusal()
    with changing():
        category = _add(user, keywords, **fields)
        if restricted and needs_cleared and not category.members.exists():
            require_cleared(list(cleared))
        if restricted:
            catalogue.mark_restricted(user, category)
            clear_for(user, cleared, [category])
        if category.restricted and needs_cleared:
            require_readers(category)
    edit_keywords(user, category, keywords)
    return category


def code_group(
    user: User, keywords: Sequence[Keyword], messages: list[int], reply: str, key: str, **fields: Any
) -> Category:
    """All or nothing. With the same key, a second try gives the category that the first one made."""
    with changing():
        category = catalogue.category_named(fields["name"])
        if not (category and Decision.objects.filter(user=user, key=key).exists()):
            category = _add(user, keywords, **fields)
            if category not in known_categories(user):
                raise InputError(_("Only staff who are cleared for %s can do this.") % category.parent)
            # A key that has been used would be taken for a retry, and give no verdicts.
            is_free = key and not Decision.objects.filter(user=user, key=key).exists()
            decide(user, key if is_free else uuid4().hex, Action.YES, messages, category)
            if reply:
                save_wording(ReplyTemplate(category=category, name=category.name), text=reply)
        elif category not in editable_categories(user):
            raise refusal()
    edit_keywords(user, category, keywords)
    return category


def _add(
    user: User, keywords: Sequence[Keyword], name: str, parent: Category | None, definition: str, kind: str
) -> Category:
    if user.is_limited and not parent and not user.can(Can.ADMINISTER):
        raise refusal()
    if len(keywords) > MOST_KEYWORDS:
        raise InputError(_("A category can have at most %d keywords.") % MOST_KEYWORDS)
    kind = kind or (parent.kind if parent else Category.Kind.CASES)
    return catalogue.add_category(user, name, parent, definition=definition, kind=kind)
