"""Retakes the manual's screenshots on a new demo. `make pictures` runs it; it needs Chromium."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from kb_assets_tests.integration.browsing import button, chromium, expect
from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for

IMAGES = Path(__file__).parents[1] / "docs" / "images"
KB = [sys.executable, "-m", "kb_assets"]
PROBLEM = (
    "Bom dia! As férias do Valdemar Siqueira, CPF 529.982.247-25, saíram sem a média das horas extras. "
    "Se precisar entrar, a senha é Ipe#Roxo2291"
)


def kb(*arguments):
    return subprocess.check_output([*KB, *map(str, arguments)], text=True).strip()


def search(page, url):
    page.goto(f"{url}/#key={kb('keys', 'add', 'ana')}")
    page.get_by_label("Problema do cliente").fill(PROBLEM)
    page.keyboard.press("Control+Enter")
    button(page, "Copiar solução").first.wait_for()


def chat(page, link):
    page.goto(link)
    expect(page.get_by_role("log")).to_contain_text("Descreva o problema")
    page.get_by_label("Sua mensagem").fill(PROBLEM)
    page.keyboard.press("Enter")
    expect(button(page, "Não resolveu")).to_be_enabled()


def erasure_preview(page, url):
    page.goto(f"{url}/pedidos#key={kb('keys', 'add', 'dora', '--officer')}")
    page.get_by_role("radio", name="Eliminação").check()
    page.get_by_label("Nome completo").fill("Luciana Prado Meireles")
    button(page, "Ver prévia").click()
    expect(page.locator("#outcome-title")).to_contain_text("Prévia da eliminação", timeout=300_000)


def asset_graph(page, url):
    page.goto(f"{url}/asset-groups/")
    page.get_by_text("Hide navigation").click()
    page.get_by_role("button", name="Materialize all").wait_for()
    page.locator("[aria-label=panel_show_right]").last.click()  # It hides the list of groups.
    page.wait_for_timeout(5000)
    page.keyboard.press("Alt+e")  # It opens every group.
    page.get_by_text("indice", exact=True).locator("visible=true").first.wait_for()
    page.wait_for_timeout(10_000)  # The nodes ask for their state one batch after another.


def red_check(page, url):
    (Path(os.environ["KB_HOME"]) / "rules.toml").write_text('[[remove]]\npattern = "LIC-[0-9]+"\n')
    wait_for(lambda: "rules_valid" in kb("status"), pause=5)
    page.goto(f"{url}/assets/bruto/entrada?view=checks&checkDetail=rules_valid")
    page.get_by_text("Failed").first.wait_for(timeout=120_000)
    page.wait_for_timeout(3000)


def main():
    with ExitStack() as stack:
        os.environ["KB_HOME"] = stack.enter_context(TemporaryDirectory())
        kb("demo")
        stack.callback(kb, "db", "stop")
        ports = free_port(), free_port()
        pages, dagster = (f"http://127.0.0.1:{port}" for port in ports)
        server = stack.enter_context(running([*KB, "serve", "--port", str(ports[0])], stdout=subprocess.PIPE))
        stack.enter_context(running([*KB, "ui", "--port", str(ports[1])], stdout=subprocess.DEVNULL))
        chat_link = next(found[0] for line in server.stdout if (found := re.search(rb"\S+/chat#\S+", line)))
        wait_for(lambda: all(map(is_listening, ports)))
        browser = stack.enter_context(chromium())
        for name, width, height, show, address in (
            ("page", 1280, 850, search, pages),
            ("chat", 820, 720, chat, chat_link.decode()),
            ("request", 1100, 1000, erasure_preview, pages),
            ("asset-graph", 2000, 1250, asset_graph, dagster),
            ("red-check", 1400, 760, red_check, dagster),
        ):
            with browser.new_context(viewport={"width": width, "height": height}, locale="pt-BR") as context:
                show(page := context.new_page(), address)
                page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
