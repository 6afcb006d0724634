"""Import past messages, and their labels if the file has a categories or urgent column.

Importing a file again adds nothing. Imported messages send no alert and no SMS.
"""

import argparse
import sys
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lexicons.errors import InputError
from triage.commands._columns import add_column_option
from triage.commands._progress import progress_bar

USES_DATABASE = True
REJECTIONS_SHOWN = 100


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise argparse.ArgumentTypeError("give a zone's name, such as Africa/Kampala") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="CSV, TSV, XLSX, ODS or JSON Lines, with a text column")
    add_column_option(parser, ("text", "id", "sender", "sent_at", "place", "categories", "urgent"))
    parser.add_argument(
        "--date-order", choices=("day-first", "month-first"), help="for dates like 03/04/2026"
    )
    parser.add_argument(
        "--time-zone", type=time_zone, help="of dates without one (default: the line's time zone)"
    )
    parser.add_argument("--gateway", help="the gateway that they came by, and that replies go through")


def run(options: argparse.Namespace) -> None:
    from ingest.models import Gateway
    from triage.accounts.audit import audit
    from triage.setup.files.importing import ImportOptions, MessageFile

    gateway = Gateway.objects.filter(name=options.gateway).first()
    if options.gateway and gateway is None:
        raise InputError(f"There is no gateway named “{options.gateway}”.")
    with progress_bar("Reading"):
        settings = ImportOptions(dict(options.column), options.date_order, options.time_zone, gateway)
        file = MessageFile(options.file, settings)
    added = 0
    with progress_bar("Importing", len(file)) as advance:
        for rows, new in file.store(None):
            added += new
            advance(rows)
    audit(None, "messages imported", f"{added} new of {len(file)}")

    asides = {
        "Already here": len(file) - added,
        "Without text": file.empty_count,
        "Outgoing, left out": file.table.outgoing_count,
        "Categories labelled": len(file.category_names),
    }
    print(f"Messages imported: {added}.", *(f"{label}: {count}." for label, count in asides.items() if count))
    for field, unread in file.unread_values.items():
        left_out = f" Values that cannot be read, left out: {unread}." if unread else ""
        heading = file.table.headings[file.fields[field]]
        print(f"The column “{heading}” fills the field {field.slug}.{left_out}", file=sys.stderr)
    for category in file.holders.values():
        if not category.members.exists():
            print(f"Nobody is cleared to read “{category}”. Clear someone on the Team page.", file=sys.stderr)
    if rejections := file.rejections:
        for where, reason in rejections[:REJECTIONS_SHOWN]:
            print(f"{file.table.name}, {where}: {reason}.", file=sys.stderr)
        raise InputError(f"Rows rejected: {len(rejections)}. Mend them and import the file again.")
