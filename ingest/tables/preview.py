"""What an import will do with a file, or has done. Every kind of file says it through this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ingest.tables.synonyms import fold
from ingest.tables.table import Table
from ingest.tables.values import quoted
from lexicons.translation import gettext as _

MOST_LISTED = 30


@dataclass
class Preview:
    used: dict[str, str] = field(default_factory=dict)  # What each heading is read as.
    left_out: list[str] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)  # Sentences on the layout, the header and the sheets.
    counts: list[tuple[str, int]] = field(default_factory=list)  # with their labels
    notes: list[str] = field(default_factory=list)  # Sentences that deserve a second look.
    dry_run: bool = False

    @classmethod
    def of(
        cls, table: Table, more_uses: Mapping[str, str] | None = None, *, dry_run: bool = False
    ) -> "Preview":
        """`more_uses` are for the headings that the caller has read by itself."""
        more = more_uses or {}
        uses = {
            heading: ", ".join(dict.fromkeys(filter(None, (use, more.get(heading)))))
            for heading, use in table.uses.items()
        }
        preview = cls({heading: use for heading, use in uses.items() if use}, dry_run=dry_run)
        preview.left_out = [heading for heading, use in uses.items() if not use]
        if table.layout:
            preview.reading.append(_("It is read as an export from %s.") % table.layout)
        if not table.has_header:
            preview.reading.append(_("It has no header, so its first row is read too."))
        if table.rows_above:
            preview.reading.append(_("Rows above the header, left out: %d.") % table.rows_above)
        if sheets := [name for _start, name in table.sheet_starts if name]:
            preview.reading.append(_("Sheets read: %s.") % listed(sheets))
        if table.sheets_left_out:
            preview.notes.append(
                _("Sheets left out, since they are hidden or lack a needed column: %s.")
                % listed(table.sheets_left_out)
            )
        return preview

    @property
    def columns(self) -> list[str]:
        used = ", ".join(
            quoted(heading) + ("" if fold(heading) == fold(use) else f" ({use})")
            for heading, use in self.used.items()
        )
        lines = [_("Columns used: %s.") % used] if used else []
        return lines + ([_("Columns left out: %s.") % listed(self.left_out)] if self.left_out else [])

    @property
    def figures(self) -> str:
        return " ".join(_("%(label)s: %(number)d.") % {"label": a, "number": b} for a, b in self.counts)

    @property
    def remarks(self) -> list[str]:
        """All but the figures."""
        closing = [_("This is a preview, and nothing was stored.")] if self.dry_run else []
        return [*self.notes, *self.reading, *self.columns, *closing]

    @property
    def summary(self) -> str:
        return "\n".join(filter(None, [self.figures, *self.remarks]))


def listed(names: Iterable[str]) -> str:
    shown = list(map(quoted, names))
    return ", ".join(shown[:MOST_LISTED] + ["…"] * (len(shown) > MOST_LISTED))
