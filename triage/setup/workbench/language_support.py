"""What each of the line's languages has and lacks, and what an admin can do about a lack."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from ingest.languages import language_name, message_languages
from lexicons.consent import phrase_lists
from lexicons.dictionaries import DICTIONARY_LANGUAGES
from lexicons.language_detection import FEWEST_EXAMPLES, to_be_learnt
from lexicons.languages import language_codes
from lexicons.screening import SCREEN_LANGUAGES
from lexicons.starters import STARTER_LANGUAGES
from lexicons.stems import has_word_forms
from lexicons.urgency_cues import CUE_LANGUAGES
from triage.accounts.requests import ApiRequest
from triage.categories.models import Keyword, Strength
from triage.categories.reading.message_language import examples_of
from triage.core.abilities import Can
from triage.core.api import endpoint

if TYPE_CHECKING:
    from django.utils.functional import _StrPromise


@dataclass(frozen=True)
class Feature:
    key: str
    name: "_StrPromise"
    is_in: Callable[[str], bool]
    advice: "_StrPromise"


def _is_detected(code: str) -> bool:
    is_lacking = code in to_be_learnt(language_codes(message_languages()))
    return not is_lacking or examples_of(code)[FEWEST_EXAMPLES - 1 :].exists()


def _has_restricted_keywords(code: str) -> bool:
    return Keyword.objects.filter(category__restricted=True, strength=Strength.STRONG, language=code).exists()


FEATURES = [
    Feature(
        "detection",
        _("Language detection"),
        _is_detected,
        _("Set the language of ten of its messages in the inbox, or import some. It is then learnt."),
    ),
    Feature(
        "word_forms",
        _("Word forms"),
        has_word_forms,
        _("Add each keyword's other forms, or end it with * to match any ending."),
    ),
    Feature(
        "spelling",
        _("Spelling dictionary"),
        DICTIONARY_LANGUAGES.__contains__,
        _("Spelling follows your keywords and what many people write. Add common abbreviations yourself."),
    ),
    Feature(
        "starter_lists",
        _("Starter lists"),
        STARTER_LANGUAGES.__contains__,
        _("Have a speaker write keywords for each category."),
    ),
    Feature(
        "restricted_keywords",
        _("Restricted keywords in use"),
        _has_restricted_keywords,
        _("Add the restricted starter lists in it, or a speaker's keywords labelled with its code."),
    ),
    Feature(
        "screen_examples",
        _("Examples for the screen"),
        SCREEN_LANGUAGES.__contains__,
        _("Have a speaker add example sentences. Until then, most sensitive reports in it are not hidden."),
    ),
    Feature(
        "urgency_cues",
        _("Urgency cues"),
        CUE_LANGUAGES.__contains__,
        _("Have a speaker mark its urgent messages. The score learns from the marks."),
    ),
    Feature(
        "stop_words",
        _("Words for STOP"),
        lambda code: code in phrase_lists(),
        _("Tell people to text STOP, which works on every line."),
    ),
]


@dataclass(frozen=True)
class Support:
    code: str

    @property
    def name(self) -> str:
        return language_name(self.code)

    @cached_property
    def has(self) -> dict[str, bool]:
        return {feature.key: feature.is_in(self.code) for feature in FEATURES}

    @property
    def advice(self) -> dict[str, str]:
        return {feature.key: str(feature.advice) for feature in FEATURES if not self.has[feature.key]}


def line_support() -> list[Support]:
    return [Support(code) for code in language_codes(message_languages())]


def support_table() -> dict[str, Any]:
    languages = line_support()
    rows = [(feature, [each.has[feature.key] for each in languages]) for feature in FEATURES]
    lacking = [(feature, [each for each in languages if not each.has[feature.key]]) for feature in FEATURES]
    return {"languages": languages, "rows": rows, "lacks": [pair for pair in lacking if pair[1]]}


class LanguageSupportSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()
    has = serializers.DictField(
        child=serializers.BooleanField(), help_text=", ".join(feature.key for feature in FEATURES)
    )
    advice = serializers.DictField(child=serializers.CharField(), help_text="What to do about each lack.")


@endpoint(Can.ADMINISTER, gives=LanguageSupportSerializer, many=True)
def list_languages(request: ApiRequest) -> list[Support]:
    """What each of the line's languages has and lacks."""
    return line_support()
