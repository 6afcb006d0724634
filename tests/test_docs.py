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
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in COMMAND_NAMES if not re.search(rf"(`|sms-triage |make ){name}\b", manual)] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            assert anchor in map(slugify, re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE))
