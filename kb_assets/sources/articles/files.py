"""The one way into this package: a file's bytes as articles. Nothing is written to disk."""

from pathlib import PurePath

from bs4 import UnicodeDammit

from kb_assets.errors import KbError
from kb_assets.sources.articles import documents, sheets
from kb_assets.sources.articles.entry import Entry

MAX_BYTES = 10_000_000
_MARKDOWN, _HTML, _CSV, _WORKBOOK = (
    (".md", ".markdown", ".txt"),
    (".html", ".htm"),
    (".csv", ".tsv"),
    (".xlsx",),
)
SUFFIXES = (*_MARKDOWN, *_HTML, *_CSV, *_WORKBOOK)


def read_articles(name: str, content: bytes) -> list[Entry]:
    """A refusal never repeats the name or the content, since either may hold personal data."""
    path = PurePath(name)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise KbError("unknown_format", f"Articles come from {', '.join(SUFFIXES)}. Save the file as one.")
    if len(content) > MAX_BYTES:
        raise KbError("file_too_large", f"The file is over {MAX_BYTES // 10**6} MB. Split it.")
    if suffix in _WORKBOOK:
        entries = sheets.from_workbook(content)
    elif not (text := _decoded(content)).strip():
        entries = []
    elif suffix in _CSV:
        entries = sheets.from_csv(text)
    else:
        entry = documents.from_html(text) if suffix in _HTML else documents.from_markdown(text)
        entries = [entry._replace(title=entry.title or path.stem.replace("_", " ").replace("-", " "))]
    if not entries:
        raise KbError("empty_file", "The file holds no article.")
    return entries


def _decoded(content: bytes) -> str:
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise KbError("unreadable_file", "The file is not text. Save it again as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
