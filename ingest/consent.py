"""STOP and START. Only a message that is the word alone counts: `stop beating children` is a report."""

from datetime import datetime
from functools import cache

from django.conf import settings
from django.db.models import Q

from ingest.models import Sender
from lexicons.words import split_words

LONGEST_COMMAND = 40
# Model-written. English always applies, since networks everywhere teach STOP.
STOP_WORDS = {
    "en": "stop, stopall, stop all, unsubscribe, end, quit, cancel, revoke, optout, opt out",
    "ar": "توقف, إيقاف, قف, إلغاء, إلغاء الاشتراك",
    "es": "baja, alto, parar, cancelar",
    "fr": "arrêt, arrêter, arrêtez, désabonner, désinscrire",
    "hi": "बंद, रोकें",
    "ht": "sispann",
    "pt": "parar, pare, sair, cancelar",
    "so": "jooji",
    "sw": "acha, sitisha, jiondoe",
    "uk": "стоп, відписатися",
}
START_WORDS = {
    "en": "start, unstop",
    "ar": "ابدأ, اشتراك",
    "es": "alta, iniciar",
    "fr": "démarrer, commencer, reprendre",
    "hi": "शुरू",
    "ht": "kòmanse",
    "pt": "iniciar, começar",
    "so": "bilow",
    "sw": "anza, jiunge",
    "uk": "старт",
}


def opts_out(text: str) -> bool | None:
    """True for STOP, False for START, and None for any other message."""
    if len(text := text.strip()) > LONGEST_COMMAND:
        return None
    return _commands(*settings.MESSAGE_LANGUAGES).get(tuple(split_words(text)))


def set_opted_out(sender_id: int, opted_out: bool, at: datetime | None) -> None:
    """The latest word holds. Without a date, as in some files, only a STOP overrides a dated one."""
    sender = Sender.objects.filter(pk=sender_id)
    if at:
        sender.filter(Q(opted_at=None) | Q(opted_at__lte=at)).update(opted_out=opted_out, opted_at=at)
    elif opted_out:
        sender.update(opted_out=True)
    else:
        sender.filter(opted_at=None).update(opted_out=False)


@cache
def _commands(*languages: str) -> dict[tuple[str, ...], bool]:
    return {
        tuple(split_words(command)): opted_out
        for words, opted_out in ((START_WORDS, False), (STOP_WORDS, True))
        for language in {"en", *languages} & words.keys()
        for command in words[language].split(",")
    }
