"""Where the templates and static files are, and how a template is read."""

from pathlib import Path

import jinja2

STATIC = Path(__file__).with_name("static")


def templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("kb_assets.web")
    return jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
