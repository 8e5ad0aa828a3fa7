"""Other readings of a text: decoded, without markup, and with glued words split. Spans map back to the original."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header

from more_itertools import split_when

from kb_assets.cleaning.engine.spans import Page, Span, settle

LONG, _MARGIN = 3000, 400  # These are characters.
_PIECE = re.compile(r"[^\n.>]++")


class View:
    """A text made from another by replacing pieces of it."""

    def __init__(self, text: str, source: "View | None" = None, edits: Sequence[Sequence[int]] = ()) -> None:
        self.text, self._source = text, source
        self._edits = edits  # Each has its start and end here, then its start and end in the source.
        self._page: Page | None = None

    @property
    def page(self) -> Page:
        if self._page is None:
            self._page = Page(self.text)
        return self._page

    def rewritten(self, pattern: re.Pattern[str], by: Callable[[str], str]) -> "View":
        edits, shift = [], 0

        def edit(match: re.Match[str]) -> str:
            nonlocal shift
            if (new := by(match[0])) != match[0]:
                edits.append((match.start() + shift, match.start() + shift + len(new), *match.span()))
                shift += len(new) - len(match[0])
            return new

        text = pattern.sub(edit, self.text)
        return View(text, self, edits) if edits else self

    def unread(self, read: set[str]) -> list["View"]:
        """Give only those stretches of a long text that lie near a piece not in `read`, and add the pieces to it."""
        if len(self.text) < LONG:
            return [self]
        new = [piece for piece in _PIECE.finditer(self.text) if piece[0] not in read]
        read.update(piece[0] for piece in new)
        near = settle(
            Span(self._edge(close[0].start() - _MARGIN), self._edge(close[-1].end() + _MARGIN), "")
            for close in split_when(new, lambda one, other: other.start() - one.end() > _MARGIN)
        )
        return [View(self.text[span.start : span.end], self, [(0, 0, 0, span.start)]) for span in near]

    def _edge(self, offset: int) -> int:
        """Move on to the end of a word, since half of a long number may look like a phone."""
        return max(offset, self.text.find(" ", offset, offset + 100)) if offset > 0 else 0

    def original(self, span: Span) -> Span:
        """Map a span back. One that covers part of a replaced piece takes all of it."""
        if self._source is None:
            return span
        start, end = span.start, span.end
        if at := bisect_right(self._edits, start, key=lambda edit: edit[0]):
            _, here, first, last = self._edits[at - 1]
            start = first if start < here else last + start - here
        if at := bisect_left(self._edits, end, key=lambda edit: edit[0]):
            _, here, _, last = self._edits[at - 1]
            end = last + max(0, end - here)
        return self._source.original(span._replace(start=start, end=end))


def _from_hex(escaped: str) -> str:
    """Read bytes as UTF-8 or else Latin-1, since Brazilian systems still write `Jo%E3o`."""
    raw = bytes.fromhex(re.sub(r"[%=\n]|\\[x']", "", escaped))
    return raw.decode() if "\ufffd" not in raw.decode(errors="replace") else raw.decode("latin-1")


def _from_header(word: str) -> str:
    with suppress(HeaderParseError):
        return _from_hex(bytes(decode_header(word)[0][0]).hex())
    return word


def _unescaped(escape: str) -> str:
    if escape[:2] == "\\u" and len(escape) == 6:
        return chr(int(escape[2:], 16))
    return {r"\n": "\n", r"\r": "", r"\t": " | ", r"\"": '"', r"\'": "'", r"\/": "/"}.get(escape, escape)


def _from_mojibake(pair: str) -> str:
    # The second byte of "í" is a soft hyphen, which is gone by now.
    return pair.encode("cp1252").decode(errors="ignore") or "í"


_HEADER_WORD = r"=\?[!->@-~]{3,20}\? (?: [bB]\?[A-Za-z0-9+/]{2,200}={0,2} | [qQ]\?[!->@-~]{1,200} ) \?="
_QUOTED_PRINTABLE = r"""(?<!=) (?>(?: =\n(?=\S) | =(?:[C-F][0-9A-F](?![\dA-Z]{2})|3D|40|20|0[AD])
    | (?<=[0-9A-F]) =[89AB][0-9A-F] )+)"""
# A Windows path is matched only to be passed over, since `C:\novo` holds no line break.
_ESCAPE = r"""(?:\b[A-Za-z]:|(?<!\S)\\) \\(?!n\\) [^\s"]{0,260}[\w\\] | \\(?:u0[0-9a-fA-F]{3}|[nrt"'/])"""
_MARKUP = r"""(?=[*_~`{}%<(\[\]]) (?:
    (?<![\w*]) (?:[*_]{1,3}|~~) (?=[^\s*_]) | (?<=[^\s*_]) (?:[*_]{1,3}|~~) (?![\w*]) | `++ | \{\{ | \}\}
    | %?\{(?:color|code|noformat|quote|panel|background)[^{}\n]{0,60}+\} | (?<=[a-zA-Z\d])%(?=\s|\Z) (?<!\ \d\d%)
    | [\[<]/?(?:[bius]|strong|em|code|color|font|span|size)(?:[ =][^\[\]<>\n]{0,80}+)?[\]>] | <!\[CDATA\[ | \]\]>
    | \([aA]\) (?<=\w\w...) )"""
# Each step has the signs that call for it, so that plain text is never searched.
_DECODINGS: list[tuple[tuple[str, ...], re.Pattern[str], Callable[[str], str]]] = [
    (signs, re.compile(pattern, re.VERBOSE), by)
    for signs, pattern, by in (
        (("=?",), _HEADER_WORD, _from_header),
        (("=C3", "=3D", "=40", "=E"), _QUOTED_PRINTABLE, _from_hex),
        # A key in base64 also ends its line with an equals sign.
        (("=\n",), r"=\n (?: (?<=.{70}\n) | (?<=[a-z]{2}=\n)(?=[a-z@.]) )", lambda _: ""),
        (("%",), r"%25(?=[0-9A-Fa-f]{2})", lambda _: "%"),
        (("%", "\\x", "\\'"), r"(?>(?:(?:%|\\[x'])[0-9A-Fa-f]{2})+)", _from_hex),
        (("\\\\",), r"""(?<!\\)\\{2,}+(?=["']|u00)""", lambda _: "\\"),
        (("\\",), _ESCAPE, _unescaped),
        (("&",), r"&(?:\#\d{2,5}|\#x[0-9a-fA-F]{2,4}|[a-zA-Z]{2,8});", html.unescape),
        (("Ã",), r"Ã[¡-¿‡‰ƒ•“”š‚Š]|(?<=[a-zà-ü])Ã|(?<=[A-Z])Ã(?=[a-z])", _from_mojibake),
        (("*", "_", "~~", "`", "{", "[/", "</", "(a)", "(A)"), _MARKUP, lambda _: ""),
        (
            ("\n",),
            r"\n(?: (?<=\d[./-]\n) (?<!\d{4}\.\n) (?=\d\d) | (?<=\d\d\n) (?=[./-]\d\d) )",
            lambda _: "",
        ),
    )
]
_GLUED = re.compile(
    r"""[A-ZÀ-Þ_] (?: (?<=[a-zß-ÿ]{2}[^_]) (?<!\bMac.) | (?<=[A-Z\d]{2}[^_]) (?=[a-zß-ÿ]{3})
      | (?<=_) (?=[\w-]{0,80}+\.[a-z]{3,4}\b) )""",
    re.VERBOSE,
)


def views(text: str, *, split: bool = True) -> list[View]:
    """Give the text as written, then each further reading that differs from the one before."""
    written = decoded = View(text)
    for signs, pattern, by in _DECODINGS:
        for sign in signs:
            if sign in decoded.text:
                decoded = decoded.rewritten(pattern, by)
                break
    # A no-break space folds to a space, and still shows a recogniser that the words were glued.
    unglued = decoded.rewritten(_GLUED, lambda edge: f"\xa0{edge.strip('_')}") if split else decoded
    return list(dict.fromkeys((written, decoded, unglued)))


def find_in(readings: Iterable[View], find: Callable[[Page], Iterable[Span]]) -> Iterator[Span]:
    return (view.original(span) for view in readings for span in find(view.page))
