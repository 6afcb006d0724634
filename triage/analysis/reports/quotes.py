"""Quotes take two steps. Anyone who works on messages stars one, and a supervisor clears its wording."""

from collections.abc import Iterable

import regex
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from ingest.models import Message
from lexicons.errors import InputError
from triage.accounts.audit import audit
from triage.accounts.models import User
from triage.analysis.reports.models import Quote
from triage.categories.access.masking import mask_numbers
from triage.categories.access.visibility import held_among, holds_on, is_visible_to, visible_message
from triage.categories.matrix.ledger import changing
from triage.core.abilities import Can
from triage.core.errors import ObjectionError

LONGEST_WORDING = 1000
INSERTION = regex.compile(r"\[[^\[\]]*\]")
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
# A word may not be cut out of a longer one, except in the scripts that write no spaces.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{lb=SA}_]"
EDGE = rf"(?:\b|(?<={UNSPACED})|(?={UNSPACED}))"


def quotes_for(user: User) -> QuerySet[Quote]:
    """A restricted message is never a quote, even for cleared staff. Its quote returns if it is released."""
    return Quote.objects.filter(is_visible_to(user, "message"), ~Exists(holds_on("message")))


def cleared_quotes(user: User) -> QuerySet[Quote]:
    return quotes_for(user).exclude(wording="").order_by("message")


def listed(user: User, cleared: bool | None) -> QuerySet[Quote]:
    found = quotes_for(user).select_related("starred_by", "cleared_by").order_by("-message")
    return found if cleared is None else found.filter(cleared_by__isnull=not cleared)


def _quotable(user: User, message_id: int) -> Message:
    message = visible_message(user, message_id)
    if held_among([message_id]):
        raise InputError(_("A restricted message cannot be quoted."))
    return message


def star(user: User, message_id: int) -> Quote:
    with changing():  # An erasure takes the same lock, so it cannot miss the new row.
        message = _quotable(user, message_id)
        return Quote.objects.get_or_create(message=message, defaults={"starred_by": user})[0]


def unstar(user: User, message_id: int) -> None:
    with changing():
        quote = Quote.objects.filter(message=visible_message(user, message_id)).first()
        if quote is None:
            return
        if quote.editions.exists() or quote.wording:
            if not user.can(Can.SUPERVISE):
                raise PermissionDenied(_("This quote was cleared, so only a supervisor can remove it."))
            audit(user, "quote removed", message_id=message_id)
        quote.delete()


def clear(user: User, message_id: int, wording: str, seen_version: int | None = None) -> Quote:
    wording = mask_numbers(wording)
    with changing():  # A redaction takes the same lock, so the wording is checked against what is left.
        quote = get_object_or_404(Quote, message=_quotable(user, message_id))
        if not any(is_shortening(wording, text) for text in sources_of(quote.message)):
            problem = _(
                "Keep the sender's words, in their order. Put words of your own in [square brackets]."
            )
            raise InputError(problem)
        if quote.cleared_by and seen_version not in (None, quote.version) and quote.wording != wording:
            detail = _("%(name)s has just cleared this quote as: %(text)s")
            raise ObjectionError(
                detail % {"name": quote.cleared_by.name, "text": quote.wording}, _("Use mine"), []
            )
        quote.wording, quote.cleared_by, quote.version = wording, user, quote.version + 1
        quote.save()
        audit(user, "quote cleared", message_id=message_id)
    return quote


def withdraw(message_ids: Iterable[int]) -> None:
    """They stay starred, and leave every report until someone clears them again."""
    Quote.objects.filter(message__in=message_ids).update(
        wording="", cleared_by=None, version=F("version") + 1
    )


def sources_of(message: Message) -> list[str]:
    """What may be quoted: the translation if there is one, and the text."""
    return [mask_numbers(text) for text in (message.entry.translation, message.text) if text]


def is_shortening(wording: str, text: str) -> bool:
    """Whether it only leaves words out, apart from what it adds in square brackets.

    >>> is_shortening("No water … in [our village].", "no water for Ann in Kotido")
    True
    """
    words, text, position = WORD.findall(INSERTION.sub(" ", wording).casefold()), text.casefold(), 0
    for word in words:
        if not (found := regex.search(EDGE + word + EDGE, text, pos=position)):
            return False
        position = found.end()
    return bool(words)
