"""The endpoints of the deployment's own spelling rules."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from triage.accounts.requests import ApiRequest
from triage.categories.access.visibility import visible_message
from triage.categories.models import SpellingRule
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.setup.workbench import serializers as shapes
from triage.setup.workbench import spelling_rules
from triage.setup.workbench.models import SpellingEdit


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.ListedRuleSerializer, many=True)
def list_rules(request: ApiRequest) -> QuerySet[SpellingRule]:
    """Abbreviations and protected words, with the messages in which someone found one wrong."""
    return spelling_rules.rules_for(request.user)


@endpoint(Can.EDIT_KEYWORDS, takes=shapes.SpellingRuleSerializer, gives=shapes.ListedRuleSerializer)
def save_rule(request: ApiRequest, data: Data) -> SpellingRule:
    """Add or replace an abbreviation or, with no reading, protect a word from correction."""
    rule = spelling_rules.save_rule(request.user, data["word"], data["reading"])
    return get_object_or_404(spelling_rules.rules_for(request.user), pk=rule.pk)


@endpoint(Can.EDIT_KEYWORDS)
def remove_rule(request: ApiRequest, pk: int) -> None:
    """Remove a spelling rule."""
    spelling_rules.remove_rule(request.user, get_object_or_404(SpellingRule, pk=pk).word)


@endpoint(Can.EDIT_KEYWORDS)
def keep_rule(request: ApiRequest, pk: int) -> None:
    """Keep an abbreviation as it is, and close the disputes about it."""
    spelling_rules.disputes_for(request.user).filter(rule=get_object_or_404(SpellingRule, pk=pk)).delete()


@endpoint(Can.EDIT_KEYWORDS, gives=shapes.SpellingEditSerializer, many=True)
def list_spelling_edits(request: ApiRequest) -> QuerySet[SpellingEdit]:
    """The history of the spelling rules, newest first."""
    return SpellingEdit.objects.select_related("user")


@endpoint(Can.EDIT_KEYWORDS)
def revert_spelling_edit(request: ApiRequest, pk: int) -> None:
    """Take one edit back, unless its rule has been changed since."""
    spelling_rules.revert(request.user, get_object_or_404(SpellingEdit, pk=pk))


@endpoint(Can.DECIDE, takes=shapes.OneKeywordSerializer)
def reject_correction(request: ApiRequest, data: Data, pk: int) -> None:
    """Say that a word's correction here is wrong. The word is then never corrected.

    An expert's abbreviation stays, and the experts are asked about it.
    """
    spelling_rules.reject_correction(request.user, visible_message(request.user, pk), data["text"])
