"""A load's time by step, beside Presidio's, as an SVG."""

from typing import Any

_LEFT, _WIDTH, _ROW = 200, 440, 24
_SHORTEST_SHOWN = 0.005  # Of the whole load.


def chart(load: dict[str, Any], presidio: dict[str, Any]) -> str:
    """The steps follow each other along the whole load's bar."""
    bars = [
        ("Presidio, cleaning alone", 0.0, presidio["seconds"], "#9aa3b0"),
        ("Whole load", 0.0, load["seconds"], "#1f3a93"),
    ]
    start = 0.0
    for step, seconds in load["steps"].items():
        if seconds >= _SHORTEST_SHOWN * load["seconds"]:
            bars.append((step, start, seconds, "#4f7fe0"))
        start += seconds
    scale = _WIDTH / max(presidio["seconds"], load["seconds"])
    shapes = [
        f'<text x="{_LEFT - 8}" y="{_ROW * row + 22}" text-anchor="end">{name}</text>'
        f'<rect x="{_LEFT + scale * start:.1f}" y="{_ROW * row + 9}" width="{max(1, scale * seconds):.1f}" '
        f'height="17" fill="{colour}"/>'
        f'<text x="{_LEFT + scale * (start + seconds) + 6:.0f}" y="{_ROW * row + 22}">{seconds / 60:.1f} min</text>'
        for row, (name, start, seconds, colour) in enumerate(bars)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{_ROW * len(bars) + 12}" font-size="13" '
        f'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>{"".join(shapes)}</svg>\n'
    )
