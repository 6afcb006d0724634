"""A small gazetteer for the tests of places, insights and digests."""

import json

from ingest.tables.reader import Upload
from triage.detection.places.importing import import_places
from triage.gazetteer.models import Place

TABLE = """pcode,name,name_ht,parent_pcode
W,Ouest,Lwès,
S,Sud-Est,,
W1,Léogâne,,W
W2,Carrefour,,W
W3,Delmas,,W
S1,Jacmel,,S
"""


def square(x, y):
    return {"type": "Polygon", "coordinates": [[[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1], [x, y]]]}


def geojson(*features):
    listed = [{"type": "Feature", "properties": given, "geometry": shape} for given, shape in features]
    return json.dumps({"type": "FeatureCollection", "features": listed})


def load(text, name="places.csv", **options):
    return import_places(None, Upload(name, text.encode()), **options)


def load_districts():
    """Gives the places' ids by p-code."""
    load(TABLE)
    districts = Place.objects.filter(level=2).values("pcode", "name")
    load(geojson(*((each, square(at, 18)) for at, each in enumerate(districts))), "districts.geojson")
    return dict(Place.objects.values_list("pcode", "pk"))
