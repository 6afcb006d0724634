"""The path of a translation, which is read like the text before anyone else sees it."""

from django.http import Http404
from rest_framework import serializers

from triage.accounts.requests import ApiRequest
from triage.categories.access.masking import text_for
from triage.categories.access.visibility import visible_message
from triage.categories.matrix.ledger import changing
from triage.categories.models import Entry, State
from triage.categories.reading.rereading import reread_later
from triage.categories.screen.holds import current_rules, find_holds, hold_translation
from triage.categories.screen.screening import screened_categories
from triage.categories.screen.sweeps import sweep_later
from triage.core.abilities import Can
from triage.core.api import Data, endpoint
from triage.desk.inbox.conflicts import check_fresh
from triage.desk.inbox.models import Event
from triage.desk.inbox.serializers import LONGEST_TEXT, WriteSerializer, terms_of
from triage.desk.inbox.timeline import record
from triage.detection.alerts.raising import alert_on_translation
from triage.detection.alerts.scoring import score_translation


class TranslationSerializer(WriteSerializer):
    text = serializers.CharField(max_length=LONGEST_TEXT, allow_blank=True)


@endpoint(Can.DECIDE, takes=TranslationSerializer, app="inbox")
def translate(request: ApiRequest, data: Data, pk: int) -> None:
    """Set the message's translation. Its words join the message's own, for search and for keywords."""
    entry = visible_message(request.user, pk).entry
    if data["text"] == text_for(request.user, entry.translation):
        return  # It was saved as it was shown, which must not put the mask in place of a number.
    entry.translation = data["text"]
    findings = find_holds(current_rules(with_screen=True), [entry])
    with changing():
        check_fresh(request.user, terms_of(data, [pk]), Event.Kind.TRANSLATE)
        if not Entry.objects.filter(pk=pk, state__lt=State.ERASED).update(translation=entry.translation):
            raise Http404
        record(request.user, [pk], Event.Kind.TRANSLATE)
        hold_translation(entry, findings)
        score_translation(entry)
        alert_on_translation(entry)
        # Only workers load the dictionaries and the sentence encoder, so they read it once more.
        reread_later([pk])
        if screened_categories():
            sweep_later(first_id=pk, last_id=pk)
