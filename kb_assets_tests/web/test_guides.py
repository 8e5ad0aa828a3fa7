"""The Portuguese guides tell people what to press, so each label must be one that the pages have."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
WEB = ROOT / "kb_assets" / "web"
WORDING = [
    *WEB.glob("templates/*.html"),
    *WEB.glob("static/*.js"),
    WEB / "pages.py",
    ROOT / "kb_assets" / "serving" / "words.toml",
]


@pytest.mark.parametrize("guide", ["agentes-e-lideres.md", "encarregado.md"])
def test_every_label_in_a_guide_is_on_a_page(guide: str) -> None:
    wording = "\n".join(path.read_text(encoding="utf-8") for path in WORDING)
    text = " ".join((ROOT / "docs" / "guias" / guide).read_text(encoding="utf-8").split())
    # A whole sentence in bold is a warning.
    labels = {bold for bold in re.findall(r"\*\*(.+?)\*\*", text) if not bold.endswith(".")}
    assert labels
    assert not {label for label in labels if not re.search(rf'["`>]\s*{re.escape(label)}\s*["<(]', wording)}
