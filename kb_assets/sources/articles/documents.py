"""A Markdown or HTML page as an article's plain text, which keeps headings, lists, rows and code."""

import re
import warnings
from collections.abc import Iterator
from textwrap import indent

import yaml
from bs4 import BeautifulSoup, ParserRejectedMarkup, Tag
from bs4.element import NavigableString, PageElement
from markdown_it import MarkdownIt

from kb_assets.errors import KbError
from kb_assets.sources.articles.entry import Entry
from kb_assets.vocabulary import key

# With HTML off, a pasted <vICMS> stays in the text.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+)[ \t]*\n(?=[\w\"'-]+ *[:=]|#[^\n]*\n\w+:)(.*?)\n\1[ \t]*$", re.S | re.M
)
_TOML_FIELD = re.compile(r"^(\w+) *= *", re.M)
_COMMENT = re.compile(r"<!--(?>(?:(?!<!--|-->).)*)-->", re.S)
_NEVER_SHOWN = (
    "title, script, style, noscript, template, svg, iframe, nav, button, select, textarea, [hidden], "
    "[aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo], [role=search], "
    "[style*='display:none' i], [style*='display: none' i], .breadcrumb, .breadcrumbs, .headerlink"
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PARAGRAPHS = ("p", "blockquote", "section", "article", "header", "aside", "dl", "details", "figure", "hr")
_LINES = ("div", "dt", "dd", "li", "summary", "caption", "figcaption", "address", "center", "footer")
_BREAK, _SPACE = "\x01", "\x02"  # A block's edge, of which several make one break; a space that must stay.
_BLANKS = re.compile(r"[\s\x01\x02]+")
_BREAKS = re.compile(r"[ \x01]*\x01[ \x01]*| *\n[ \x01]*")
_LONGEST_MARKUP = 2_000_000


def from_markdown(source: str) -> Entry:
    title = ""
    if found := _FRONT_MATTER.match(source):
        title, source = _title_in(found[2]), source[found.end() :]
    _check_size(source)
    return from_html(_MARKDOWN.render(_COMMENT.sub("", source)), title)


def from_html(source: str, title: str = "") -> Entry:
    """The title is the one given, or the first main heading, or the page's own, or a heading that opens it."""
    page = _parsed(source)
    named = page.title.get_text() if page.title else ""
    _drop(page.select(_NEVER_SHOWN))
    articles = page.select("article")
    body = page.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else page)
    # A site's own header has no say in an article, unless the only main heading stands there.
    headings = body.select("h1") or page.select("h1")
    heading = next((each for each in headings if not each.find_parent("header")), next(iter(headings), None))
    first = body.select_one(", ".join(_HEADINGS))
    if not (heading or named) and first and body.get_text().lstrip().startswith(first.get_text().strip()):
        heading = first
    if heading and (not title or key(title) == key(heading.get_text())):
        title = heading.extract().get_text()
    _drop([each for each in body.select("header, footer, aside") if body is page or each.name == "footer"])
    return Entry(" ".join((title or named).split()), _plain(body))


def text_of_html(source: str) -> str:
    page = _parsed(source)
    _drop(page.select(_NEVER_SHOWN))
    return _plain(page)


def _title_in(front_matter: str) -> str:
    """Read one line at a time, since people leave YAML that is not valid, such as `title: Erro: 539`."""
    for line in _TOML_FIELD.sub(r"\1: ", front_matter).splitlines():
        name, _, value = line.partition(":")
        if key(name) in ("title", "titulo") and not name.startswith(" "):
            value = value.strip()
            try:
                return str(yaml.safe_load(value)) if value.startswith(("'", '"')) else value.lstrip(">|-")
            except yaml.YAMLError:
                return value
    return ""


def _check_size(source: str) -> None:
    if len(source) > _LONGEST_MARKUP:
        raise KbError(
            "file_too_large", f"A page may have {_LONGEST_MARKUP:,} characters of markup. Split it."
        )


def _parsed(source: str) -> BeautifulSoup:
    _check_size(source)
    try:
        with warnings.catch_warnings(action="ignore"):  # They quote the text.
            return BeautifulSoup(source, "html.parser")
    except ParserRejectedMarkup:
        raise KbError("unreadable_file", "The HTML cannot be read. Save the page again.") from None


def _drop(elements: list[Tag]) -> None:
    for element in elements:
        element.extract()


def _plain(element: Tag) -> str:
    try:
        return _settled(_inside(element)).replace(_SPACE, " ")
    except RecursionError:
        raise KbError("unreadable_file", "The HTML is nested too deeply. Save the page again.") from None


def _settled(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", _BREAKS.sub("\n", re.sub(r"\x01[ \x01]*\n", "\n", text))).strip(" \n")


def _inside(element: Tag) -> str:
    return "".join(map(_written, element.children))


def _one_line(text: str) -> str:
    return _BLANKS.sub(" ", text).strip()


def _written(node: PageElement) -> str:
    if not isinstance(node, Tag):
        return _BLANKS.sub(" ", node) if type(node) is NavigableString else ""
    match node.name:
        case "br":
            return "\n"
        case "pre":
            code = node.get_text().strip("\n").replace(" ", _SPACE)
            return f"\n\n```\n{code}\n```\n\n"
        case "ul" | "ol":
            return "\n\n" + "\n".join(_items(node)) + "\n\n"
        case "table" if not node.select_one("table, ul, ol, pre, h1, h2"):  # Else it only lays the page out.
            # The last is taken out first, since the parser puts a cell inside one that was left unclosed.
            rows = [_taken(row, "td, th") for row in _taken(node, "tr")]
            lines = (" | ".join(_one_line(_inside(cell)) for cell in cells) for cells in rows)
            caption = _written(node.caption) if node.caption else ""
            return f"\n\n{caption}" + "\n".join(lines) + "\n\n"
        case "img":
            return f"(imagem: {alt})" if (alt := _one_line(str(node.get("alt") or ""))) else ""
    text = _inside(node)
    if node.name in _HEADINGS:
        return f"\n\n## {_one_line(text)}\n\n" if _one_line(text) else ""
    if node.name == "a":
        address = str(node.get("href") or "").strip()
        is_worth_keeping = address.startswith(("http://", "https://")) and _one_line(text) not in address
        return f"{text} ({address})" if is_worth_keeping else text
    if node.name in _PARAGRAPHS:
        return f"\n\n{text}\n\n"
    return f"{_BREAK}{text}{_BREAK}" if node.name in (*_LINES, "td", "th") else text


def _taken(parent: Tag, selector: str) -> list[Tag]:
    return [each.extract() for each in reversed(parent.select(selector))][::-1]


def _items(listing: Tag) -> Iterator[str]:
    start = str(listing.get("start") or "")
    number = int(start) if start.isdecimal() and len(start) < 6 else 1
    for child in _unnested(listing):
        if not (text := re.sub(r"\n+", "\n", _settled(_written(child)))):
            continue
        if isinstance(child, Tag) and child.name == "li":
            bullet, number = f"{number}. " if listing.name == "ol" else "- ", number + 1
            yield bullet + indent(text, _SPACE * 3).removeprefix(_SPACE * 3)
        else:
            yield indent(text, _SPACE * 3)


def _unnested(parent: Tag) -> Iterator[PageElement]:
    """Yield a list's children. The parser puts an item inside the one before if that was left unclosed."""
    waiting = list(parent.children)[::-1]
    while waiting:
        child = waiting.pop()
        if isinstance(child, Tag) and child.name == "li":
            inner = [item for item in child.select("li") if item.find_parent(("li", "ul", "ol")) is child]
            waiting += [item.extract() for item in inner][::-1]
        yield child
