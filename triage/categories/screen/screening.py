"""This installation's screen: what it screens for, what it has been taught, and its threshold."""

import hashlib
import logging
from functools import lru_cache

from django.conf import settings
from django.db.models import Count, Exists, Max, OuterRef, QuerySet

from lexicons.screening import ORDINARY, shipped_version
from ranking.encoder import Encoder, current_encoder, encoder_stamp
from ranking.screen.budget import threshold_for
from ranking.screen.meanings import Meanings
from ranking.screen.model import ScreenModel
from ranking.screen.screen import Lesson, Screen, fit_meanings, fit_model, shipped_model
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import holds_on
from triage.categories.models import (
    Answer,
    Category,
    Cause,
    Entry,
    Restriction,
    ScreenExample,
    ScreenFit,
    ScreenSettings,
    Verdict,
)

logger = logging.getLogger(__name__)

# What staff write or decide speaks for the line's own people, so it counts for several shipped sentences.
EXAMPLE_IMPORTANCE, VERDICT_IMPORTANCE = 20, 4
MOST_VERDICTS = 1000  # of each answer, newest first
RECENT_MESSAGES = 2000
FEWEST_FOR_A_RATE = 500
HIGHEST_THRESHOLD = 0.95  # However many are released, a plain report is still held.


def screened_categories() -> list[Category]:
    has_example = Exists(ScreenExample.objects.filter(category=OuterRef("pk"), belongs=True))
    found = Category.objects.filter(restricted=True, screen_waits=False).annotate(has_example=has_example)
    return [category for category in found.order_by("pk") if category.screen_kinds or category.has_example]


def label_of(category: Category) -> str:
    """What a category is taught joins its first kind, which no other category has."""
    return next(iter(category.screen_kinds), f"category {category.pk}")


def targets_of(categories: list[Category]) -> dict[str, Category]:
    return {label: each for each in categories for label in (label_of(each), *each.screen_kinds)}


def lesson_of(example: ScreenExample) -> Lesson:
    return Lesson(
        example.text, label_of(example.category) if example.belongs else ORDINARY, EXAMPLE_IMPORTANCE
    )


def lessons(categories: list[Category]) -> list[Lesson]:
    """Added examples, and the messages that staff kept or released."""
    labels = {category.pk: label_of(category) for category in categories}
    examples = ScreenExample.objects.filter(category__in=categories).select_related("category")
    taught = [lesson_of(example) for example in examples.order_by("pk")]
    verdicts = Verdict.objects.filter(category__in=categories).order_by("-pk")
    # A no is about one category. The message is ordinary only if no other holds it.
    is_held = Exists(holds_on("message"))
    for chosen in (verdicts.filter(answer=Answer.YES), verdicts.filter(~is_held, answer=Answer.NO)):
        rows = chosen.values_list("category", "answer", "message__text", "message__entry__translation")
        judged = {
            Lesson(mask_numbers(text), labels[pk] if answer == Answer.YES else ORDINARY, VERDICT_IMPORTANCE)
            for pk, answer, *texts in rows[:MOST_VERDICTS]
            for text in filter(None, texts)
        }
        taught += sorted(judged)
    return taught


def first_recent_id() -> int:
    latest = Entry.objects.order_by("-pk").values_list("pk", flat=True)
    return next(iter(latest[RECENT_MESSAGES - 1 : RECENT_MESSAGES]), 0)


def threshold() -> float:
    """The budget's threshold, raised while cleared staff release more than the budget allows.

    Only released holds raise it. However many real reports come, all are held.
    """
    budget = ScreenSettings.load().budget
    first_id = first_recent_id()
    wrong = Restriction.objects.filter(cause=Cause.SCREEN, released=True, message__gte=first_id)
    allowed = int(budget * (RECENT_MESSAGES if first_id else max(Entry.objects.count(), FEWEST_FOR_A_RATE)))
    excess = (
        wrong.exclude(score=None).order_by("-score").values_list("score", flat=True)[allowed : allowed + 1]
    )
    return max([threshold_for(budget), *(min(score or 0, HIGHEST_THRESHOLD) for score in excess)])


def current_screen(*, with_encoder: bool) -> Screen:
    """Only workers ask for the encoder, which is too large to load in the web server too."""
    learnt, version = _usable_fit().values_list("lessons", "encoder").first() or ("", "")
    encoder = current_encoder(settings.DATA_DIR) if with_encoder and version else None
    return _stored_screen(learnt, encoder)


def _usable_fit() -> QuerySet[ScreenFit]:
    return ScreenFit.objects.filter(shipped=shipped_version())


@lru_cache(maxsize=2)
def _stored_screen(learnt: str, encoder: Encoder | None) -> Screen:
    fit = _usable_fit().first() or ScreenFit()
    by_words = ScreenModel.from_bytes(bytes(fit.by_words)) if fit.by_words else shipped_model()
    if encoder and encoder.version == fit.encoder:
        return Screen(by_words, Meanings.from_bytes(bytes(fit.by_meaning)), encoder)
    return Screen(by_words)


def store_first_screen() -> None:
    """A fit takes seconds, and the first message should not wait for it."""
    if not _usable_fit().exists():
        ScreenFit(pk=1, shipped=shipped_version(), by_words=shipped_model().to_bytes()).save()


def refit_screen() -> bool:
    """Fits it again if anything that teaches it has changed, and says whether it did."""
    categories, stamp = screened_categories(), encoder_stamp(settings.DATA_DIR)
    if not (categories or ScreenFit.objects.exists()):
        return False
    # A verdict, and the erasure of a message with one, both raise a category's `changes`.
    taught_by = [(each.pk, each.screen_kinds, each.changes) for each in categories]
    examples = ScreenExample.objects.aggregate(Count("pk"), Max("at"))
    inputs = _hash_of(shipped_version(), taught_by, examples, stamp)
    if ScreenFit.objects.filter(inputs=inputs).exists():
        return False
    taught = lessons(categories)
    # A spelling rule, or the erasure of another message, raises `changes` too and teaches it nothing.
    learnt = _hash_of(shipped_version(), taught, stamp, bool(categories))
    if ScreenFit.objects.filter(lessons=learnt, encoder_fails=False).update(inputs=inputs):
        return False
    by_words = fit_model(taught).to_bytes() if taught else _untaught_model()
    fit = ScreenFit(pk=1, inputs=inputs, lessons=learnt, shipped=shipped_version(), by_words=by_words)
    if stamp and categories:
        _fit_by_meaning(fit, taught)
    fit.save()
    return True


def _untaught_model() -> bytes:
    """The first screen was fitted on the shipped examples alone, so it need not be fitted again."""
    first = _usable_fit().filter(lessons="").values_list("by_words", flat=True).first()
    return bytes(first) if first else shipped_model().to_bytes()


def _hash_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _fit_by_meaning(fit: ScreenFit, taught: list[Lesson]) -> None:
    try:
        if encoder := current_encoder(settings.DATA_DIR):
            fit.by_meaning, fit.encoder = fit_meanings(encoder, taught).to_bytes(), encoder.version
    except Exception:  # The encoder's libraries have no error class more exact than this.
        logger.exception("The sentence encoder failed, so the words alone screen")
    fit.encoder_fails = not fit.encoder
