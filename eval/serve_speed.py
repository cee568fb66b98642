"""How soon `serve` is usable with 1,000 papers, and how long it takes to save a decision. Needs chromium on PATH.

The papers are copies of the real answers of a smaller run. It is measured without a review, and with one in which every
main table is accepted. Times are taken in the browser, and CPU times are the server's.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import arguments, print_table
from playwright.sync_api import Browser, Page, sync_playwright
from publishing import QUIET
from site_speed import enlarged

import sotakit
from sotakit.runs.decisions import Decision, Extracted, ReviewedTable, stored_labels
from sotakit.runs.index import RunIndex
from sotakit.runs.reviews import Review, ReviewFile

DECISIONS = 40
_TIMED_ACCEPTANCE = """async () => {
    await openPaper(state.listed[state.listed.indexOf(state.paper) + 1]);
    if (!state.view) return null;
    const started = performance.now();
    store.make([onTable(state.view, { action: "accept-table", kind: state.view.kind })]);
    while (store.isSaving) await new Promise((resolve) => setTimeout(resolve));
    if (store.unsaved.length) throw new Error("it was not saved");
    return performance.now() - started;
}"""


def every_table_accepted(folder: Path) -> Review:
    index, review = RunIndex(folder), Review()
    for paper, outline in index.outlines().items():
        extracted = index.extracted(paper)
        for table in (table for table in extracted.answer.tables if table.kind == "main"):
            name, key = f"{paper}-{table.table}", table.key
            seen = Extracted(kind=table.kind, labels=stored_labels(table.labels))
            review.decisions[name] = Decision(
                id=name, paper=paper, action="accept-table", sha256=outline.sha256, table=key, extracted=seen
            )
            printed = ReviewedTable.of(extracted.paper.table_name(table.table), extracted.paper.tables[table.table])
            review.tables[f"{key}-{paper}" if key in review.tables else key] = printed  # as large as without copies
    return review


def saving_times(page: Page, count: int) -> list[float]:
    times: list[float] = []
    while len(times) < count:
        times += filter(None, [page.evaluate(_TIMED_ACCEPTANCE)])
    return times


def measured(browser: Browser, folder: Path, *, with_boards: bool) -> list[str]:
    def cpu() -> float:
        return sum(psutil.Process(server.pid).cpu_times()[:2])

    page, started = browser.new_page(), time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "sotakit", "serve", folder], stdout=subprocess.PIPE) as server:
        try:
            page.goto(server.stdout.readline().decode())
            page.wait_for_selector(".grid")
            usable = f"{time.perf_counter() - started:.1f} ({cpu():.1f})"
            page.evaluate("part('misfits')")
            before, times = cpu(), saving_times(page, DECISIONS)
            saved = f"{statistics.median(times):.0f} ({1000 * (cpu() - before) / len(times):.0f})"
            boards = ["", ""]
            for turn in range(2 if with_boards else 0):
                saving_times(page, turn)
                started, before = time.perf_counter(), cpu()
                assert page.request.get(page.url.partition("evidence-")[0] + "index.html", timeout=0).ok
                boards[turn] = f"{time.perf_counter() - started:.1f} ({cpu() - before:.1f})"
        finally:
            page.close()
            server.terminate()
    return [usable, saved, f"{max(times):.0f}", *boards]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--run", type=Path, help="the run to copy from; by default recent/dev/html is extracted")
    parser.add_argument("--papers", type=int, default=1000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to keep the large run, or to find it")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        folder, papers = options.keep or Path(scratch, "run"), options.data / "recent/dev/html"
        if not folder.exists():
            small = options.run or sotakit.extract(papers, Path(scratch, "small"), all_rows=True)
            enlarged(sotakit.Run(small), options.papers, folder)
        for review in (every_table_accepted(folder), Review()):
            ReviewFile(folder).write(review)
            rows.append([len(review.decisions), *measured(browser, folder, with_boards=not review.decisions)])
    headers = ["decisions", "usable, s (CPU)", "median save, ms (CPU with opening the paper)", "slowest save, ms"]
    print_table([*headers, "first boards, s (CPU)", "boards after one more decision"], rows)


if __name__ == "__main__":
    main()
