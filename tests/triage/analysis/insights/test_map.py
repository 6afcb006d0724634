from playwright.sync_api import expect

from tests.support.gazetteers import geojson, load, load_districts, square
from tests.triage.browser.actions import open_sheet
from triage.analysis.insights.maps import draw_map
from triage.analysis.insights.volumes import PlaceCount
from triage.detection.places.atlas import current_atlas


def drawn(*counts):
    atlas = current_atlas()
    return draw_map(
        atlas, None, [PlaceCount(*pair, "") for pair in zip(atlas.districts(), counts, strict=True)]
    )


def test_each_count_has_the_shade_that_the_legend_gives_it(db):
    load_districts()
    picture = drawn(0, 1, 40, 900)
    ranges = {0: (0, 0)} | {shade: (low, high) for shade, low, high in picture.legend}
    assert len({shape.shade for shape in picture.shapes}) == 4
    for shape in picture.shapes:
        assert ranges[shape.shade][0] <= shape.part.count <= ranges[shape.shade][1]


def test_a_country_across_the_date_line_stays_in_one_piece(db):
    load(
        geojson(
            ({"pcode": "A", "name": "Aa"}, square(179, 0)), ({"pcode": "B", "name": "Bb"}, square(-180, 0))
        )
    )
    assert drawn(1, 1).height > 400


def test_places_without_boundaries_are_named_dots(db):
    load("pcode,name,lon,lat\nA,Gulu,32.3,2.8\nB,Lira,32.9,2.2\nC,Apac,,\n")
    picture = drawn(1, 2, 3)
    assert len(picture.shapes) == 2
    assert [(label.name, label.anchor) for label in picture.labels] == [("Gulu", "start"), ("Lira", "end")]


def test_the_map_leads_to_a_message_whose_place_can_be_corrected(browse, receive, make_user):
    load_districts()
    receive("no water in Jacmel", "no food in Delmas")
    tab = browse(make_user(), "/insights/")
    tab.locator(".map a", has_text="Jacmel: 1").click()
    expect(tab.get_by_text("no water in Jacmel").first).to_be_visible()
    expect(tab.get_by_text("no food in Delmas")).to_have_count(0)
    panel = open_sheet(tab, "Jacmel")
    panel.get_by_label("Where it is").fill("leog")
    expect(panel.locator("datalist option")).to_have_attribute("value", "Léogâne, Ouest (W1)")
    panel.get_by_label("Where it is").fill("Léogâne, Ouest (W1)")
    panel.get_by_role("button", name="Save").click()
    expect(tab.locator(".properties [data-opens]", has_text="Léogâne")).to_be_visible()
