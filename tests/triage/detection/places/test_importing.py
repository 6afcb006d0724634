import io

import pytest
import xlsxwriter
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.tables.reader import Upload
from lexicons.errors import InputError
from tests.support.gazetteers import TABLE, geojson, load, square
from triage.detection.places.importing import import_places
from triage.detection.places.reading import read_gazetteer
from triage.gazetteer.models import Place, PlaceName

pytestmark = pytest.mark.django_db


def tree():
    return set(Place.objects.values_list("pcode", "level", "parent__pcode"))


def test_a_table_gives_places_their_parents_and_spellings_in_any_order():
    load("P-code;Name;Spellings;Parent;Lon;Lat\nb;Town;Vil;A;-72,5;18,5\nA;Region;;HT;;\n")
    assert tree() == {("A", 1, None), ("B", 2, "A")}
    town = Place.objects.get(pcode="B")
    assert (town.lon, town.lat, {str(name) for name in town.names.all()}) == (-72.5, 18.5, {"Town", "Vil"})


def test_boundaries_and_a_table_add_up_and_a_second_import_changes_nothing():
    shapes = geojson(({"pcode": "W1", "name": "Léogâne", "parent_pcode": "W"}, square(-73, 18)))
    assert load(shapes, "map.json")[:4] == (1, 0, 1, 0)
    assert load(TABLE)[:2] == (5, 1)
    assert load(TABLE)[:2] == load(shapes, "map.json")[:2] == (0, 0)
    place = Place.objects.get(pcode="W1")
    assert (place.parent.pcode, place.boundary) == ("W", [square(-73, 18)["coordinates"]])


def test_one_row_with_every_level_gives_them_all_and_islands_join():
    row = {"ADM0_PCODE": "HT", "ADM1_PCODE": "A", "ADM1_EN": "West", "ADM2_PCODE": "B", "ADM2_FR": "Ville"}
    load(geojson((row, square(0, 0)), (row, square(3, 3))), "adm2.geojson")
    assert tree() == {("A", 1, None), ("B", 2, "A")}
    assert len(Place.objects.get(pcode="B").boundary) == 2


def test_other_countries_are_left_out(settings):
    settings.COUNTRY = "UG"
    assert load("country,pcode,name\nHT,HT1,Ouest\nUG,UG1,Gulu\n").other_countries == 1
    assert tree() == {("UG1", 1, None)}


NORTH = {("UG3", 1, None), ("UG301", 2, "UG3")}
PUBLISHED = {
    "shapefile": "admin2Name,admin2Pcod,admin2AltN,admin2Al_1,admin1Name,admin1Pcod,admin0Name,admin0Pcod\n"
    "Gulu,UG301,<Null>,,North,UG3,Uganda,UG\n",
    "newer names": "adm2_name,adm2_name1,adm2_pcode,adm1_name,adm1_pcode,adm0_pcode,iso3,center_lat\n"
    "Gulu,,UG301,North,UG3,UG,UGA,2.8\n,,,,,UG,UGA,1.3\n",
    "points": "name,name1,x_coord,adm2_name,adm2_pcode,adm1_name,adm1_pcode\n"
    "Gulu,Goulou,32,Gulu,UG301,North,UG3\n",
    "GADM": "GID_0,COUNTRY,GID_1,NAME_1,GID_2,NAME_2\nUGA,Uganda,UG3,North,UG301,Gulu\n",
    "global list": "Location,Admin Level,P-Code,Name,Parent P-Code\n"
    "#country+code,#geo+level,#adm+code,#adm+name,\n"
    "KEN,1,KE040,,KEN\nUGA,1,UG3,North,UGA\nUGA,2,UG301,Gulu,UG3\n",
    "notes and empty rows": "# Made on 14 March, 2026\n# By: the GIS unit\n"
    "pcode,name,parent\nUG3,North,\n,,\n"
    "UG301,Gulu,UG3\n,,\n,,\nSource: the census,,\n",
}


@pytest.mark.parametrize("layout", PUBLISHED)
def test_gazetteers_are_read_as_they_are_published(layout):
    load(PUBLISHED[layout], country="ug")
    assert tree() == NORTH
    assert set(PlaceName.objects.values_list("name", flat=True)) == {"North", "Gulu"}


def test_a_workbook_is_previewed_and_read_without_its_sheets_of_lines_and_of_the_country():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        for name, rows in {
            "ADM0": ["ADM0_EN,ADM0_PCODE", "Uganda,UG"],
            "ADM1": ["ADM1_EN,ADM1_PCODE,ADM0_PCODE", "North,UG3,UG"],
            "ADM2": ["Shape_Area,ADM2_EN,ADM2_PCODE,ADM1_PCODE", "0.3,Gulu,UG301,UG3"],
            "lines": ["adm_level,name,left_pcod,right_pcod", "2,,UG301,UG302"],
        }.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row.split(","))
    summary = import_places(None, Upload("cod.xlsx", file.getvalue()), dry_run=True).preview.summary
    assert all(part in summary for part in ("New places: 2.", "“ADM0”, “lines”", "left out: “Shape_Area”"))
    assert not tree()
    import_places(None, Upload("cod.xlsx", file.getvalue()))
    assert tree() == NORTH


def test_boundaries_without_pcodes_go_to_the_places_of_their_names():
    load(PUBLISHED["shapefile"])
    shapes = [{"shapeName": name, "shapeID": f"7B{name}", "shapeType": "ADM2"} for name in ("GULU", "Lira")]
    load(geojson(*((each, square(32, 2)) for each in shapes)))
    assert tree() == {*NORTH, ("7BLIRA", 2, None)}
    assert Place.objects.get(name="Gulu").boundary


def test_the_command_takes_columns_that_are_not_guessed(command, tmp_path):
    (path := tmp_path / "camps.csv").write_text("Ref,Site,Within\nUG3,North,\nUG301,Gulu,UG3\n")
    command("import_places", path, "--column=pcode=Ref", "--column=name=Site", "--column=parent_pcode=Within")
    assert tree() == NORTH


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,level\nGulu,1\n", "no p-code"),
        ("pcode,name\nA,Gulu\nB,\n", "row 3: “B” has no name"),
        ("pcode,name,lat\nA,Gulu,north\n", "lat “north” is not a number"),
        ("pcode,name,parent\nA,Gulu,B\nB,Lira,A\n", "inside itself"),
        ("pcode,name,parent\nA,Gulu,B\nA,Lira,C\n", "two different places"),
        (geojson(({"pcode": "A", "name": "Gulu"}, square(500_000, 0))), "WGS 84"),
        (geojson(({"pcode": "A", "name": "Gulu"}, {"type": "Polygon", "coordinates": [[1]]})), "malformed"),
        ('{"type": "FeatureCollection", "features": [', "not valid GeoJSON"),
    ],
)
def test_a_faulty_file_names_its_fault_and_changes_nothing(text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)
    assert not Place.objects.exists()


VALUES = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=3), st.lists, max_leaves=8)


@settings(max_examples=60)
@given(st.sampled_from(["Polygon", "MultiPolygon", "Point", "GeometryCollection"]), VALUES, VALUES)
def test_any_geometry_is_read_or_refused(kind, coordinates, level):
    text = geojson(
        ({"pcode": "A", "name": "Gulu", "level": level}, {"type": kind, "coordinates": coordinates})
    )
    try:
        assert [record.pcode for record in read_gazetteer(Upload("a.geojson", text.encode())).records] == [
            "A"
        ]
    except InputError as error:
        assert "feature 1" in str(error)


def test_only_supervisors_upload(api, make_user):
    def upload(role):
        file = SimpleUploadedFile("places.csv", TABLE.encode())
        return api(make_user(role)).post("/api/v1/place-imports/", {"file": file}, format="multipart")

    assert upload("analyst").status_code == 403
    assert upload("supervisor").json()["added"] == 6
