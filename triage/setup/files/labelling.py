"""The categories that a file names."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from lexicons.errors import InputError
from ranking.model import MOST_CATEGORIES
from triage.accounts.models import User
from triage.categories.catalogue import category_named, ensure_category, slug_of, slugified
from triage.categories.models import Category


def ensure_categories(user: User | None, names: Collection[str]) -> dict[str, Category]:
    """Adds none if there are too many, as when a column of free text was taken for categories."""
    check_room(names)
    return {name: ensure_category(user, name) for name in names}


def missing_categories(names: Collection[str]) -> list[str]:
    """The names of those that `ensure_categories` would add."""
    check_room(names)
    missing: dict[str, str] = {}
    for name in names:
        if not category_named(name):
            missing.setdefault(slug_of(name), name)
    return list(missing.values())


def check_room(names: Collection[str]) -> None:
    # A bad name is refused later, where its row is known.
    slugs = {*map(slugified, names), *Category.objects.values_list("slug", flat=True)}
    # A lone name may have been typed, and has a refusal of its own that speaks of no file.
    if len(names) > 1 and len(slugs) > MOST_CATEGORIES:
        raise InputError(
            _("The file names %(named)d categories, and there can be at most %(most)d in all.")
            % {"named": len(names), "most": MOST_CATEGORIES}
        )
