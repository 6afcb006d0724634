"""What admins and cleared staff tell the screen: its kinds, their own examples, and its budget."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from lexicons.words import split_words
from ranking.screen.screen import Screen, fit_model
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import (
    Visibility,
    clearances,
    visible_among,
    visible_messages,
    with_slug,
)
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category, Cause, ScreenExample, ScreenSettings
from triage.categories.screen import screening
from triage.categories.screen.holds import current_rules, find_holds, stored_entries, without_settled
from triage.categories.screen.sweeps import sweep_later
from triage.categories.signals import holds_weakened
from triage.core.abilities import Can
from triage.core.wakeups import wake

MOST_EXAMPLES = 2000  # in a category
MOST_AT_ONCE = 50
LONGEST_EXAMPLE = 500
FEWEST_WORDS = 2
MESSAGES_SHOWN = 10


def teachable_categories(user: User) -> list[Category]:
    return list(Category.objects.filter(restricted=True)) if user.can(Can.ADMINISTER) else clearances(user)


def teachable_category(user: User, slug: str) -> Category:
    return with_slug(teachable_categories(user), slug)


def examples_for(user: User, category: Category) -> QuerySet[ScreenExample]:
    """Examples may be drawn from real cases, so whoever is uncleared or barred sees only their own."""
    examples = category.examples.select_related("user")
    sees_all = category in clearances(user) and not Visibility.of(user).bars
    return examples if sees_all else examples.filter(user=user)


def draft_examples(user: User, category: Category, text: str, belongs: bool) -> list[ScreenExample]:
    """One for each line."""
    lines = list(
        dict.fromkeys(mask_numbers(" ".join(line.split())) for line in text.splitlines() if line.strip())
    )
    if len(lines) > MOST_AT_ONCE:
        raise InputError(_("Add at most %d examples at a time.") % MOST_AT_ONCE)
    if any(len(line) > LONGEST_EXAMPLE or len(split_words(line)) < FEWEST_WORDS for line in lines):
        raise InputError(
            _("An example is a sentence of up to %d characters. Make a single word a keyword.")
            % LONGEST_EXAMPLE
        )
    return [ScreenExample(category=category, text=line, belongs=belongs, user=user) for line in lines]


@dataclass(frozen=True)
class Preview:
    checked: int  # how many of the latest messages
    count: int
    messages: list[Message]


def preview(user: User, category: Category, drafts: list[ScreenExample]) -> Preview:
    """The latest messages that the category would hold with these examples, by the words alone."""
    categories = list(dict.fromkeys([*screening.screened_categories(), category]))
    lessons = [*screening.lessons(categories), *map(screening.lesson_of, drafts)]
    screen = Screen(fit_model(lessons))
    rules = replace(
        current_rules(with_screen=False),
        screen=lambda: screen,
        targets=screening.targets_of(categories),
        threshold=screening.threshold(),
    )
    recent = visible_messages(user).filter(pk__gte=screening.first_recent_id())
    entries = stored_entries(recent.values_list("pk", flat=True))
    found = [
        each
        for each in find_holds(rules, entries)
        if each.cause == Cause.SCREEN and each.category == category
    ]
    held = sorted(without_settled(found), key=lambda each: -each.score)
    shown = [each.message_id for each in held[:MESSAGES_SHOWN]]
    return Preview(
        len(entries), len(held), sorted(visible_among(user, shown), key=lambda each: shown.index(each.pk))
    )


def add_examples(user: User, category: Category, drafts: list[ScreenExample]) -> None:
    """The latest messages are screened again, as the preview showed. Saving a sentence again replaces it."""
    with changing():
        examples_for(user, category).filter(text__in=[draft.text for draft in drafts]).delete()
        if category.examples.count() + len(drafts) > MOST_EXAMPLES:
            raise InputError(_("A category can have at most %d examples.") % MOST_EXAMPLES)
        ScreenExample.objects.bulk_create(drafts)
        is_weaker = not all(draft.belongs for draft in drafts)
        # All kinds share one model, so what one must leave alone, the others do too.
        _changed(
            user,
            f"{category.name}: {len(drafts)} examples",
            screening.screened_categories() if is_weaker else [],
        )
        if not is_weaker:
            sweep_later(category, first_id=screening.first_recent_id())


def remove_example(user: User, example: ScreenExample) -> None:
    with changing():
        example.delete()
        _changed(
            user, f"{example.category.name}: example removed", [example.category] if example.belongs else []
        )


def set_kinds(user: User, category: Category, kinds: Collection[str]) -> None:
    with changing():
        category.refresh_from_db()
        lost = set(category.screen_kinds) - set(kinds)
        for other in Category.objects.exclude(pk=category.pk):
            if set(other.screen_kinds) & set(kinds):
                raise InputError(
                    _("%s already holds one of these kinds. Take it away there first.") % other.name
                )
        is_wider = bool(set(kinds) - set(category.screen_kinds))
        category.screen_kinds = sorted(kinds)
        category.save(update_fields=["screen_kinds"])
        _changed(
            user,
            f"{category.name}: {', '.join(category.screen_kinds) or 'no kind'}",
            [category] if lost else [],
        )
        if is_wider:
            sweep_later(category)


def set_budget(user: User, budget: float) -> None:
    with changing():
        is_lower = budget < ScreenSettings.load().budget
        ScreenSettings(pk=1, budget=budget).save()
        _changed(user, f"budget {budget:.1%}", screening.screened_categories() if is_lower else [])


def _changed(user: User, detail: str, weakened: Collection[Category]) -> None:
    audit(user, "screen changed", detail)
    for category in weakened:
        holds_weakened.send(Category, category=category, user=user, what="screen")
    wake("categories.teach_screen")
