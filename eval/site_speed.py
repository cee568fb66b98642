"""How long `boards --out` takes for 1,000 papers, which are copies of the real answers of a smaller run.

Each copy has its own id, and its own names for its own systems. Every third round of copies also renames the
benchmarks and the baselines, so that the number of pages grows with the papers, as it does in a real corpus.
"""

import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from common import arguments, print_table

import sotakit
from sotakit.runs.store import store_paper
from sotakit.runs.writer import writing


def renamed(result, turn):
    if turn % 3 == 2:
        return replace(result, model=f"{result.model} R{turn}", dataset=f"{result.dataset} R{turn}")
    return replace(result, model=f"{result.model} R{turn}") if result.own else result


def enlarged(run, size, out):
    answers = [answer for answer in run.answers.values() if answer.answered]
    ids = [f"{20 + number % 6}{1 + number % 12:02}.{number:05}" for number in range(size)]
    with writing(out, {name: run.info[name] for name in ("settings", "models")}, overwrite=True) as writer:
        writer.begin(ids, [])
        for number, (name, answer) in enumerate(zip(ids, islice(cycle(answers), size), strict=True)):
            store_paper(out, replace(run.paper(answer.paper), id=name), answer.source["sha256"])
            results = [renamed(result, number // len(answers)) for result in answer.results]
            writer.append(replace(answer, paper=name, results=results))
    return sotakit.Run(out)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--run", type=Path, help="the run to copy from; by default latex/validation is extracted")
    parser.add_argument("--papers", type=int, default=1000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to keep the large run and its site")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, papers = options.keep or Path(scratch), options.data / "latex" / "validation"
        small = sotakit.Run(options.run) if options.run else sotakit.extract(papers, folder / "small", all_rows=True)
        run, site = enlarged(small, options.papers, folder / "run"), folder / "site"
        shown = sum(result.likely for answer in run.answers.values() for result in answer.results)
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run([sys.executable, "-m", "sotakit", "boards", run.path, "--out", site], check=True)
        wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        sizes = [file.stat().st_size for file in site.iterdir()]
    row = [options.papers, f"{shown:,}", f"{len(sizes):,}", f"{sum(sizes) / 1e6:.0f}", f"{wall:.1f}", f"{seconds:.1f}"]
    print_table(["papers", "results", "files", "MB", "wall seconds", "CPU seconds"], [row])


if __name__ == "__main__":
    main()
