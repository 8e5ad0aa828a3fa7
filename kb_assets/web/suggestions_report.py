"""The open tickets' suggestions as one HTML file, with the page's look and words, and no script."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial

from kb_assets.cleaning.engine.verdict import MARKER
from kb_assets.investigation.incidents import Reported
from kb_assets.search.shown.citations import Citation
from kb_assets.search.shown.links import link_to
from kb_assets.search.shown.reasons import WORD
from kb_assets.serving.wording import WORDS, outcome_of, repetition_of, words_only_notice
from kb_assets.settings import Settings
from kb_assets.web.rendering import STATIC, templates

_LONGEST_TEXT = 4000
_PIECE = re.compile(f"({MARKER.pattern}|{WORD.pattern})")


def render(tickets: list[Reported], client: str | None, settings: Settings) -> str:
    environment = templates()
    environment.filters["moment"] = lambda value: f"{value.astimezone(settings.timezone):%d/%m/%Y %H:%M}"
    return environment.get_template("suggestions_report.html").render(
        tickets=tickets,
        client=client,
        made_at=datetime.now(UTC),
        longest=_LONGEST_TEXT,
        stylesheet=(STATIC / "style.css").read_text(encoding="utf-8"),
        words=WORDS,
        pieces=_pieces,
        around_citations=_around_citations,
        link_to=partial(link_to, settings),
        outcome_of=outcome_of,
        repetition_of=repetition_of,
        words_only_notice=words_only_notice,
    )


def _around_citations(text: str, citations: Sequence[Citation]) -> list[tuple[str, Citation | None]]:
    """Split a text into its citations and what lies between them."""
    cited = {each.text: each for each in citations}
    either = "|".join(map(re.escape, sorted(cited, key=len, reverse=True)))
    parts = re.split(rf"(?<![\w/.-])({either})(?![\w-]|[.,/]\d)", text) if cited else [text]
    return [(part, cited.get(part)) for part in parts]


def _pieces(text: str, matched: Collection[str]) -> Iterator[tuple[str, str]]:
    """Split a text into markers, matched words and the rest, so that only the template writes markup."""
    for piece in _PIECE.split(text):
        if MARKER.fullmatch(piece):
            yield "marker", WORDS["markers"][piece.strip("[]")]
        else:
            yield "matched" if piece in matched else "text", piece
