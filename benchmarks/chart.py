"""Seconds as horizontal bars, each panel with its own scale from zero."""

from __future__ import annotations

from html import escape

Panel = dict[str, list[float | None]]  # work -> the seconds of each of `_COLOURS`

_COLOURS = {"OpenTofu": "#9a6700", "gitstate": "#0969da"}
_WIDTH, _LABELS, _LONGEST, _BAR = 800, 270, 400, 14


def svg(panels: dict[str, Panel]) -> str:
    shapes, y = [], 0
    for title, panel in panels.items():
        shapes.append(f'<text x="12" y="{y + 24}" font-size="14" font-weight="bold">{escape(title)}</text>')
        y += 36
        most = max(seconds or 0 for row in panel.values() for seconds in row) or 1
        for work, row in panel.items():
            shapes.append(f'<text x="{_LABELS - 8}" y="{y + _BAR + 4}" text-anchor="end">{escape(work)}</text>')
            for (name, colour), seconds in zip(_COLOURS.items(), row, strict=True):
                if seconds:
                    width = round(_LONGEST * seconds / most, 1)
                    shapes.append(f'<rect x="{_LABELS}" y="{y}" width="{width}" height="{_BAR - 1}" fill="{colour}"/>')
                    shapes.append(f'<text x="{_LABELS + 5 + width:g}" y="{y + 11}">{name} {seconds:.1f} s</text>')
                y += _BAR
            y += 8
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y + 8}" viewBox="0 0 {_WIDTH} {y + 8}"'
    style = ' font-family="sans-serif" font-size="12" fill="#1f2328">'
    return "\n".join([head + style, '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"])
