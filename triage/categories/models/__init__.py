"""The engine's tables, in a file for each subject. They use none of its other packages."""

from triage.categories.models.access import Bar, Cause, Restriction, deciding_holds
from triage.categories.models.entries import IS_UNDATED, Closure, Entry, LanguageSource, Ledger, State
from triage.categories.models.learning import Answer, Coding, ModelVersion, TrainingSet, Verdict
from triage.categories.models.reading import LanguageSweep, Rereading, SpellingRule, Usage, Word, WordBase
from triage.categories.models.scheme import Category, Keyword, KeywordEdit, Strength
from triage.categories.models.screen import ScreenExample, ScreenFit, ScreenSettings, ScreenSweep

__all__ = [
    "IS_UNDATED",
    "Answer",
    "Bar",
    "Category",
    "Cause",
    "Closure",
    "Coding",
    "Entry",
    "Keyword",
    "KeywordEdit",
    "LanguageSource",
    "LanguageSweep",
    "Ledger",
    "ModelVersion",
    "Rereading",
    "Restriction",
    "ScreenExample",
    "ScreenFit",
    "ScreenSettings",
    "ScreenSweep",
    "SpellingRule",
    "State",
    "Strength",
    "TrainingSet",
    "Usage",
    "Verdict",
    "Word",
    "WordBase",
    "deciding_holds",
]
