"""A reviewer at the review page, as a single file or from the server. Needs playwright, and chromium on PATH."""

import re
import shutil

import pytest

import sotakit

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)
CHROMIUM = shutil.which("chromium")
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Reviewer:
    def __init__(self, context, is_served):
        self.context, self.is_served, self.server, self.faults = context, is_served, None, []
        self.page = self.new_tab()

    def new_tab(self):
        page, own = self.context.new_page(), ("file:", "blob:", "data:", "http://127.0.0.1:")
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(own) or self.faults.append(request.url))
        return page

    def open(self, run, paper=None, **options):
        self.run = run
        if self.is_served:
            self.server = self.server or sotakit.serve(run)
            self.url = self.server.url
        else:
            self.url = sotakit.report(run, run.path.with_name("report.html"), **options).as_uri()
        self.url += f"#paper={paper}&table=0" if paper else ""
        self.page.goto("about:blank")
        self.page.goto(self.url)
        self.settle()
        return self.page

    def settle(self):
        self.page.wait_for_selector("#paper h2")
        self.page.evaluate("turn")

    def cell(self, text):
        whole = re.compile(f"^{re.escape(text)}$")
        return self.page.locator(".grid :is(th, td):not(.label)", has_text=whole).first

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.page.evaluate("turn")

    def correct(self, header, **names):
        self.cell(header).click()
        for facet, name in names.items():
            self.page.fill(f"[name={facet}]", name)
            self.press("Enter")

    def downloaded(self):
        with self.page.expect_download() as waiting:
            self.page.click("#download")
        waiting.value.save_as(file := self.run.path.with_name("decisions.json"))
        return file

    def stored(self):
        """The run, once it has every decision."""
        self.settle()
        if self.is_served:
            self.page.wait_for_function("() => !store.unsaved.length")
        else:
            sotakit.review(self.run, self.downloaded())
        return self.run

    def close(self):
        self.context.close()
        if self.server:
            self.server.close()


def is_in_view(locator):
    """Whether it is on the screen with nothing over it."""
    return locator.evaluate("""(element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
    }""")
