"""The CPU time and memory of `extract` beside another checkout's in the same run, and one paper's cold start."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import arguments, print_table

from sotakit.readers import discover

SAMPLE, COLD = 100, 7
HERE = Path(__file__).parents[1]


def extract(checkout, papers):
    """CPU seconds, wall seconds and peak megabytes of one process."""
    with tempfile.TemporaryDirectory() as out:
        line = [sys.executable, "-m", "sotakit", "extract", *map(str, papers), "--out", out, "--jobs", "1"]
        environment, started = os.environ | {"PYTHONPATH": str(checkout / "src")}, time.perf_counter()
        process = subprocess.Popen(line, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if not Path(out, "results.jsonl").exists():
            sys.exit(f"`sotakit extract` did not run in {checkout}; try it by hand.")
    return used.ru_utime + used.ru_stime, time.perf_counter() - started, used.ru_maxrss / 1000


def main():
    parser = arguments(__doc__)
    parser.add_argument("peer", type=Path, metavar="CHECKOUT", help="a checkout of the commit to compare with")
    given = parser.parse_args()
    recent = given.data / "recent/dev/latex"
    older = [paper.path.parent for paper in random.Random(0).sample(discover([given.data / "latex/dev-seen"]), SAMPLE)]
    rows = []
    for name, papers in (("recent/dev/latex", [recent]), ("latex/dev-seen", older)):
        count = len(discover(papers))
        (ours, _, megabytes), (theirs, _, _) = extract(HERE, papers), extract(given.peer, papers)
        each = (f"{seconds / count:.2f}" for seconds in (ours, theirs))
        rows.append([f"{name}, {count} papers", *each, f"{ours / theirs:.1f}", f"{megabytes:.0f}"])
    print_table(["", "CPU seconds a paper", "the peer's", "ratio", "peak MB"], rows)
    sample = random.Random(0).sample(sorted(recent.iterdir()), COLD)
    cold = [[extract(checkout, [paper])[1] for checkout in (HERE, given.peer)] for paper in sample]
    for name, seconds in zip(("here", "the peer"), zip(*cold, strict=True), strict=True):
        print(
            f"one paper from a cold start, {name}: median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s"
        )


if __name__ == "__main__":
    main()
