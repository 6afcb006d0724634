"""Editing keyword lists. Each edit names its own keywords, so two experts never undo each other."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F
from django.utils.translation import gettext as _

from lexicons import keywords as lexicon
from lexicons.errors import InputError
from lexicons.words import split_words
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing, mark_stale
from triage.categories.models import Category, Keyword, KeywordEdit
from triage.categories.reading.spelling import spelling_changed
from triage.categories.screen.holds import restrict_keyword_matches
from triage.categories.signals import holds_weakened

MOST_KEYWORDS = 2000


def folded(text: str) -> str:
    """What makes two spellings the same keyword."""
    return " ".join(split_words(text)) + ("*" if text.rstrip().endswith("*") else "")


def edit_keywords(
    user: User | None, category: Category, save: Iterable[lexicon.Keyword] = (), remove: Iterable[str] = ()
) -> KeywordEdit | None:
    """Add or change some, remove others. A restricted category's matches are hidden before this returns."""
    wanted: dict[str, dict[str, str] | None] = dict.fromkeys(map(folded, remove))
    wanted |= {folded(keyword.text): _fields(keyword) for keyword in save}
    with changing():
        current = {keyword.folded: _fields(keyword) for keyword in category.keywords.all()}
        changed = {key: after for key, after in wanted.items() if current.get(key) != after}
        if sum(map(bool, (current | changed).values())) > MOST_KEYWORDS:
            raise InputError(_("A category can have at most %d keywords.") % MOST_KEYWORDS)
        edit = None
        if changed:
            category.keywords.filter(folded__in=changed).delete()
            Keyword.objects.bulk_create(
                Keyword(category=category, folded=key, **after) for key, after in changed.items() if after
            )
            steps = [{"before": current.get(key), "after": after} for key, after in changed.items()]
            edit = KeywordEdit.objects.create(category=category, user=user, steps=steps)
            audit(user, "keywords changed", f"{category.name}: {len(steps)}")
            if category.restricted and any(_holds_less(**step) for step in steps):
                holds_weakened.send(Category, category=category, user=user, what="keywords")
            mark_stale([category.pk])
            Category.objects.filter(pk=category.pk).update(edited_changes=F("changes"))
            spelling_changed(word for key in changed.keys() - current.keys() for word in split_words(key))
    if category.restricted:
        restrict_keyword_matches(category)
    return edit


def _holds_less(before: dict[str, str] | None, after: dict[str, str] | None) -> bool:
    was, now = (side and side["strength"] for side in (before, after))
    return was != now and (was == "strong" or now == "exclusion")


def _fields(keyword: Any) -> dict[str, str]:
    return {"text": keyword.text, "strength": str(keyword.strength), "language": keyword.language}
