"""Moving and archiving categories, and saying first what that would do."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from lexicons.errors import InputError
from triage.accounts.models import User, staff_who
from triage.categories import catalogue
from triage.categories.matrix.ledger import changing
from triage.categories.models import Category
from triage.categories.scheme import check_parents, with_descendants
from triage.core.abilities import Can
from triage.detection.alerts.models import Shift
from triage.setup.workbench import evidence, removal
from triage.setup.workbench.lists import editable_categories, refusal


@dataclass
class Plan:
    """What a change would do. Its figures count only what the user may see."""

    obstacle: str = ""
    effects: list[str] = field(default_factory=list)
    kept: list[dict[str, Any]] = field(default_factory=list)
    hidden: int = 0
    taken_from: list[tuple[str, int]] = field(default_factory=list)


@contextmanager
def planning() -> Iterator[Plan]:
    """A preview runs the checks of its action. A refusal becomes the plan's obstacle."""
    plan = Plan()
    try:
        yield plan
    except (InputError, PermissionDenied) as error:
        plan.obstacle = str(error)


def names_of(things: Iterable[Category | User]) -> str:
    return ", ".join(map(str, things))


def require_right_to_restructure(user: User, categories: Collection[Category]) -> None:
    theirs = editable_categories(user).filter(restricted=False)
    if not (user.can(Can.ADMINISTER) or set(categories) <= set(theirs)):
        raise refusal()


def require_readers(category: Category) -> None:
    if not staff_who(Can.DECIDE).filter(categories=category).exists():
        raise InputError(
            _("Nobody is cleared for %s, so nobody could read these messages. Clear someone first.")
            % category.name
        )


def plan_hiding(user: User, plan: Plan, categories: Iterable[Category], under: Category) -> None:
    """Adds what it costs to restrict these categories, for the staff who are cleared for `under`."""
    if under.restricted and (still_open := [each for each in categories if not each.restricted]):
        plan.hidden, plan.taken_from = evidence.cost_of_restricting(user, still_open)
        plan.effects += [
            _("These become restricted, for good: %s.") % names_of(still_open),
            _("Only these people can then read their messages: %s.") % names_of(under.members.all()),
        ]
        if Shift.objects.filter(category__in=still_open).exclude(user__categories=under).exists():
            plan.effects.append(_("Other people's shifts for them leave the rota."))


def _check_move(user: User, category: Category, parent: Category | None) -> None:
    family = with_descendants(category)
    require_right_to_restructure(user, [*family, parent] if parent else family)
    check_parents({category: parent})
    if parent and parent.restricted and not all(each.restricted for each in family):
        require_readers(parent)


def plan_move(user: User, category: Category, parent: Category | None) -> Plan:
    with planning() as plan:
        if category.parent == parent:
            raise InputError(_("It is there already."))
        _check_move(user, category, parent)
        family = with_descendants(category)
        if parent:
            plan.effects.append(_("A yes in it will count for “%s”.") % parent.name)
        if category.parent:
            plan.effects.append(_("It leaves “%s”.") % category.parent.name)
        if family[1:]:
            plan.effects.append(_("These move with it: %s.") % names_of(family[1:]))
        if secret := [each for each in family if each.restricted]:
            plan.effects.append(_("These stay restricted, for the same people: %s.") % names_of(secret))
        if parent:
            plan_hiding(user, plan, family, parent)
        plan.kept = removal.contents(user, family)
    return plan


def move(user: User, category: Category, parent: Category | None) -> None:
    with changing():
        for each in filter(None, (category, parent)):
            catalogue.read_again(each)
        _check_move(user, category, parent)
        catalogue.set_parents(user, {category: parent})
    catalogue.hide_messages(with_descendants(category))
    catalogue.read_again(category)


def plan_archiving(user: User, category: Category) -> Plan:
    with planning() as plan:
        if not (going := catalogue.archived_with(category)):
            raise InputError(_("It is archived already."))
        require_right_to_restructure(user, going)
        plan.effects.append(
            _("These leave the side bar and the lists to choose from, until you restore them: %s.")
            % names_of(going)
        )
        if secret := [each for each in going if each.restricted]:
            plan.effects.append(
                _("These go on hiding messages, old and new, which cleared staff still read: %s.")
                % names_of(secret)
            )
        if due := removal.work_to_do(user, going):
            plan.effects.append(
                ngettext(
                    "%d accepted message is still to do, and stays so.",
                    "%d accepted messages are still to do, and stay so.",
                    due,
                )
                % due
            )
        plan.kept = removal.contents(user, going)
    return plan


def archive(user: User, category: Category) -> None:
    with changing():
        catalogue.read_again(category)
        going = catalogue.archived_with(category)
        require_right_to_restructure(user, going)
        catalogue.set_archived(user, going, archived=True)


def restore(user: User, category: Category, *, with_children: bool) -> None:
    with changing():
        catalogue.read_again(category)
        returning = catalogue.restored_with(category, with_children=with_children)
        require_right_to_restructure(user, returning)
        catalogue.set_archived(user, returning, archived=False)
