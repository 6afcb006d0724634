"""Adding, changing and removing categories."""

from collections.abc import Collection

from django.db.models import Q
from django.utils.text import slugify
from django.utils.translation import gettext as _

from lexicons.errors import InputError
from ranking.model import MOST_CATEGORIES
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.restrictions import restrict_rows
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import changing, mark_stale
from triage.categories.models import Category, Cause, Entry
from triage.categories.reading.spelling import spelling_changed
from triage.categories.screen.holds import restrict_keyword_matches
from triage.categories.signals import access_changed

LONGEST_NAME = 80
RESTRICTED_DUE_HOURS = 4


def slug_of(name: str) -> str:
    slug = slugify(name, allow_unicode=True)
    if not slug or max(len(name), len(slug)) > LONGEST_NAME or not name.isprintable():
        raise InputError(
            _("A category's name needs a letter or digit, and at most %d characters.") % LONGEST_NAME
        )
    return slug


def category_named(name: str) -> Category | None:
    """By its name or its slug, which differ after a renaming."""
    return Category.objects.filter(Q(slug=slug_of(name)) | Q(name__iexact=name.strip())).first()


def find_categories(names: Collection[str]) -> list[Category]:
    found = {name: category_named(name) for name in names}
    for name, category in found.items():
        if category is None:
            raise InputError(_("There is no category named “%s”.") % name)
    return list({category for category in found.values() if category})


def ensure_category(user: User | None, name: str, *, restricted: bool = False) -> Category:
    """Find or add it. Asking for a restricted one restricts an open one; never the other way round."""
    name = " ".join(name.split())
    with changing():
        category = category_named(name)
        if category is None:
            if Category.objects.count() >= MOST_CATEGORIES:
                raise InputError(_("There can be at most %d categories.") % MOST_CATEGORIES)
            category = Category.objects.create(name=name, slug=slug_of(name))
            audit(user, "category added", name)
            mark_stale([category.pk])
    if restricted:
        make_restricted(user, category)
    return category


def make_restricted(user: User | None, category: Category) -> None:
    """Hides what it matches or has accepted before returning. Those who worked it are not cleared by that."""
    if not category.restricted:
        with changing():
            category.restricted, category.due_hours = True, min(category.due_hours, RESTRICTED_DUE_HOURS)
            category.save(update_fields=["restricted", "due_hours"])
            former_members = list(category.members.all())
            category.members.clear()
            for member in former_members:
                access_changed.send(Category, user=member, gained=[])
            audit(user, "category restricted", category.name)
            mark_stale([category.pk])
            spelling_changed()  # A batch that is being read by the old rules is read again.
    matrix = current_matrix()
    restrict_rows(category, matrix, matrix.accepted.has(category.pk), Cause.PERSON)
    restrict_keyword_matches(category)


def remove_category(user: User, category: Category) -> None:
    """Its verdicts go with it; its messages stay. It must hold none of them."""
    with changing() as revision:
        Entry.objects.filter(pk__in=category.verdicts.values("message")).update(revision=revision)
        category.restrictions.filter(released=True).delete()
        category.delete()
        spelling_changed()
        audit(user, "category removed", category.name)


def change_category(user: User, category: Category, name: str = "", due_hours: int = 0) -> None:
    """The slug stays, since links and scripts use it."""
    if name and category_named(name) not in (None, category):
        raise InputError(_("There is already a category named “%s”.") % name)
    category.name, category.due_hours = name or category.name, due_hours or category.due_hours
    category.save(update_fields=["name", "due_hours"])
    audit(user, "settings changed", f"{category.slug}: named {category.name}, due in {category.due_hours} h")
