"""The open tickets' suggestions as one HTML file, with the page's look and words, and no script."""

import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, tzinfo

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.search.shown.reasons import WORD
from kb_assets.serving.open_report import Suggested
from kb_assets.serving.wording import WORDS, outcome_of, repetition_of, words_only_notice
from kb_assets.web.rendering import STATIC, templates

_LONGEST_TEXT = 4000
_PIECE = re.compile(f"({MARKER.pattern}|{WORD.pattern})")


def render(tickets: list[Suggested], client: str | None, timezone: tzinfo) -> str:
    environment = templates()
    environment.filters["moment"] = lambda value: f"{value.astimezone(timezone):%d/%m/%Y %H:%M}"
    return environment.get_template("suggestions_report.html").render(
        tickets=tickets,
        client=client,
        made_at=datetime.now(UTC),
        longest=_LONGEST_TEXT,
        stylesheet=(STATIC / "style.css").read_text(encoding="utf-8"),
        words=WORDS,
        pieces=_pieces,
        outcome_of=outcome_of,
        repetition_of=repetition_of,
        words_only_notice=words_only_notice,
    )


def _pieces(text: str, matched: Collection[str]) -> Iterator[tuple[str, str]]:
    """Split a text into markers, matched words and the rest, so that only the template writes markup."""
    for piece in _PIECE.split(text):
        if MARKER.fullmatch(piece):
            yield "marker", WORDS["markers"][piece.strip("[]")]
        else:
            yield "matched" if piece in matched else "text", piece
