"""A report as a Word file."""

import io
from typing import TYPE_CHECKING, Any

import regex
from django.utils import translation

from triage.analysis.reports.layout import Grid, Layout

if TYPE_CHECKING:
    from docx.document import Document
    from docx.text.paragraph import Paragraph

CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
# XML cannot hold most control characters, and those for direction could reverse the words around them.
UNWANTED = regex.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
FIRST_LETTER = regex.compile(r"(?P<rtl>[\p{bc=R}\p{bc=AL}])|\p{bc=L}")
RIGHT_TO_LEFT_RUN = regex.compile(r"([\p{bc=R}\p{bc=AL}]\P{bc=L}*)")
PAGE_MM, MARGIN_MM, NAME_COLUMN_MM = (210, 297), 18, 45


def as_word(layout: Layout) -> bytes:
    document = _blank_document(layout.title)
    _fill(document.add_paragraph(style="Title"), layout.title)
    _fill(document.add_paragraph(style="Subtitle"), layout.period)
    _fill(document.add_paragraph(), layout.summary)
    for part in layout.parts:
        _fill(document.add_paragraph(style="Heading 1"), part.heading)
        for line in filter(str.strip, part.text.splitlines()):
            _fill(document.add_paragraph(), line, is_written=True)
        for quote in part.quotes:
            _fill(document.add_paragraph(style="Quote"), quote, is_written=True)
        for table in part.tables:
            _fill(document.add_paragraph(style="Heading 2"), table.title)
            for grid in table.grids:
                _add_grid(document, grid)
            _fill(document.add_paragraph(style="Caption"), table.note)
    _fill(document.add_paragraph(style="Caption"), layout.footnote)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank_document(title: str) -> "Document":
    import docx
    from docx.shared import Mm

    document = docx.Document()
    properties, (page,) = document.core_properties, document.sections
    properties.title, properties.author, properties.comments = UNWANTED.sub("", title)[:255], "SMS Triage", ""
    page.page_width, page.page_height = map(Mm, PAGE_MM)
    page.left_margin = page.right_margin = Mm(MARGIN_MM)
    document.styles["Caption"].font.bold = document.styles["Caption"].font.cs_bold = False
    document.styles["Quote"].paragraph_format.left_indent = Mm(8)
    return document


def _add_grid(document: "Document", grid: Grid) -> None:
    from docx.enum.table import WD_TABLE_DIRECTION
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Mm

    table: Any = document.add_table(0, len(grid.header), "Light List Accent 1")
    if translation.get_language_bidi():
        table.table_direction = WD_TABLE_DIRECTION.RTL
    table.autofit = False
    width = (PAGE_MM[0] - 2 * MARGIN_MM - NAME_COLUMN_MM) / (len(grid.header) - 1)
    for position, column in enumerate(table.columns):
        column.width = Mm(width if position else NAME_COLUMN_MM)
    for row in [grid.header, *grid.rows]:
        for position, (cell, text) in enumerate(zip(table.add_row().cells, row, strict=True)):
            _fill(cell.paragraphs[0], text)
            if position:
                cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT  # Word mirrors it in right-to-left text.
    document.add_paragraph().paragraph_format.space_after = 0  # Word would join two tables that touch.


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
