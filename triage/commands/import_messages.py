"""Import past messages, and their labels if the file has a categories or urgent column.

Importing a file again adds nothing. Imported messages send no alert and no SMS.
"""

import argparse
import sys
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from lexicons.errors import InputError
from triage.commands._columns import add_column_option
from triage.commands._previews import add_dry_run_option, say, show
from triage.commands._progress import progress_bar

if TYPE_CHECKING:
    from triage.setup.files.importing import MessageFile

USES_DATABASE = True
REJECTIONS_SHOWN = 100


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise argparse.ArgumentTypeError("give a zone's name, such as Africa/Kampala") from None


def label(value: str) -> tuple[str, str]:
    written, equals, category = value.rpartition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write LABEL=CATEGORY")
    return written.strip(), category.strip()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help="CSV, TSV, XLSX, ODS, JSON Lines or XML, with a text column")
    add_dry_run_option(parser)
    columns = ("text", "id", "sender", "sent_at", "place", "categories", "urgent", "translation", "language")
    add_column_option(parser, columns, or_field=True)
    parser.add_argument(
        "--label",
        type=label,
        action="append",
        default=[],
        metavar="LABEL=CATEGORY",
        help="give a label in the file to this category; with no category, leave the label out",
    )
    parser.add_argument(
        "--partly-coded", action="store_true", help="a row without a label is unread, and gets no verdict"
    )
    parser.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether it has one, if that is guessed wrongly",
    )
    parser.add_argument(
        "--date-order", choices=("day-first", "month-first"), help="for dates like 03/04/2026"
    )
    parser.add_argument(
        "--time-zone", type=time_zone, help="of dates without one (default: the line's time zone)"
    )
    parser.add_argument("--gateway", help="the gateway that they came by, and that replies go through")


def run(options: argparse.Namespace) -> None:
    from ingest.models import Gateway
    from triage.setup.files import plans
    from triage.setup.files.importing import ImportOptions, MessageFile
    from triage.setup.files.repeats import Repeats

    gateway = Gateway.objects.filter(name=options.gateway).first()
    if options.gateway and gateway is None:
        raise InputError(f"There is no gateway named “{options.gateway}”.")
    settings = ImportOptions(
        *(dict(options.column), options.date_order, options.time_zone, gateway, dict(options.label)),
        fully_coded=not options.partly_coded,
        has_header=options.header,
    )
    with progress_bar("Reading"):
        file = MessageFile(options.file, settings)
        preview = plans.describe(file, dry_run=options.dry_run)
    say(*(f"{file.table.name}, {where}: {reason}." for where, reason in file.rejections[:REJECTIONS_SHOWN]))
    if options.dry_run:
        new = Repeats(file, None).count_new()
        preview.counts = plans.labelled_counts({"new": new, "already_here": len(file) - new, **file.counts})
        show(preview)
    else:
        say(*preview.remarks)
        _import(file)


def _import(file: "MessageFile") -> None:
    from ingest.tables.preview import Preview
    from triage.categories.models import Category
    from triage.setup.files import plans, uploads
    from triage.setup.files.models import Import

    upload = file.record(None)
    undo = f"To take this import back: sms-triage undo_import {upload.pk}"
    try:
        with progress_bar("Importing", len(file)) as advance:
            for rows, _added in file.store(None, upload):
                advance(rows)
    except BaseException:
        uploads.discard(upload)
        say("The import stopped part of the way. Run it again to finish it.", undo)
        raise
    upload.refresh_from_db()
    counts = {"added": upload.added, "already_here": upload.already_here, **file.counts}
    print(Preview(counts=plans.labelled_counts(counts)).figures)
    if upload.state != Import.State.DONE:
        raise InputError("Someone stopped or undid this import while it ran.")
    holders = Category.objects.filter(pk__in=upload.new_categories, restricted=True, members=None)
    say(*(f"Nobody is cleared to read “{each}”. Clear someone on the Team page." for each in holders))
    if upload.rejected:
        say(f"Error: Rows rejected: {upload.rejected}. Mend them and import the file again.", undo)
        sys.exit(1)
    say(undo)
