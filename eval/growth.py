"""How `extract` grows: its time with a paper ten times as long, and its memory with ten times as many papers."""

import random
import re
import tempfile
import time
from pathlib import Path

from common import arguments, print_table
from speed import timed_extract

import sotakit
from sotakit.files import decode
from sotakit.readers import discover

BODY = re.compile(r"(\\section\{.*)(?=\\end\{document\})", re.DOTALL)


def seconds(texts: list[str], times: int, folder: Path) -> float:
    """Each paper with its sections and tables repeated."""
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.tex").write_text(BODY.sub(lambda body: body[0] * times, text), encoding="utf-8")
    started = time.process_time()
    sotakit.extract(folder, folder / "run", jobs=1)
    return time.process_time() - started


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--papers", type=int, default=800, help="the smaller of the two runs")
    options = parser.parse_args()
    papers = [paper for paper in discover([options.data / "latex/train"]) if paper.path.is_file()]
    random.Random(0).shuffle(papers)
    texts = [text for paper in papers[:20] if BODY.search(text := decode(paper.path.read_bytes()))][:10]
    with tempfile.TemporaryDirectory() as scratch:
        _, usual, tenfold = (
            seconds(texts, times, Path(scratch, name)) for name, times in zip("abc", (1, 1, 10), strict=True)
        )
        print(f"{len(texts)} papers made ten times as long take {tenfold / usual:.1f} times the time\n", flush=True)
        rows = []
        for count in (options.papers, 10 * options.papers):
            (folder := Path(scratch, str(count))).mkdir()
            for paper in papers[:count]:
                (folder / f"{paper.id}.tex").write_bytes(paper.path.read_bytes())
            spent, megabytes = timed_extract(folder, 2)
            rows.append([len(papers[:count]), f"{len(papers[:count]) / spent:.1f}", f"{megabytes:.0f}"])
    print_table(["papers", "papers/s", "MB in the largest process"], rows)


if __name__ == "__main__":
    main()
