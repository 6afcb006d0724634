"""The fields that every installation starts with. Their spellings are model-written."""

from typing import Any

from django.utils.translation import gettext, gettext_noop


def _choices(*lines: str) -> list[list[str]]:
    return [line.split(", ") for line in lines]


READY_MADE: dict[str, dict[str, Any]] = {
    "sex": {
        "name": gettext_noop("Sex"),
        "other_names": ["Gender", "Sexe", "Genre", "Sexo", "Jinsia", "الجنس"],
        "choices": _choices(
            "F, female, woman, girl, femme, féminin, fille, fanm, fi, mujer, femenino, feminino, mulher, "
            "mwanamke, kike, أنثى, امرأة",
            "M, male, man, boy, H, homme, masculin, garçon, gason, hombre, masculino, homem, "
            "mwanaume, mwanamume, kiume, ذكر, رجل",
            "X, other, non-binary, autre, otro, outro, آخر",
        ),
    },
    "age": {
        "name": gettext_noop("Age"),
        "other_names": ["Age group", "Age band", "Age in years", "Edad", "Idade", "Umri", "Laj", "العمر"],
        "kind": "age",
        "bands": [0, 12, 18, 25, 60],
    },
    "disability": {
        "name": gettext_noop("Disability"),
        "other_names": ["Disabled", "PWD", "Handicap", "Discapacidad", "Ulemavu", "الإعاقة"],
        "choices": _choices(
            "yes, y, true, 1, disabled, oui, wi, sí, sim, ndiyo, ndio, نعم",
            "no, n, false, 0, none, non, não, hapana, لا",
        ),
    },
    "channel": {
        "name": gettext_noop("Channel"),
        "other_names": ["Canal", "القناة"],
        "about": "message",
        "choices": _choices(
            "sms, text, text message, texto",
            "whatsapp",
            "call, phone, phone call, telephone, hotline, voice, IVR, appel",
            "in person, face to face, help desk, visit, meeting, en personne",
            "box, feedback box, suggestion box, letter, boîte à suggestions",
            "online, email, web, social media, Facebook, Telegram, en ligne",
        ),
    },
}
LABELS = {
    **{("", field["name"]): field["name"] for field in READY_MADE.values()},
    ("sex", "F"): gettext_noop("Female"),
    ("sex", "M"): gettext_noop("Male"),
    ("sex", "X"): gettext_noop("Other"),
    ("disability", "yes"): gettext_noop("Yes"),
    ("disability", "no"): gettext_noop("No"),
    ("channel", "sms"): gettext_noop("SMS"),
    ("channel", "whatsapp"): "WhatsApp",
    ("channel", "call"): gettext_noop("Phone call"),
    ("channel", "in person"): gettext_noop("In person"),
    ("channel", "box"): gettext_noop("Feedback box"),
    ("channel", "online"): gettext_noop("Online"),
}


def label_of(text: str, slug: str = "") -> str:
    """A field's name, or a choice of the field with this slug. Only our own words are translated."""
    return gettext(LABELS[slug, text]) if (slug, text) in LABELS else text
