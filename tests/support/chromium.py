"""A tab of headless Chromium, for pages that are files."""

import pytest

from support.review_page import CHROMIUM, QUIET, playwright


@pytest.fixture(scope="module")
def chromium():
    if CHROMIUM is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def tab(chromium):
    """A page that may log nothing, and ask for nothing but files."""
    with chromium.new_page(viewport={"width": 1280, "height": 800}) as opened:
        faults = []
        for event, fault in {"pageerror": str, "console": lambda message: message.text}.items():
            opened.on(event, lambda happened, fault=fault: faults.append(fault(happened)))
        opened.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url))
        yield opened
        assert not faults
