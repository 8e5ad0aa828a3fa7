"""The pages. They hold no data: their scripts fetch it from the API, with the reader's key or session.

To add one, put it in `PAGES` and write its template and its script, which starts with `await signedIn()`.
There is no build step, and the content policy refuses inline scripts, inline styles and other hosts. Build
elements with `el` of shell.js, which takes every string as text, and word new error codes in its `FAILURES`.
A page that quotes cases must drop them on the document's `leak` event. Test it in Chromium with
`assert_accessible`, at the default width and at `PHONE`.
"""

import json
from typing import NamedTuple

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles

from kb_assets.privacy import report_page
from kb_assets.serving.wording import WORDS
from kb_assets.web.rendering import STATIC, templates


class Page(NamedTuple):
    path: str
    name: str  # Its files are templates/NAME.html, which extends base.html, and static/NAME.js.
    title: str
    roles: str = "agent lead customer"  # This only hides it from other keys; the API protects its data.
    is_listed: bool = True


# The navigation bar lists them in this order, and a role starts at the first that it has.
PAGES = (
    Page("/", "search", "Buscar"),
    Page("/abertos", "open", "Chamados abertos"),
    Page("/novos-casos", "new_cases", "Novos casos", "agent lead"),
    Page("/alertas", "alerts", "Alertas", "agent lead", is_listed=False),  # Its own bar leads to it.
    Page("/artigos", "articles", "Artigos", "agent lead"),
    Page("/investigacoes", "investigations", "Investigações"),
    Page("/problemas", "problems", "Problemas", "lead"),
    Page("/painel", "lead", "Painel", "lead"),
    Page("/retidos", "held", "Retidos", "officer"),
    Page("/pedidos", "requests", "Pedidos", "officer"),
    Page("/registro", "log", "Registro", "officer"),
    Page("/relatorio", "report", "Relatório", "officer"),
)


def add_to(app: FastAPI, sign_in_origin: str | None) -> None:
    """`sign_in_origin` is this server's public address, when the company's sign-in is on."""
    environment = templates()
    environment.globals["sign_in_origin"] = sign_in_origin
    for page in PAGES:
        shell = environment.get_template(f"{page.name}.html").render(page=page, pages=PAGES, words=WORDS)
        serve_fixed(app, page.path, shell, "text/html")
    serve_fixed(app, "/static/words.js", f"export default {json.dumps(WORDS)};\n", "text/javascript")
    serve_fixed(app, "/static/sheet.css", report_page.STYLES, "text/css")
    app.mount("/static", StaticFiles(directory=STATIC))


def serve_fixed(app: FastAPI, path: str, content: str, media_type: str) -> None:
    @app.get(path, include_in_schema=False)
    async def fixed() -> Response:
        """Serve a page or a file without data."""
        return Response(content, media_type=media_type)
