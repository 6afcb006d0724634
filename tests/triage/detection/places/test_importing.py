import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.tables.reader import Upload
from lexicons.errors import InputError
from tests.support.gazetteers import TABLE, geojson, load, square
from triage.detection.places.reading import read_gazetteer
from triage.gazetteer.models import Place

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
    assert load(shapes, "map.json") == (1, 0, 1, 0)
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
        assert [record.pcode for record in read_gazetteer(Upload("a.geojson", text.encode()))] == ["A"]
    except InputError as error:
        assert "feature 1" in str(error)


def test_only_supervisors_upload(api, make_user):
    def upload(role):
        file = SimpleUploadedFile("places.csv", TABLE.encode())
        return api(make_user(role)).post("/api/v1/place-imports/", {"file": file}, format="multipart")

    assert upload("analyst").status_code == 403
    assert upload("supervisor").json()["added"] == 6
