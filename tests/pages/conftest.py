"""Headless Chromium and Firefox on local files. `make pages` fails without them; a bare `pytest` skips."""

import importlib.util
import os
import shutil
from functools import cache

import pytest

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}


def lacking(what):
    (pytest.fail if os.environ.get("OFFDIAG_NEEDS_BROWSER") else pytest.skip)(f"These tests need {what}.")


@pytest.fixture(scope="session")
def launch():
    if not importlib.util.find_spec("playwright"):
        lacking("Playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:

        @cache
        def launch(name, is_dark):
            path = next(filter(None, map(shutil.which, PROGRAMS[name])), None) or lacking(f"{name} on PATH")
            if name == "chromium":
                return playwright.chromium.launch(executable_path=path, args=QUIET)
            scheme = {"layout.css.prefers-color-scheme.content-override": 0 if is_dark else 1}
            return playwright.firefox.launch(channel="moz-firefox", executable_path=path, firefox_user_prefs=scheme)

        yield launch


@pytest.fixture(params=PROGRAMS)
def browser(request):
    """Its name. Only Chromium can be told to print or to run no script, so those tests set it."""
    return request.param


@pytest.fixture
def visit(launch, browser, tmp_path):
    """Opens a report. Any console message, error, dialog or further request fails the test."""
    faults, contexts = [], []

    def visit(report, address="", **options):
        report.save(path := tmp_path / f"{len(contexts)}.html")
        is_dark = browser == "firefox" and options.get("color_scheme") == "dark"
        contexts.append(launch(browser, is_dark).new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        for event in ("console", "pageerror"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith((path.as_uri(), "data:")) or faults.append(sent.url))
        page.goto(path.as_uri() + address)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
