"""What the manual names exists: its links, commands, options and settings, and the pages that the code names."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from kb_assets.cli.main import app
from kb_assets.settings import RouteSettings, Settings

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
KB = get_command(app)
SOURCES = {".py", ".sql", ".toml", ".jinja", ".html", ".js", ".yml", ".yaml", ".ini"}
VARIABLES = {f"KB_{name.upper()}" for name in Settings.model_fields} | {"KB_DAGSTER_URL"}

# `kb` is also an account and a database, so it counts only where a command can start.
_COMMAND = re.compile(
    r"(?:^|/bin/|[$|;&)] |\$\(|=\S* |-u \S+ )[ \t]*kb +([a-z-].*?)(?=$| [|#>]|[;&)]|  )", re.M
)
_QUOTED = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'")
_PAGE = re.compile(r"(?<![\w/.-])docs/[\w/-]+\.\w+(?:#[\w-]+)?")


def tokens(text):
    blocks = MarkdownIt().enable("table").parse(text)
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors(text):
    """Give the anchors that GitHub makes of the headings, and those written in HTML."""
    found = set(re.findall(r'<a (?:id|name)="([^"]+)"', text))
    parsed = tokens(text)
    for place, token in enumerate(parsed):
        if token.type == "heading_open":
            title = "".join(part.content for part in parsed[place + 1].children)
            anchor = slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            repeats = 0
            while anchor in found:
                repeats += 1
                anchor = f"{slug}-{repeats}"
            found.add(anchor)
    return found


def resolves(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    if anchor and target.suffix == ".md" and target.exists():
        return anchor in anchors(target.read_text(encoding="utf-8"))
    return target.exists()


def broken_links(text, page):
    links = [token.attrs.get("href") or token.attrs.get("src") for token in tokens(text)]
    links += re.findall(r'<\w+ [^>]*?(?:href|src)="([^"]+)"', text)
    return [link for link in links if link and not re.match(r"\w+:", link) and not resolves(link, page)]


def exists(words):
    command = KB
    while words and getattr(command, "commands", None) and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if not (command := command.commands.get(words.pop(0))):
            return False
    options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", " ".join(words))) <= {*options, "--help"}


def unknown_commands(text):
    code = [token.content for token in tokens(text) if token.type in ("code_inline", "fence", "code_block")]
    lines = _QUOTED.sub("TEXT", re.sub(r" *\\\n *", " ", "\n".join(code)))
    return [line for line in _COMMAND.findall(lines) if not exists(line.split())]


def is_setting(name):
    if route := re.fullmatch(r"KB_ROUTE__.+__([A-Z_]+)", name):
        return route[1].lower() in RouteSettings.model_fields
    if name.endswith("_"):  # A family, as in KB_OIDC_*.
        return name.startswith("KB_ROUTE__") or any(each.startswith(name) for each in VARIABLES)
    return name in VARIABLES


def unknown_settings(text):
    return [name for name in re.findall(r"\bKB_(?:[A-Z0-9_]|<\w+>(?=__))+", text) if not is_setting(name)]


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CHANGELOG.md"], ids=name_of)
def test_every_link_and_anchor_resolves(page):
    assert broken_links(page.read_text(encoding="utf-8"), page) == []


# The changelog is left out, since it also names what has been removed.
@pytest.mark.parametrize("page", MANUAL, ids=name_of)
def test_every_command_option_and_setting_exists(page):
    text = page.read_text(encoding="utf-8")
    assert unknown_commands(text) + unknown_settings(text) == []


def test_every_page_that_the_code_names_exists():
    folders = ("kb_assets", "kb_assets_tests", "benchmarks", "sql", "docs")
    files = [*ROOT.iterdir(), *(file for folder in folders for file in (ROOT / folder).rglob("*"))]
    named = [
        (name_of(file), link)
        for file in files
        if file.suffix in SOURCES or file.name in ("Makefile", "NOTICE")
        for link in _PAGE.findall(file.read_text(encoding="utf-8"))
    ]
    assert named
    assert [(file, link) for file, link in named if not resolves(link, ROOT / "README.md")] == []


def test_a_wrong_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# O `leak_audit`, então?\n## Again\n## Again\n```\n# A comment\n```", encoding="utf-8")
    sound = "[a](#o-leak_audit-então) [b](page.md#again-1) [c](https://example.com/x) `[d](code.md)`"
    wrong = '[e](gone.md) [f](page.md#a-comment) ![g](gone.png) <img src="gone.svg">'
    assert broken_links(f"{sound} {wrong}", page) == ["gone.md", "page.md#a-comment", "gone.png", "gone.svg"]


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("`kb load FILE --dry-run`", False),
        ('`kb search "what --is this" --json | jq --raw-output .`', False),
        ("```\nsudo -u kb psql --list\n```", False),
        ("`KB_HOME`, `KB_OIDC_*` and `KB_ROUTE__<NAME>__MODEL`", False),
        ("`kb lode`", True),
        ("`kb db halt`", True),
        ("`kb db stop --json`", True),
        ("```sh\nKB_HOME=here .venv/bin/kb load FILE \\\n    --wet-run\n```", True),
        ("```\n$ sudo -u kb kb lode\n```", True),
        ("`KB_HOUSE`", True),
        ("`KB_ROUTE__<NAME>__MODLE`", True),
    ],
)
def test_a_wrong_command_or_setting_is_noticed(text, is_wrong):
    assert bool(unknown_commands(text) + unknown_settings(text)) == is_wrong
