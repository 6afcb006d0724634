"""Import places from a table, or places and their boundaries from GeoJSON."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from triage.commands._columns import add_column_option
from triage.commands._previews import add_dry_run_option, say

USES_DATABASE = True


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument(
        "--country", default="", help="take only this country's rows (default: the line's country)"
    )
    add_dry_run_option(parser)
    add_column_option(
        parser, ("pcode", "name", "parent_pcode", "parent", "level", "lon", "lat", "country", "spellings")
    )


def run(options: Namespace) -> None:
    from ingest.tables.reader import load_file
    from triage.detection.places.importing import import_places
    from triage.detection.places.reading import MAX_FILE_BYTES

    columns = {name.removesuffix("_pcode"): heading for name, heading in options.column}
    for path in options.files:
        done = import_places(
            None, load_file(path, MAX_FILE_BYTES), options.country, columns, dry_run=options.dry_run
        )
        left_out = f" Left out {done.other_countries} of other countries." if done.other_countries else ""
        counts = f"{done.added} places added, {done.updated} updated, {done.boundaries} boundaries"
        print(f"{path.name}: {counts}.{left_out}")
        say(*done.preview.remarks)
