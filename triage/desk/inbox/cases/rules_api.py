"""The page and the endpoints for assignment rules."""

from django.db.models import F, Max, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from rest_framework import serializers

from lexicons.errors import InputError
from triage.accounts.audit import audit, delete_and_audit
from triage.accounts.models import User
from triage.accounts.requests import ApiRequest, PageRequest
from triage.categories.access.visibility import known_categories, with_slug
from triage.categories.matrix.ledger import changing
from triage.core.abilities import Can
from triage.core.api import Data, IdField, endpoint
from triage.core.pages import page
from triage.desk.inbox.cases.owners import assignees, owner_fields, people_of
from triage.desk.inbox.filters import ASSIGNEE
from triage.desk.inbox.languages import language_choices
from triage.desk.inbox.models import AssignmentRule
from triage.desk.inbox.serializers import SlugField
from triage.gazetteer.models import Place

MOST_RULES = 500


class AssignmentRuleSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    category = SlugField(source="category.slug", required=False, allow_blank=True, allow_null=True)
    place = IdField(source="place_id", allow_null=True, default=None, help_text="With the places inside it.")
    language = serializers.RegexField(r"^[a-z]{2,3}$", allow_blank=True, default="")
    assignee = serializers.RegexField(ASSIGNEE, help_text="user-ID, or team-ID for its people in turn.")


class RulePositionSerializer(serializers.Serializer):
    before = IdField(help_text="The rule that this one is to come before.")


def known_rules(user: User) -> QuerySet[AssignmentRule]:
    rules = AssignmentRule.objects.filter(Q(category=None) | Q(category__in=known_categories(user)))
    return rules.select_related("category", "place", "user", "team").defer("place__boundary")


def able_people(rule: AssignmentRule) -> QuerySet[User]:
    people = people_of(rule.assignee)
    return people.filter(categories=rule.category) if _clearance(rule) else people


def _clearance(rule: AssignmentRule) -> int | None:
    return rule.category_id if rule.category and rule.category.restricted else None


@page(Can.SUPERVISE)
def rules_page(request: PageRequest) -> HttpResponse:
    rules = list(known_rules(request.user))
    alike = {(rule.assignee, _clearance(rule)): rule for rule in rules}
    people = {key: list(able_people(rule)) for key, rule in alike.items()}
    context = {
        "rules": [
            (rule, before, people[rule.assignee, _clearance(rule)])
            for rule, before in zip(rules, [None, *rules], strict=False)
        ],
        "categories": known_categories(request.user),
        "places": Place.objects.select_related("parent").only("name", "parent__name"),
        "languages": language_choices(),
        "assignees": assignees(),
    }
    return render(request, "inbox/rules.html", context)


@endpoint(Can.SUPERVISE, gives=AssignmentRuleSerializer, many=True)
def list_rules(request: ApiRequest) -> QuerySet[AssignmentRule]:
    """Assignment rules, in the order in which they are tried."""
    return known_rules(request.user)


@endpoint(Can.SUPERVISE, takes=AssignmentRuleSerializer, gives=AssignmentRuleSerializer)
def add_rule(request: ApiRequest, data: Data) -> AssignmentRule:
    """Add a rule at the end. It applies to cases that open from now on."""
    slug = data.get("category", {}).get("slug")
    conditions = {
        "category": with_slug(known_categories(request.user), slug) if slug else None,
        "place": get_object_or_404(Place, pk=data["place_id"]) if data["place_id"] else None,
        "language": data["language"],
    }
    with changing():
        rule = AssignmentRule(**conditions, **owner_fields(data["assignee"]))
        if not able_people(rule).exists():
            raise InputError(_("Nobody there could work on these cases. Choose someone else."))
        if same := AssignmentRule.objects.filter(**conditions, **owner_fields(data["assignee"])).first():
            return same
        if AssignmentRule.objects.count() >= MOST_RULES:
            raise InputError(_("There can be at most %d rules.") % MOST_RULES)
        rule.position = AssignmentRule.objects.aggregate(last=Max("position", default=0))["last"] + 1
        rule.save()
        audit(request.user, "settings changed", f"assignment rule {rule.pk} added")
    return rule


@endpoint(Can.SUPERVISE, takes=RulePositionSerializer)
def move_rule(request: ApiRequest, data: Data, pk: int) -> None:
    """Change the order of the rules."""
    if "before" not in data:  # A PATCH may leave out any field.
        get_object_or_404(known_rules(request.user), pk=pk)
        return
    with changing():
        rule, other = (get_object_or_404(known_rules(request.user), pk=each) for each in (pk, data["before"]))
        AssignmentRule.objects.filter(position__gte=other.position).update(position=F("position") + 1)
        AssignmentRule.objects.filter(pk=rule.pk).update(position=other.position)


@endpoint(Can.SUPERVISE)
def remove_rule(request: ApiRequest, pk: int) -> None:
    """Remove a rule. The cases that it assigned keep their owners."""
    rule = get_object_or_404(known_rules(request.user), pk=pk)
    delete_and_audit(request.user, rule, "settings changed", f"assignment rule {pk} removed")
