import re
import shutil
from pathlib import Path

import polib
import pytest
from django.conf import settings
from django.core.management import call_command

from tests.support.harness import find_program

pytestmark = pytest.mark.standalone

ROOT = settings.PACKAGE_DIR.parent
LANGUAGES = [code for code, _name in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
REFRESH = "Run `make messages`, translate what is new in triage/locale, and run it again."
PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\))?[.\d]*[sdf]|\{\w*\}|</?\w+>")


def catalogue(language, suffix="po"):
    path = Path(settings.LOCALE_PATHS[0], language, "LC_MESSAGES", f"django.{suffix}")
    return polib.pofile(path) if suffix == "po" else polib.mofile(path)


def source_of(entry):
    return entry.msgctxt, entry.msgid, entry.msgid_plural


def forms_of(entry):
    return [form for _index, form in sorted(entry.msgstr_plural.items())] or [entry.msgstr]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Every string that the source marks for translation, extracted from a copy of it."""
    find_program("xgettext")
    copy = tmp_path_factory.mktemp("source")
    for package in ("triage", "ingest", "ranking", "lexicons"):
        shutil.copytree(
            ROOT / package, copy / package, ignore=shutil.ignore_patterns("locale", "data", "__pycache__")
        )
    (copy / "locale").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(copy)
        patch.setattr(settings, "LOCALE_PATHS", [copy / "locale"])
        call_command("makemessages", locale=["fr"], verbosity=0)
    return {source_of(entry) for entry in polib.pofile(copy / "locale/fr/LC_MESSAGES/django.po")}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_catalogue_holds_exactly_the_marked_strings(marked, language):
    assert {source_of(entry) for entry in catalogue(language)} == marked, REFRESH


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_string_is_translated_in_every_plural_form(language):
    entries = catalogue(language)
    plurals = int(re.search(r"nplurals=(\d)", entries.metadata["Plural-Forms"])[1])
    unfinished = [
        entry.msgid
        for entry in entries
        if not entry.translated() or (entry.msgid_plural and len(forms_of(entry)) != plurals)
    ]
    assert not unfinished, REFRESH


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_keeps_its_placeholders(language):
    for entry in catalogue(language):
        wanted = set(PLACEHOLDER.findall(entry.msgid_plural or entry.msgid))
        for index, form in enumerate(forms_of(entry)):
            found = set(PLACEHOLDER.findall(form))
            # "One message" and Arabic's dual need no figure, which only a named placeholder can go without.
            is_in_words = entry.msgid_plural and index in {"fr": [0], "ar": [1, 2]}[language]
            spare = {each for each in wanted if is_in_words and re.match(r"%\((count|number|days)", each)}
            assert wanted - spare <= found <= wanted, f"{entry.msgid!r} became {form!r}"


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_compiled_catalogue_is_up_to_date(language):
    written, compiled = (
        {source_of(entry): forms_of(entry) for entry in catalogue(language, suffix)}
        for suffix in ("po", "mo")
    )
    assert compiled == written, REFRESH


@pytest.mark.parametrize(
    ("language", "start", "note"),
    [("fr", '<html lang="fr" dir="ltr">', "modèle d’IA"), ("ar", '<html lang="ar" dir="rtl">', "نموذج ذكاء")],
)
def test_pages_follow_the_browsers_language_and_say_who_translated(client, db, language, start, note):
    page = client.get("/login/", headers={"Accept-Language": language}).text
    assert start in page
    assert note in page
