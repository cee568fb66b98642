"""The boards as a static site: an index, a page for each board, and each run's evidence."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from sotakit.errors import SotakitError
from sotakit.files import is_occupied, write_whole, writing_to
from sotakit.leaderboards.ranking import Board
from sotakit.output.board_tables import dataset_of, direction_note, notes_on, title_of
from sotakit.output.pages import render
from sotakit.output.progress_plot import progress_plot
from sotakit.output.report import report_page
from sotakit.runs import Run

DATA = "boards.json"


def _page_name(board: Board) -> str:
    """The same from one build to the next, so that links to it last."""
    slug = re.sub(r"[^a-z0-9]+", "-", f"{board['dataset']} {board['metric']}".lower())[:60].strip("-")
    return f"board-{slug}-{hashlib.sha256(ascii(title_of(board)).encode()).hexdigest()[:8]}.html"


def write_site(boards: list[Board], runs: list[Run], out: Path) -> None:
    if is_occupied(out) and not (out / DATA).is_file():
        raise SotakitError(f"{out}: exists and is not a site of boards. Choose a new or empty folder for --out.")
    evidence = {str(run.path): f"evidence-{number}.html" for number, run in enumerate(runs, 1)}

    def link(source: dict[str, Any]) -> str:
        return f"{evidence[source['run']]}#{urlencode({'paper': source['paper'], 'result': source['id']})}"

    missing = sum(not answer.answered for run in runs for answer in run.answers.values())
    pages = {
        "index.html": render(
            "boards.html.j2", boards=boards, page_name=_page_name, dataset_of=dataset_of, missing=missing
        )
    }
    for board in boards:
        about = {"plot": progress_plot(board), "direction": direction_note(board), "dataset": dataset_of(board)}
        pages[_page_name(board)] = render("board.html.j2", board=board, link=link, notes_on=notes_on, **about)
    sources = [source for board in boards for row in board["rows"] for source in row["sources"]]
    for run in runs:
        papers = {source["paper"] for source in sources if source["run"] == str(run.path)}
        pages[evidence[str(run.path)]] = report_page(run, published=papers)
    # A run's path is the user's own business, and the site is for others.
    public = [
        board
        | {
            "rows": [
                row | {"sources": [s | {"run": evidence[s["run"]]} for s in row["sources"]]} for row in board["rows"]
            ]
        }
        for board in boards
    ]
    with writing_to(out / DATA):
        for name, content in ({DATA: json.dumps(public)} | pages).items():
            write_whole(out / name, content)
        for page in out.glob("*.html"):
            if page.name not in pages and re.fullmatch(r"board-.*-[0-9a-f]{8}\.html|evidence-\d+\.html", page.name):
                page.unlink()
