"""What the restricted categories can and cannot catch in each of the line's languages."""

from dataclasses import dataclass

from ingest.languages import message_languages
from lexicons.languages import language_codes
from lexicons.screening import SCREEN_LANGUAGES
from lexicons.starters import STARTER_LANGUAGES
from triage.categories.models import Category, Keyword, Strength


@dataclass(frozen=True)
class Gap:
    """A language without restricted keywords."""

    language: str
    has_starter_list: bool
    has_examples: bool


def language_gaps() -> list[Gap]:
    if not Category.objects.filter(restricted=True).exists():
        return []
    keywords = Keyword.objects.filter(category__restricted=True, strength=Strength.STRONG)
    covered = set(keywords.values_list("language", flat=True).distinct())
    return [
        Gap(code, code in STARTER_LANGUAGES, code in SCREEN_LANGUAGES)
        for code in language_codes(message_languages())
        if code not in covered
    ]
