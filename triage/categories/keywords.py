"""Editing keyword lists. Each edit names its own keywords, so two experts never undo each other."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace

from django.db.models import F
from django.utils.translation import gettext as _

from lexicons import keywords as lexicon
from lexicons.errors import InputError
from lexicons.words import split_words
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.matrix.ledger import changing, mark_stale
from triage.categories.matrix.vocabulary import stemmer
from triage.categories.models import Category, Keyword, KeywordEdit
from triage.categories.reading.spelling import spelling_changed
from triage.categories.screen.holds import restrict_keyword_matches
from triage.categories.signals import holds_weakened

MOST_KEYWORDS = 2000
MOST_TAKEN_OUT = 100

Listed = dict[str, lexicon.Keyword]  # by what `folded` gives


def folded(text: str) -> str:
    """What makes two spellings the same keyword."""
    return " ".join(split_words(text)) + ("*" if text.rstrip().endswith("*") else "")


def listed_in(category: Category) -> Listed:
    return {keyword.folded: keyword.pattern() for keyword in category.keywords.all()}


def edited(
    listed: Listed, save: Iterable[lexicon.Keyword], remove: Iterable[str], *, keep_forms: bool = True
) -> Listed:
    """A list as an edit leaves it. A keyword that is saved again keeps the forms that were taken out."""
    removed = set(map(folded, remove))
    after = {key: keyword for key, keyword in listed.items() if key not in removed}
    for keyword in save:
        key = folded(keyword.text)
        after[key] = (
            replace(keyword, without=listed[key].without) if keep_forms and key in listed else keyword
        )
    return after


def edit_keywords(
    user: User | None,
    category: Category,
    save: Iterable[lexicon.Keyword] = (),
    remove: Iterable[str] = (),
    *,
    keep_forms: bool = True,
) -> KeywordEdit | None:
    """Add or change some, remove others. A restricted category's matches are hidden before this returns."""
    with changing():
        listed = listed_in(category)
        edit = _store(user, category, listed, edited(listed, save, remove, keep_forms=keep_forms))
    if category.restricted:
        restrict_keyword_matches(category)
    return edit


def set_form(user: User, category: Category, text: str, form: str, *, taken_out: bool) -> None:
    """Takes one form out of a keyword, or puts it back. A second try changes nothing."""
    form = " ".join(split_words(form))
    with changing():
        listed = listed_in(category)
        if not (keyword := listed.get(folded(text))):
            raise InputError(_("“%s” is not on this list.") % text)
        out = set(keyword.forms_taken_out)
        if taken_out and form not in out:
            _check_form(keyword, form)
        without = ",".join(sorted(out | {form} if taken_out else out - {form}))
        _store(user, category, listed, listed | {folded(text): replace(keyword, without=without)})
    if category.restricted:
        restrict_keyword_matches(category)


def _check_form(keyword: lexicon.Keyword, form: str) -> None:
    if keyword.is_written_as(form):
        raise InputError(_("That is the keyword itself. Remove the keyword instead."))
    spans = lexicon.match_spans([form], [[]], [lexicon.Keyword(keyword.text)], stemmer())[0]
    if not any(end - start == len(form) for start, end, _keyword in spans):
        raise InputError(
            _("“%(form)s” is not a form of “%(keyword)s”.") % {"form": form, "keyword": keyword.text}
        )
    if len(keyword.forms_taken_out) >= MOST_TAKEN_OUT:
        raise InputError(_("At most %d forms can be taken out of one keyword.") % MOST_TAKEN_OUT)


def _store(user: User | None, category: Category, before: Listed, after: Listed) -> KeywordEdit | None:
    if len(after) > MOST_KEYWORDS:
        raise InputError(_("A category can have at most %d keywords.") % MOST_KEYWORDS)
    changed = {key: (before.get(key), after.get(key)) for key in before | after}
    changed = {key: (was, now) for key, (was, now) in changed.items() if was != now}
    if not changed:
        return None
    category.keywords.filter(folded__in=changed).delete()
    Keyword.objects.bulk_create(
        Keyword(category=category, folded=key, **_fields(now)) for key, (_was, now) in changed.items() if now
    )
    steps = [{"before": was and _fields(was), "after": now and _fields(now)} for was, now in changed.values()]
    edit = KeywordEdit.objects.create(category=category, user=user, steps=steps)
    audit(user, "keywords changed", f"{category.name}: {len(steps)}")
    held_any = category.restricted and any(each.strength == "strong" for each in before.values())
    if held_any and any(_holds_less(*step) for step in changed.values()):
        holds_weakened.send(Category, category=category, user=user, what="keywords")
    mark_stale([category.pk])
    Category.objects.filter(pk=category.pk).update(edited_changes=F("changes"))
    added = [word for text in after.keys() - before.keys() for word in split_words(text)]
    protected = [word for form in _taken_out(before) ^ _taken_out(after) for word in split_words(form)]
    spelling_changed(added, phrases=protected)
    return edit


def _taken_out(listed: Mapping[str, lexicon.Keyword]) -> set[str]:
    return {form for keyword in listed.values() for form in keyword.forms_taken_out}


def _holds_less(before: lexicon.Keyword | None, after: lexicon.Keyword | None) -> bool:
    was, now = (side and side.strength for side in (before, after))
    if before and after and was == now:
        old, new = set(before.forms_taken_out), set(after.forms_taken_out)
        return bool(new - old if now == "strong" else now == "exclusion" and old - new)
    return was == "strong" or now == "exclusion"


def _fields(keyword: lexicon.Keyword) -> dict[str, str]:
    return {name: str(value) for name, value in asdict(keyword).items() if value or name != "without"}
