"""Merging one category into another. The result means "either of the two"."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Case, Exists, F, Model, OuterRef, Q, QuerySet, Subquery, TextField, When
from django.db.models.functions import Cast
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.categories import catalogue
from triage.categories.access.restrictions import in_steps, spare_stored_messages
from triage.categories.access.visibility import is_visible_to, known_categories
from triage.categories.keywords import MOST_KEYWORDS
from triage.categories.learning.scores import keyword_matches
from triage.categories.matrix.cache import current_matrix
from triage.categories.matrix.ledger import changing, mark_stale, touch
from triage.categories.models import Answer, Category, Cause, Coding, Entry, Keyword, Strength, Verdict
from triage.categories.reading.spelling import spelling_changed
from triage.categories.scheme import check_parents, members_outside, with_descendants
from triage.categories.signals import access_changed, holds_weakened
from triage.core.wakeups import wake
from triage.desk.inbox.actions import Step
from triage.desk.inbox.cases.grouping import tidy
from triage.desk.inbox.models import Decision, Need, Outcome
from triage.desk.inbox.signals import needs_changed
from triage.desk.inbox.undo import MERGED
from triage.desk.quality.models import Draw
from triage.setup.workbench import removal
from triage.setup.workbench.restructuring import (
    Plan,
    names_of,
    plan_hiding,
    planning,
    require_readers,
    require_right_to_restructure,
)

# Where both categories have a row for one thing, the row that meets the earlier condition stays.
# A table is known by the field that is named here. In a tie, and in other tables, the target's row stays.
PRECEDENCE = {
    "answer": [Q(answer=Answer.YES), Q(answer=Answer.UNSURE)],
    "strength": [Q(strength=Strength.STRONG), Q(strength=Strength.HINT)],
    "outcome": [
        Q(outcome=each)
        for each in (Outcome.NEEDS_ACTION, Outcome.NEEDS_REPLY, Outcome.REFERRED, Outcome.OPEN)
    ],
    "released": [
        Q(released=False, closed=False, cause=Cause.PERSON),
        Q(released=False, closed=False, cause__in=[Cause.KEYWORD, Cause.MODEL]),
        Q(released=False, closed=False) & ~Q(cause=Cause.SENDER),
        Q(released=False) & ~Q(cause=Cause.SENDER),
        Q(released=False),
    ],
}
# These describe the ranking of a category that will be gone, and would be wrong for the other.
OUTDATED = {"categories.ModelVersion", "quality.Tail"}

Waiting = dict[Category, set[int]]


def _check(user: User, source: Category, target: Category) -> None:
    family = with_descendants(source)
    if target in family:
        raise InputError(_("A category cannot be merged into itself, or into one that is under it."))
    require_right_to_restructure(user, [*family, target])
    if target.archived:
        raise InputError(_("“%s” is archived. Restore it first.") % target.name)
    if source.restricted and not target.restricted:
        raise InputError(_("A restricted category can be merged only into another restricted one."))
    if source.restricted and (gaining := members_outside(target, source)):
        raise InputError(
            _("%(people)s would gain the messages of %(category)s. Clear them for it first.")
            % {"people": names_of(gaining), "category": source.name}
        )
    # A webhook is cleared for its own category. That of an open source was cleared for nothing.
    if target.restricted and (source.webhooks.exists() or (source.restricted and target.webhooks.exists())):
        raise InputError(_("A webhook would gain restricted messages. Remove it first, beside the rota."))
    if target.restricted and (not source.restricted or source.members.exists()):
        require_readers(target)
    check_parents(dict.fromkeys(source.children.all(), target))
    if (
        Keyword.objects.filter(category__in=[source, target]).values("folded").distinct().count()
        > MOST_KEYWORDS
    ):
        raise InputError(_("A category can have at most %d keywords.") % MOST_KEYWORDS)


def plan_merge(user: User, source: Category, target: Category) -> Plan:
    with planning() as plan:
        _check(user, source, target)
        family, names = with_descendants(source), {"source": source.name, "target": target.name}
        plan.effects.append(
            _("“%(source)s” becomes part of “%(target)s”, and its links lead there. This cannot be undone.")
            % names
        )
        if family[1:]:
            plan.effects.append(_("These move with it: %s.") % names_of(family[1:]))
        if target.restricted and (losing := members_outside(source, target)):
            plan.effects.append(
                _("These people lose its messages, and their shifts for it: %s.") % names_of(losing)
            )
        if source.kind != target.kind:
            plan.effects.append(_("Its kind becomes “%s”.") % target.get_kind_display())
        if {source, target} <= set(known_categories(user)):
            plan.effects += _fate_of_verdicts(user, source, target)
        plan_hiding(user, plan, family, target)
        plan.kept = removal.contents(user, [source], OUTDATED)
    return plan


def _fate_of_verdicts(user: User, source: Category, target: Category) -> Iterator[str]:
    visible = Verdict.objects.filter(is_visible_to(user, "message"))
    others = target.verdicts.filter(message=OuterRef("message")).exclude(answer=OuterRef("answer"))
    if differing := visible.filter(Exists(others), category=source).count():
        yield (
            ngettext(
                "%d message has different verdicts in the two. Yes wins, and then unsure.",
                "%d messages have different verdicts in the two. Yes wins, and then unsure.",
                differing,
            )
            % differing
        )
    waiting = _waiting(source, target)
    if again := sum(
        len(_lone_noes(visible, one, waiting[other])) for one, other in _both_ways(source, target)
    ):
        yield (
            ngettext(
                "%d message has a no in one and waits in the other. It will still wait to be read.",
                "%d messages have a no in one and wait in the other. They will still wait to be read.",
                again,
            )
            % again
        )


def merge(user: User, source: Category, target: Category) -> None:
    waiting = _waiting(source, target)
    with changing() as revision:
        catalogue.read_again(source)
        catalogue.read_again(target)
        _check(user, source, target)
        family = with_descendants(source)
        Entry.objects.filter(pk__in=source.verdicts.values("message")).update(revision=revision)
        Entry.objects.filter(pk__in=source.restrictions.values("message")).update(revision=revision)
        regrouped = _in_changing_cases(source, target)
        _tell_cleared_staff(user, source, target)
        _end_undo(source, target)
        former_members = _join_members(user, source, target)
        catalogue.set_parents(user, dict.fromkeys(source.children.all(), target))
        _withdraw_noes(source, target, waiting)
        _join_codings(source, target, waiting)
        _join_samples(source, target)
        for model, key in _tables():
            _move_rows(model, key, source, target)
        _join_settings(source, target)
        if target.restricted:
            spare_stored_messages(target)
        source.delete()
        for message_ids in in_steps(regrouped):
            needs_changed.send(Need, message_ids=message_ids)
            tidy(message_ids)
        for member in former_members:
            access_changed.send(Category, user=member, gained=[])
        audit(user, "category merged", f"{source.name}: {target.name}")
        mark_stale([target.pk])
        Category.objects.filter(pk=target.pk).update(edited_changes=F("changes"))
        spelling_changed()
        wake("categories.teach_screen")
    catalogue.hide_messages([target, *family[1:]])


def _both_ways(source: Category, target: Category) -> list[tuple[Category, Category]]:
    return [(source, target), (target, source)]


def _in_changing_cases(source: Category, target: Category) -> list[int]:
    """The messages whose two needs become one, or whose holds change."""
    twice = source.needs.filter(message__in=target.needs.values("message")).values_list("message", flat=True)
    return sorted({*twice, *source.restrictions.filter(released=False).values_list("message", flat=True)})


def _end_undo(source: Category, target: Category) -> None:
    """Undo would not find the source, or would take from the target a verdict or a hold of the source's."""
    theirs = {
        *source.verdicts.values_list("message", flat=True),
        *source.restrictions.values_list("message", flat=True),
    }

    def is_changed(step: Step) -> bool:
        category_id = step.get("category") or step.get("hidden_in")
        return category_id == source.pk or (category_id == target.pk and step["message"] in theirs)

    names_either = rf'"(category|hidden_in)": ?({source.pk}|{target.pk})[^0-9]'
    decisions = Decision.objects.alias(text=Cast("steps", TextField())).only("steps")
    ended = [
        Decision(pk=each.pk, steps=[*each.steps, MERGED])
        for each in decisions.filter(undone=False, text__regex=names_either)
        if any(map(is_changed, each.steps))
    ]
    Decision.objects.bulk_update(ended, ["steps"], batch_size=200)


def _waiting(*categories: Category) -> Waiting:
    """The messages that each one's keywords match, and that nobody has judged there."""
    matrix, found = current_matrix(), {}
    for category in categories:
        matches = matrix.message_id[keyword_matches(matrix, category.patterns())].tolist()
        found[category] = set(matches) - set(category.verdicts.values_list("message", flat=True))
    return found


def _lone_noes(verdicts: QuerySet[Verdict], category: Category, waiting: set[int]) -> list[int]:
    noes = verdicts.filter(category=category, answer=Answer.NO).values_list("message", flat=True)
    return [pk for pk in noes if pk in waiting]


def _withdraw_noes(source: Category, target: Category, waiting: Waiting) -> None:
    """A no in one says nothing of the other, so it must not take an unread message out of the queue."""
    for one, other in _both_ways(source, target):
        held = other.restrictions.filter(released=False).exclude(message__in=other.verdicts.values("message"))
        unread = waiting[other] | set(held.values_list("message", flat=True))
        for message_ids in in_steps(_lone_noes(Verdict.objects.all(), one, unread)):
            one.verdicts.filter(message__in=message_ids).delete()
            one.restrictions.filter(message__in=message_ids, released=True).delete()
            touch(message_ids)


def _join_codings(source: Category, target: Category, waiting: Waiting) -> None:
    """An implied no passes on as a no does. A reading for both stays right as it is."""
    codings = Coding.objects.annotate(listed=Cast("categories", TextField()))
    # Most codings have the same long list, so those that change alike are written together.
    alike = defaultdict(list)
    for one, other in _both_ways(source, target):
        one_sided = codings.filter(_lists(one) & ~_lists(other))
        for pk, message_id, listed in one_sided.values_list("pk", "message", "listed"):
            passes_on = not target.restricted and message_id not in waiting[other]
            if one == source or not passes_on:
                alike[listed, passes_on].append(pk)
    for (listed, passes_on), all_ids in alike.items():
        categories = set(json.loads(listed)) - {source.pk, target.pk} | ({target.pk} if passes_on else set())
        for ids in in_steps(all_ids):
            rows = Coding.objects.filter(pk__in=ids)
            touch(rows.values_list("message", flat=True))
            rows.update(categories=sorted(categories))


def _join_samples(source: Category, target: Category) -> None:
    draws = Draw.objects.alias(listed=Cast("belongs_in", TextField())).filter(_lists(source))
    for draw in draws:
        draw.belongs_in = sorted({*draw.belongs_in, target.pk} - {source.pk})
        draw.save(update_fields=["belongs_in"])


def _lists(category: Category) -> Q:
    """For the text of a JSON list of ids. SQLite has no lookup for what a JSON list contains."""
    return Q(listed__regex=rf"[^0-9]{category.pk}[^0-9]")


def _tell_cleared_staff(user: User, source: Category, target: Category) -> None:
    """An exclusion on one list will apply to the keywords of the other."""
    if target.restricted and Keyword.objects.filter(
        category__in=[source, target], strength=Strength.EXCLUSION
    ):
        holds_weakened.send(Category, category=target, user=user, what="keywords")


def _join_members(user: User, source: Category, target: Category) -> list[User]:
    """A limit passes on, and a clearance never does. Gives those who are left out."""
    left_out = members_outside(source, target) if target.restricted else []
    source.members.remove(*left_out)
    for member in left_out:
        access_changed.send(Category, user=member, gained=[], lost=[source], by=user)
    return left_out


def _tables() -> Iterator[tuple[type[Model], str]]:
    """Every table that points at a category, so that a new one needs no code here."""
    for relation in Category._meta.get_fields(include_hidden=True):
        if relation.auto_created and (relation.one_to_many or relation.one_to_one):
            table: Any = relation
            if table.related_model._meta.label not in {*OUTDATED, Category._meta.label}:
                yield table.related_model, table.field.name


def _move_rows(model: type[Model], key: str, source: Category, target: Category) -> None:
    meta = model._meta
    fields = {each.name for each in meta.fields}
    conditions = next((found for name, found in PRECEDENCE.items() if name in fields), [])
    ranks = [When(condition, then=rank) for rank, condition in enumerate(conditions)]
    rows = model._base_manager.alias(rank=Case(*ranks, default=len(ranks)))
    sources, targets = rows.filter(**{key: source}), rows.filter(**{key: target})
    unique = [*meta.unique_together, *(each.fields for each in meta.total_unique_constraints)]
    unique += [(each.name,) for each in meta.fields if each.unique]
    for names in (each for each in unique if key in each):
        same = {name: OuterRef(name) for name in names if name != key}
        for ours, theirs in [(sources, targets), (targets, sources)] if "due_at" in fields else []:
            sooner = theirs.filter(**same, due_at__lt=OuterRef("due_at"))
            ours.filter(Exists(sooner)).update(due_at=Subquery(sooner.values("due_at")))
        for rank in range(len(ranks)):
            targets.filter(Exists(sources.filter(**same, rank=rank)), rank__gt=rank).delete()
        sources.filter(Exists(targets.filter(**same))).delete()
    sources.update(**{key: target})


def _join_settings(source: Category, target: Category) -> None:
    slugs = {source.slug, catalogue.slug_of(source.name), *source.former_slugs, *target.former_slugs}
    # A renamed category may still have the slug of the source's name.
    others = Category.objects.exclude(pk__in=[source.pk, target.pk])
    target.former_slugs = sorted(slugs.difference(others.values_list("slug", flat=True)))
    definitions = dict.fromkeys(filter(None, (target.definition, source.definition)))
    target.definition = "\n".join(definitions)[: catalogue.LONGEST_DEFINITION]
    target.screen_kinds = [*target.screen_kinds, *source.screen_kinds]
    target.screen_waits &= source.screen_waits or not source.restricted
    target.save(update_fields=["former_slugs", "definition", "screen_kinds", "screen_waits"])
