"""Chromium on a running `kb serve`."""

import shutil
import uuid
from contextlib import contextmanager

from kb_assets.serving import keys

PHONE = {"width": 360, "height": 740}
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
def watched_page(browser, url, **device):
    """Fails on a script's error or a breach of the content policy. A refused request is the page's to handle."""
    complaints = []

    def hear(message):
        place = message.location["url"]
        refused = message.text.startswith("Failed to load resource") and (
            "/v1/" in place or "/auth/" in place
        )
        is_the_providers = place.startswith("http") and not place.startswith(url)
        if message.type in ("error", "warning") and not refused and not is_the_providers:
            complaints.append(message.text)

    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(
        base_url=url, permissions=permissions, timezone_id="America/Sao_Paulo", **device
    ) as context:
        page = context.new_page()
        page.on("console", hear)
        page.on("pageerror", lambda error: page.url.startswith(url) and complaints.append(str(error)))
        yield page
    assert not complaints, complaints


def tab_to(page, name):
    """Presses Tab until the focus is on what starts with `name`, and checks that the focus shows."""
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("name => document.activeElement.innerText.startsWith(name)", name):
            assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
            return
    raise AssertionError(f"Tab never reaches {name}")


def press(page, name):
    tab_to(page, name)
    page.keyboard.press("Enter")


def scrolls_sideways(page):
    return page.evaluate(
        "[document.documentElement, ...document.querySelectorAll('dialog, .thread, .tickets')]"
        ".some(each => each.scrollWidth > each.clientWidth)"
    )


def expect(target):
    from playwright import sync_api  # An extra, which the ordinary tests must not need.

    return sync_api.expect(target)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def enter(desk, page, path="/", **scope):
    key = keys.add(desk.database, uuid.uuid4().hex[:8], **scope)
    page.goto(f"{path}#key={key}")
    expect(button(page, "Sair")).to_be_visible()
    return key


def assert_accessible(page):
    """What is on the screen fits its width, and axe finds nothing serious in it, light or dark."""
    from axe_playwright_python.sync_playwright import Axe

    assert not scrolls_sideways(page)
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        # To preload, axe would fetch the style sheets, which the content policy has not been asked about.
        violations = Axe().run(page, options={"preload": False}).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], node["html"]) for each in serious for node in each["nodes"]]
