"""Reading speed beside pandoc, and the speed and memory of whole extractions.

Reading is compared by CPU time. The rest is timed by the clock, and needs an idle machine.
"""

import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import arguments, print_table

from sotakit import UnreadablePaper
from sotakit.readers import PaperInput, discover, read_paper

SAMPLE = 100
PANDOC_TIMEOUT = 20


def children_seconds() -> float:
    """The CPU time of all child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reading_rates(papers: list[PaperInput], pandoc: str) -> tuple[float, float, int]:
    """Papers a CPU second for sotakit and for pandoc, over the papers that both read."""
    ours = theirs = 0.0
    count = 0
    for paper in papers:
        line = [pandoc, "--sandbox", "--from=latex", "--to=json", str(paper.path), "+RTS", "-M2G", "-RTS"]
        started, children_before = time.process_time(), children_seconds()
        try:
            read_paper(paper)
            reading = time.process_time() - started
            subprocess.run(line, capture_output=True, timeout=PANDOC_TIMEOUT, check=True)
        except (UnreadablePaper, subprocess.SubprocessError):
            continue
        ours, theirs, count = ours + reading, theirs + children_seconds() - children_before, count + 1
    return count / ours, count / theirs, count


def timed_extract(given: Path, jobs: int) -> tuple[float, float]:
    """Seconds from start to exit, and the most megabytes that any one of its processes held."""
    with tempfile.TemporaryDirectory() as out:
        line = [sys.executable, "-m", "sotakit", "extract", str(given), "--out", out, "--jobs", str(jobs)]
        started = time.perf_counter()
        process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        peak = 0
        while process.poll() is None:
            try:
                peak = max(peak, *(each.memory_info().rss for each in (process, *process.children())))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.05)
        if process.returncode > 1:
            sys.exit(f"`sotakit extract {given}` did not run; try it by hand.")
        return time.perf_counter() - started, peak / 1e6


def start_seconds(*arguments: str) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(9))


def command_rows(folder: Path, count: int, singles: list[PaperInput]) -> list[list[str]]:
    seconds, megabytes = timed_extract(folder, 2)
    cold = [timed_extract(paper.path, 1)[0] for paper in singles]
    return [
        [f"`extract` of {count} papers, two processes", f"{count / seconds:.1f} papers/s"],
        ["the largest process in that run", f"{megabytes:.0f} MB"],
        [
            "one paper from a cold start",
            f"median {statistics.median(cold):.2f} s, slowest of {len(cold)} {max(cold):.2f} s",
        ],
        ["`--help`", f"{start_seconds('-m', 'sotakit', '--help'):.2f} s"],
        ["importing typer alone", f"{start_seconds('-c', 'import typer'):.2f} s"],
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--pandoc", default="pandoc", help="the pandoc program")
    parser.add_argument("--reading-only", action="store_true", help="only compare reading with pandoc")
    options = parser.parse_args()
    if not shutil.which(options.pandoc):
        parser.error("pandoc was not found; install it, or give its path with --pandoc")
    folder = options.data / "latex/dev-seen"
    papers = discover([folder])
    sample = random.Random(0).sample(papers, SAMPLE)
    ours, theirs, count = reading_rates(sample, options.pandoc)
    rows = [
        [
            f"LaTeX reading, by CPU time, {count} papers",
            f"{ours:.0f} papers/s; pandoc {theirs:.1f}; {ours / theirs:.1f} times",
        ]
    ]
    if not options.reading_only:
        rows += command_rows(folder, len(papers), sample[:9])
    print_table(["", "measured"], rows)


if __name__ == "__main__":
    main()
