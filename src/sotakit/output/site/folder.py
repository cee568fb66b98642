"""The boards as a static site, with each run's evidence. It works from a folder, without a server."""

import json
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.files import is_occupied, write_whole, writing_to
from sotakit.leaderboards.collection import Leaderboards
from sotakit.leaderboards.ranking import Board
from sotakit.output.report import report_page
from sotakit.output.site.addresses import GENERATED
from sotakit.output.site.forwarding import forwarding_pages
from sotakit.output.site.pages import Site, report_link

DATA = "boards.json"


def _published(board: Board, evidence: dict[str, str]) -> Board:
    """A run's path is the user's own business, and the site is for others."""
    rows = [row | {"sources": [s | {"run": evidence[s["run"]]} for s in row["sources"]]} for row in board["rows"]]
    return board | {"rows": rows}


def write_site(leaderboards: Leaderboards, boards: list[Board], out: Path) -> None:
    """`boards` are those of `leaderboards`. Of the files in `out`, only an earlier build's are replaced."""
    if is_occupied(out) and not (out / DATA).is_file():
        raise SotakitError(f"{out}: exists and is not a site of boards. Choose a new or empty folder for --out.")
    evidence = {str(run.path): f"evidence-{number}.html" for number, run in enumerate(leaderboards.runs, 1)}
    site, written = Site(leaderboards, report_link(evidence.__getitem__)), set(evidence.values())
    quoted = {(s["run"], s["paper"]) for board in boards for row in board["rows"] for s in row["sources"]}
    with writing_to(out / DATA):
        for name, text in forwarding_pages(leaderboards, out / DATA):
            write_whole(out / name, text)
        write_whole(out / DATA, f"[{', '.join(json.dumps(_published(board, evidence)) for board in boards)}]")
        for path in site.paths():
            if page := site.page(path):
                write_whole(out / path, page.text)
                written.add(path)
        for run in leaderboards.runs:
            papers = {paper for path, paper in quoted if path == str(run.path)}
            write_whole(out / evidence[str(run.path)], report_page(run, published=papers))
        for file in out.glob("*.html"):
            if file.name not in written and GENERATED.fullmatch(file.name):
                file.unlink()
