import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

SIZES = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1280, "height": 800}}
PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def browser():
    if not os.environ.get("REPCAM_SYSTEM_TESTS"):
        pytest.skip("needs a browser, which `sudo .ci/browser PYTHON` installs")
    expect.set_options(PATIENCE_MS)
    with sync_playwright() as playwright:
        name = os.environ.get("REPCAM_BROWSER", "chromium")
        path = shutil.which(name) or name
        if name == "chromium":
            yield playwright.chromium.launch(executable_path=path)
        else:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)


@pytest.fixture
def visit(browser):
    """Logs in to a device's page. A script error, a blocked resource or another host fails the test."""
    contexts, faults = [], []

    def visit(device, size, scheme="light", password=None):
        is_phone = size == "phone" and browser.browser_type.name == "chromium"  # Firefox cannot play one
        context = browser.new_context(
            viewport=SIZES[size],
            color_scheme=scheme,
            has_touch=is_phone,
            is_mobile=is_phone,
            ignore_https_errors=True,
        )
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: device.url not in request.url and faults.append(request.url))
        device.client()
        page.goto(device.url)
        page.get_by_label("Password").fill(password or device.password)
        page.keyboard.press("Enter")
        page.get_by_role("navigation").wait_for()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
