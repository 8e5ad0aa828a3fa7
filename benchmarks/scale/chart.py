"""Each version's first load by step, on one scale, as an SVG."""

from benchmarks.scale.install import Figures

_LEFT, _WIDTH, _ROW = 170, 470, 20
_SHORTEST_SHOWN = 0.005  # Of the longest load.


def chart(loads: dict[str, Figures]) -> str:
    longest, bars = max(load["seconds"] for load in loads.values()), []
    for version, load in loads.items():
        bars.append((f"{version}: searchable", 0.0, load["searchable_seconds"], "#1f3a93"))
        if load["pretrained_seconds"]:
            bars.append(("pretrained vectors live", 0.0, load["pretrained_seconds"], "#1f3a93"))
        bars += [
            (step, start, end - start, "#7fa3ee")
            for step, start, end in load["steps"]
            if end - start >= _SHORTEST_SHOWN * longest
        ]
    scale = _WIDTH / longest
    shapes = [
        f'<text x="{_LEFT - 8}" y="{_ROW * row + 20}" text-anchor="end">{name}</text>'
        f'<rect x="{_LEFT + scale * start:.1f}" y="{_ROW * row + 9}" width="{scale * seconds:.1f}" '
        f'height="14" fill="{colour}"/>'
        f'<text x="{_LEFT + scale * (start + seconds) + 6:.0f}" y="{_ROW * row + 20}">{seconds / 60:.1f} min</text>'
        for row, (name, start, seconds, colour) in enumerate(bars)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{_ROW * len(bars) + 12}" font-size="12" '
        f'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>{"".join(shapes)}</svg>\n'
    )
