"""The review page in headless Chromium, on the real gateway and the real worker for corrections."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.deployment import PATIENCE_S

SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
DESKTOP = {"width": 1280, "height": 800}


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("HOUSELAYOUT_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "These tests need Chromium, on PATH or in HOUSELAYOUT_CHROMIUM"
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*SOFTWARE_WEBGL, "--disable-quic"])


@pytest.fixture
def page(browser, service):
    """Fails the test on a script error, a breach of the content policy, a dialog or a request to another host."""
    context, faults = browser.new_context(viewport=DESKTOP, base_url=service.url), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith((service.url, "blob:", "data:")) or faults.append(sent.url))
    yield page
    context.close()
    assert faults == []
