import re
from pathlib import Path

import pytest
from django.utils.text import slugify

from triage.cli import COMMAND_NAMES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_setting_is_documented():
    settings = set(re.findall(r'"(TRIAGE_\w+|\w+_URL)"', (ROOT / "triage/environment.py").read_text()))
    assert settings == set(re.findall(r"^\| `(\w+)`", (ROOT / "docs/settings.md").read_text(), re.MULTILINE))


def test_every_command_is_documented():
    reference = (ROOT / "docs/commands.md").read_text()
    assert [name for name in COMMAND_NAMES if not re.search(rf"(`|### ){name}\b", reference)] == []


def test_every_app_is_on_the_map(settings):
    guide = (ROOT / "docs/contributing.md").read_text()
    apps = [name.split(".")[-1] for name in settings.INSTALLED_APPS if name.startswith("triage.")]
    assert apps
    assert [name for name in apps if not re.search(rf"`(triage/)?{name}/?`", guide)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_named_files_exist(page):
    """A word in capitals, such as LANGUAGE, stands for any name."""
    paths = re.findall(r"`((?:triage|ingest|ranking|lexicons|tests|benchmarks)/[\w/.]*)`", page.read_text())
    assert [path for path in paths if not any(ROOT.glob(re.sub("LANGUAGE|KIND", "*", path)))] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert anchor in map(slugify, re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE))
