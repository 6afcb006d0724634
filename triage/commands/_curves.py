"""Draws recall curves. Each is the share found after reading 0%, 1%, ... 100% of the messages."""

from collections.abc import Mapping, Sequence
from html import escape

Curves = Mapping[str, Sequence[float]]

MARKS = ".o#"
STROKES = (
    'stroke="#767676" stroke-dasharray="2 4"',
    'stroke="#c2570c" stroke-dasharray="8 4"',
    'stroke="#0b5cad"',
)
LINES, COLUMNS = 20, 50
LEFT, TOP, WIDTH, HEIGHT = 60, 20, 560, 320


def as_text(curves: Curves) -> str:
    grid = [[" "] * (COLUMNS + 1) for _ in range(LINES + 1)]
    for mark, curve in zip(MARKS, curves.values(), strict=False):
        for column in range(COLUMNS + 1):
            grid[round((1 - curve[column * 100 // COLUMNS]) * LINES)][column] = mark
    lines = ["found"]
    for number, cells in enumerate(grid):
        label = f"{1 - number / LINES:.0%}" if number % 4 == 0 else ""
        lines.append(f"{label:>5} |{''.join(cells).rstrip()}")
    lines.append(f"{'+':>7}{'-' * (COLUMNS + 1)}")
    lines.append(
        "       " + "".join(f"{f'{share}%':{COLUMNS // 5}}" for share in range(0, 100, 20)) + "100% read"
    )
    lines.append("       " + "   ".join(f"{mark} {name}" for mark, name in zip(MARKS, curves, strict=False)))
    return "\n".join(lines)


def as_svg(curves: Curves) -> str:
    right, bottom = LEFT + WIDTH, TOP + HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {right + 30} {bottom + 50}"'
        ' font-family="sans-serif" font-size="13" role="img">',
        "<title>Share of a category found, by share of messages read</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT + WIDTH / 2}" y="{bottom + 40}" text-anchor="middle">Messages read</text>',
        f'<text transform="translate(16 {TOP + HEIGHT / 2}) rotate(-90)" text-anchor="middle">Found</text>',
    ]
    for share in range(0, 101, 20):
        x, y = LEFT + WIDTH * share // 100, bottom - HEIGHT * share // 100
        parts.append(f'<path d="M{LEFT} {y}H{right}M{x} {TOP}V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{LEFT - 6}" y="{y + 4}" text-anchor="end">{share}%</text>')
        parts.append(f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{share}%</text>')
    for number, (stroke, (name, curve)) in enumerate(zip(STROKES, curves.items(), strict=False)):
        points = " ".join(
            f"{LEFT + WIDTH * at / 100:.1f},{bottom - HEIGHT * y:.1f}" for at, y in enumerate(curve)
        )
        key = bottom - 16 - 20 * number
        parts.append(f'<path d="M{points}M{right - 108} {key}h28" fill="none" stroke-width="2" {stroke}/>')
        parts.append(f'<text x="{right - 74}" y="{key + 4}">{escape(name)}</text>')
    return "\n".join([*parts, "</svg>\n"])
