"""Chromium on a running `kb serve`."""

import shutil
from contextlib import contextmanager

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[LOOPBACK_ONLY])
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, url):
    """Fails on a script's error or a breach of the content policy. A refused request is the page's to handle."""
    complaints = []

    def hear(message):
        refused = message.text.startswith("Failed to load resource") and "/v1/" in message.location["url"]
        if message.type in ("error", "warning") and not refused:
            complaints.append(message.text)

    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(
        base_url=url, permissions=permissions, timezone_id="America/Sao_Paulo"
    ) as context:
        page = context.new_page()
        page.on("console", hear)
        page.on("pageerror", lambda error: complaints.append(str(error)))
        yield page
    assert not complaints


def tab_to(page, name):
    """Presses Tab until the focus is on what starts with `name`, and checks that the focus shows."""
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("name => document.activeElement.innerText.startsWith(name)", name):
            assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
            return
    raise AssertionError(f"Tab never reaches {name}")


def scrolls_sideways(page):
    return page.evaluate(
        "[document.documentElement, ...document.querySelectorAll('dialog, .thread, .tickets')]"
        ".some(each => each.scrollWidth > each.clientWidth)"
    )
