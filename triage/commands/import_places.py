"""Import places from a table, or places and their boundaries from GeoJSON."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

USES_DATABASE = True


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument(
        "--country", default="", help="take only this country's rows (default: the line's country)"
    )


def run(options: Namespace) -> None:
    from ingest.tables.reader import Upload
    from triage.detection.places.importing import import_places
    from triage.detection.places.reading import MAX_FILE_BYTES

    for path in options.files:
        with path.open("rb") as file:
            done = import_places(None, Upload(path.name, file.read(MAX_FILE_BYTES + 1)), options.country)
        left_out = f" Left out {done.other_countries} of other countries." if done.other_countries else ""
        counts = f"{done.added} places added, {done.updated} updated, {done.boundaries} boundaries"
        print(f"{path.name}: {counts}.{left_out}")
