"""Whose keyword lists a user edits, and edits that touch many keywords at once."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from ingest.tables.kinds import split_keywords
from lexicons.errors import InputError
from lexicons.keywords import Keyword
from lexicons.starters import starter_lists
from triage.accounts.models import User
from triage.categories.access.visibility import memberships, with_slug, worked_categories
from triage.categories.catalogue import category_named, ensure_category
from triage.categories.keywords import edit_keywords, folded
from triage.categories.models import Category, KeywordEdit
from triage.categories.screen.sweeps import start_screening
from triage.core.abilities import Can
from triage.core.errors import ConflictError
from triage.governance.team.staff import clear_for
from triage.setup.files.labelling import ensure_categories


def editable_categories(user: User) -> QuerySet[Category]:
    """A restricted list decides what is hidden, so it is for cleared experts, and for admins to set up."""
    if user.can(Can.ADMINISTER):
        return Category.objects.all()
    return Category.objects.filter(pk__in=[category.pk for category in worked_categories(user)])


def editable_category(user: User, slug: str) -> Category:
    return with_slug(memberships(user) if user.can(Can.ADMINISTER) else worked_categories(user), slug)


def exact_category(user: User, slug: str) -> Category:
    """For changes to the category itself. One meant for a merged category must not hit the one it joined."""
    if (category := editable_category(user, slug)).slug != slug:
        raise ConflictError(_("“%(name)s” was merged into “%(other)s”.") % {"name": slug, "other": category})
    return category


def parent_named(user: User, slug: str | None) -> Category | None:
    try:
        return exact_category(user, slug) if slug else None
    except Http404:
        raise InputError(_("“%s” is not a category that you can edit.") % slug) from None


def refusal() -> PermissionDenied:
    return PermissionDenied(
        _("Only an admin can do this for a restricted category, or one that is not yours.")
    )


def parse_keywords(text: str, strength: str, language: str) -> list[Keyword]:
    """One keyword, or a pasted list."""
    return [Keyword(part, strength, language) for part in split_keywords(text)]


def require_editable(user: User | None, names: Collection[str], *, is_restricting: bool = False) -> None:
    if user and not user.can(Can.ADMINISTER):
        allowed = [*editable_categories(user), *([] if user.is_limited else [None])]
        if is_restricting or any(category_named(name) not in allowed for name in names):
            raise refusal()


def add_lists(
    user: User | None,
    lists: Mapping[str, Sequence[Keyword]],
    restricted: Collection[str] = (),
    cleared: Collection[User] = (),
) -> list[Category]:
    """Adds keywords to the categories so named, and makes those that are missing."""
    is_restricting = bool(cleared or (restricted and not all(map(category_named, lists))))
    require_editable(user, lists, is_restricting=is_restricting)
    # Restricting a category that is in use is a step of its own, with a preview.
    for name in restricted:
        if not category_named(name):
            ensure_category(user, name, restricted=True)
    categories = ensure_categories(user, lists)
    if user:
        clear_for(user, cleared, [categories[name] for name in restricted if categories[name].restricted])
    for name, keywords in lists.items():
        edit_keywords(user, categories[name], keywords)
    return list(categories.values())


def adds_restricted(names: Collection[str]) -> bool:
    return any(
        each.restricted and each.name in names and not category_named(each.name) for each in starter_lists()
    )


def add_starters(
    user: User, names: Collection[str], languages: Collection[str], cleared: Collection[User] = ()
) -> list[Category]:
    """Keywords that an expert has already changed stay as they are."""
    chosen = [starter for starter in starter_lists() if starter.name in names]
    if len(chosen) < len(set(names)):
        raise InputError(_("There is no starter list of that name."))
    lists = {}
    for starter in chosen:
        found = category_named(starter.name)
        listed = set(found.keywords.values_list("folded", flat=True)) if found else set()
        lists[starter.name] = [
            each for each in starter.keywords_in(languages) if folded(each.text) not in listed
        ]
    categories = add_lists(user, lists, [starter.name for starter in chosen if starter.restricted], cleared)
    start_screening({starter.kind: category_named(starter.name) for starter in chosen if starter.restricted})
    return categories


def revert(user: User, edit: KeywordEdit) -> None:
    """Takes back one edit, as a new one. A keyword that someone has changed since is left alone."""
    current = {keyword.folded: keyword.pattern() for keyword in edit.category.keywords.all()}
    save, remove = [], []
    for step in edit.steps:
        before, after = (Keyword(**step[side]) if step[side] else None for side in ("before", "after"))
        text = (step["before"] or step["after"])["text"]
        if current.get(folded(text)) == after:
            save += [before] if before else []
            remove += [] if before else [text]
    if not (save or remove):
        raise InputError(_("All of these keywords have been changed since."))
    edit_keywords(user, edit.category, save, remove, keep_forms=False)


def keyword_rows(categories: QuerySet[Category]) -> Iterator[list[str]]:
    """In the columns that `import_keywords` reads, so a comma inside a phrase is left out."""
    for category in categories.prefetch_related("keywords"):
        for keyword in category.keywords.all():
            yield [category.name, " ".join(split_keywords(keyword.text)), keyword.language, keyword.strength]
