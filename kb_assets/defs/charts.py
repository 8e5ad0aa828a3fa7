"""The retrieval check's table and plot, as the Markdown that the UI renders."""

import base64
from typing import Any

import pandas as pd

_CUTS = {"hit@1": "#1f3a93", "hit@5": "#4f7fe0", "hit@10": "#b4c9f5"}
_LEFT, _WIDTH, _ROW = 80, 440, 30


def table(rankings: dict[str, dict[str, Any]]) -> str:
    return str(pd.DataFrame.from_dict(rankings, orient="index").fillna("").to_markdown())


def plot(rankings: dict[str, dict[str, Any]]) -> str:
    """A bar for each ranking, shaded by how early the right ticket came."""
    shapes = [
        f'<rect x="{_LEFT + 90 * n}" y="6" width="12" height="12" fill="{colour}"/>'
        f'<text x="{_LEFT + 90 * n + 16}" y="17">{cut}</text>'
        for n, (cut, colour) in enumerate(_CUTS.items())
    ]
    for row, (name, scores) in enumerate(rankings.items(), 1):
        top = _ROW * row
        shapes.append(f'<text x="6" y="{top + 15}">{name}</text>')
        shapes += [
            f'<rect x="{_LEFT}" y="{top}" width="{_WIDTH * scores[cut]:.0f}" height="20" fill="{colour}"/>'
            for cut, colour in reversed(_CUTS.items())
        ]
        label = " / ".join(f"{scores[cut]:.2f}" for cut in _CUTS)
        shapes.append(f'<text x="{_LEFT + _WIDTH * scores["hit@10"] + 6:.0f}" y="{top + 15}">{label}</text>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{_ROW * (len(rankings) + 1)}" '
        f'font-family="sans-serif" font-size="13" style="background:white">{"".join(shapes)}</svg>'
    )
    return f"![Hits by ranking](data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()})"
