"""The report's size and the time until it can be used, and the directions of metrics. Needs chromium on PATH."""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from common import arguments, print_table
from playwright.sync_api import sync_playwright

import sotakit
from sotakit.names.directions import by_name

QUIET = [
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def seconds_until_usable(report: Path) -> list[float]:
    """From asking for the file until a key has accepted a table."""
    times = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for _ in range(5):
            page, started = browser.new_page(), time.perf_counter()
            page.goto(report.as_uri())
            page.wait_for_selector("#paper h2")
            page.keyboard.press("a")
            page.wait_for_function("() => localStorage.length > 0")
            times.append(time.perf_counter() - started)
            page.close()
    return times


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--run", type=Path, help="a run to take, or where to keep that of both dev sets")
    options = parser.parse_args()
    lines = Path(__file__).with_name("directions.tsv").read_text(encoding="utf-8").splitlines()
    labelled = dict(line.split("\t") for line in lines if not line.startswith("#"))
    wrong = [metric for metric, direction in labelled.items() if (by_name(metric) or "none") != direction]
    print(f"directions: {len(labelled) - len(wrong)} of {len(labelled)} right; wrong: {wrong}\n")
    with tempfile.TemporaryDirectory() as scratch:
        papers = [options.data / "latex" / name for name in ("dev-seen", "dev-unseen")]
        out = options.run or Path(scratch, "run")
        run = sotakit.Run(out) if out.exists() else sotakit.extract(papers, out, all_rows=True)
        report = sotakit.report(run, Path(scratch, "report.html"))
        times = seconds_until_usable(report)
        row = [len(run.answers), f"{report.stat().st_size / 1e6:.1f}", f"{statistics.median(times):.2f}"]
    print_table(["papers", "MB", "median seconds until usable"], [row])


if __name__ == "__main__":
    main()
