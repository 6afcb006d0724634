"""A report as a Word file."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import regex
from django.utils import timezone, translation

from triage.analysis.reports.layout import Grid, Layout

if TYPE_CHECKING:
    from docx.document import Document
    from docx.text.paragraph import Paragraph
    from docx.text.run import Run

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# XML cannot hold most control characters, and those for direction could reverse the words around them.
UNWANTED = regex.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
FIRST_LETTER = regex.compile(r"(?P<rtl>[\p{bc=R}\p{bc=AL}])|\p{bc=L}")
RIGHT_TO_LEFT_RUN = regex.compile(r"([\p{bc=R}\p{bc=AL}]\P{bc=L}*)")
PAGE_MM, MARGIN_MM, NAME_MM, INDENT_MM = (210, 297), 18, 40, 4
TEXT_MM = PAGE_MM[0] - 2 * MARGIN_MM
TABLE_STYLE, CELL_STYLE = "Light List Accent 1", "Table Text"
GREY = (0x55, 0x63, 0x6E)


def as_word(layout: Layout) -> bytes:
    document = _blank_document(layout.title)
    _fill(document.add_paragraph(style="Title"), layout.title)
    _fill(document.add_paragraph(style="Subtitle"), layout.period)
    _add_headlines(document, layout.headlines)
    for part in layout.parts:
        if part.is_empty:
            continue
        _fill(document.add_paragraph(style="Heading 1"), part.heading)
        for line in filter(str.strip, part.text.splitlines()):
            _fill(document.add_paragraph(), line, is_written=True)
        for quote in part.quotes:
            _fill(document.add_paragraph(style="Quote"), quote, is_written=True)
        for table in part.tables:
            _fill(document.add_paragraph(style="Heading 3" if table.is_part else "Heading 2"), table.title)
            for position, grid in enumerate(table.grids):
                if position:  # Word would join two tables that touch.
                    document.add_paragraph().paragraph_format.space_after = 0
                _add_grid(document, grid)
            _fill(document.add_paragraph(style="Caption"), table.note)
    _fill(document.add_paragraph(style="Caption"), layout.footnote)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank_document(title: str) -> "Document":
    import docx
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Mm, Pt, RGBColor

    document = docx.Document()
    properties, (page,), styles = document.core_properties, document.sections, document.styles
    properties.title, properties.author, properties.comments = title, "SMS Triage", ""
    properties.created = properties.modified = timezone.now()
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN_MM)
    styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
    caption = styles["Caption"]
    caption.font.bold, caption.font.cs_bold, caption.font.color.rgb = False, False, RGBColor(*GREY)
    caption.paragraph_format.space_before = Pt(4)
    cell = styles.add_style(CELL_STYLE, WD_STYLE_TYPE.PARAGRAPH)
    cell.base_style, cell.font.size, cell.paragraph_format.space_after = styles["Normal"], Pt(9), 0
    cell.paragraph_format.keep_with_next = True  # A table stays on one page, with its note.
    styles["Quote"].paragraph_format.left_indent = Mm(8)
    return document


def _add_table(document: "Document", widths: Sequence[float], style: str | None = None) -> Any:
    from docx.enum.table import WD_TABLE_DIRECTION
    from docx.shared import Mm

    table = document.add_table(0, len(widths), style)
    if translation.get_language_bidi():
        table.table_direction = WD_TABLE_DIRECTION.RTL
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Mm(width)
    return table


def _add_headlines(document: "Document", headlines: list[tuple[str, str]]) -> None:
    from docx.shared import Pt

    table = _add_table(document, [TEXT_MM / len(headlines)] * len(headlines))
    for cell, (label, number) in zip(table.add_row().cells, headlines, strict=True):
        cell.paragraphs[0].paragraph_format.space_after = 0
        font = _fill_number(cell.paragraphs[0], number, at_end=False).font
        font.size, font.bold = Pt(20), True
        _fill(cell.add_paragraph(), label)


def _add_grid(document: "Document", grid: Grid) -> None:
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Mm

    numbers = len(grid.header) - 1
    table = _add_table(document, [NAME_MM, *[(TEXT_MM - NAME_MM) / numbers] * numbers], TABLE_STYLE)

    def add_row() -> list["Paragraph"]:
        paragraphs = [cell.paragraphs[0] for cell in table.add_row().cells]
        for paragraph in paragraphs:
            paragraph.style = CELL_STYLE
        return paragraphs

    for position, (paragraph, heading) in enumerate(zip(add_row(), grid.header, strict=True)):
        if position and not FIRST_LETTER.search(heading):  # An age band.
            _fill_number(paragraph, heading, at_end=True)
            continue
        _fill(paragraph, heading)
        if position:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT  # Word mirrors it in right-to-left text.
    for row in grid.rows:
        name, *cells = add_row()
        _fill(name, row.name)
        name.paragraph_format.left_indent = Mm(INDENT_MM * row.depth)
        runs = [_fill_number(cell, text, at_end=True) for cell, text in zip(cells, row.cells, strict=True)]
        for run in [*name.runs, *runs]:
            run.bold = run.font.cs_bold = row.is_total


def _fill(paragraph: "Paragraph", text: str, *, is_written: bool = False) -> None:
    """Our own text runs as the interface does. What someone wrote runs as its first letter does."""
    from docx.oxml import OxmlElement

    text = UNWANTED.sub("", text)
    first = FIRST_LETTER.search(text) if is_written else None
    if bool(first["rtl"]) if first else translation.get_language_bidi():
        # python-docx has no property for a paragraph's direction.
        paragraph.paragraph_format.element.get_or_add_pPr().append(OxmlElement("w:bidi"))
    for position, piece in enumerate(RIGHT_TO_LEFT_RUN.split(text)):
        if piece:
            paragraph.add_run(piece).font.rtl = bool(position % 2) or None


def _fill_number(paragraph: "Paragraph", text: str, *, at_end: bool) -> "Run":
    """It always runs from left to right, so that the ends of an interval keep their order."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH as Align

    paragraph.alignment = Align.RIGHT if at_end != translation.get_language_bidi() else Align.LEFT
    return paragraph.add_run(text)
