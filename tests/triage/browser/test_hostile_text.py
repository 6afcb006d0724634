import csv
import io
from urllib.parse import urlencode

import pytest

from tests.triage.browser.tour import crawl, prepare, report, visit

pytestmark = pytest.mark.standalone

HANDLER = "<img src onerror=x()>"
MARKUP = f'"><script>x()</script>{HANDLER}'
# U+2069 would end an enclosing <bdi> early; U+202E then reverses all that follows.
CONTROLS = "\u2069\u202e"


def hostile(words):
    return f"=1{MARKUP}{CONTROLS} {words}"


def test_markup_and_direction_controls_in_every_field_stay_text_on_every_page(furnish, pages, browse):
    planted = set()
    furniture = furnish(typed=lambda words: planted.add(words) or hostile(words))
    searches = [f"{path}?{urlencode({'q': hostile('water')})}" for path in ("/inbox/", "/places/")]
    messages = [f"/messages/{pk}/" for pk in furniture.ids[-2:]]
    complaints, shown = {}, ""
    for user in (furniture.admin, furniture.partner, None):
        # Without the Content Security Policy, so that escaping alone is on trial.
        tab = prepare(browse(user, "/healthz", bypass_csp=True))
        paths = crawl(pages(user), furniture.paths + searches + messages)[0] if user else ["/login/"]
        for path in paths:
            visit(tab, path)
            complaints[f"{user} {path}"] = tab.evaluate("[...checks.markup(), ...checks.order()]")
            shown += tab.evaluate("checks.text()").replace(CONTROLS, "")
    assert not report(complaints), report(complaints)
    unseen = {words for words in planted if f"{HANDLER} {words}".lower() not in shown.lower()}
    assert unseen == {"Radio"}, "All that was typed is shown as text, but for a sender's name."


def test_a_refusal_that_quotes_a_name_stays_text_in_order(make_user, api, browse):
    admin = make_user("admin")
    api(admin).post("/api/v1/teams/", {"name": hostile("Water")})
    tab = prepare(browse(admin, "/healthz", bypass_csp=True))
    visit(tab, "/team/")
    name = tab.locator("form[data-api$='/teams/'] [name=name]")
    name.fill(hostile("Water"))
    name.press("Enter")
    assert MARKUP in tab.locator("form > .error").inner_text()
    assert tab.evaluate("[...checks.markup(), ...checks.order()]") == []


def test_no_cell_of_an_export_starts_a_formula(furnish):
    furniture = furnish(typed=hostile, inbox_only=True)
    furniture.add_files()
    for path in "export/", "keyword-file/":
        answer = furniture.client.get(f"/api/v1/{path}")
        cells = [cell for row in csv.reader(io.StringIO(answer.getvalue().decode())) for cell in row]
        assert any(MARKUP in cell for cell in cells)
        assert not [cell for cell in cells if cell.startswith("=")]
