"""Pictures of a PDF's tables, kept in the run so that the review can show them as they were printed."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sotakit.errors import UnreadablePaper
from sotakit.files import write_whole
from sotakit.paper import Paper
from sotakit.paper.result_table import numbers_of
from sotakit.runs.store import FORMAT, paper_file

MAX_BYTES = 1_000_000  # of one paper's pictures
_MARGIN = 10  # points around the cells
_PROBES = 4


def printed_file(folder: Path, paper_id: str, sha256: str) -> Path:
    path = paper_file(folder, paper_id, sha256)
    return path.with_name(path.name.replace(".", ".printed.", 1))


def _regions(paper: Paper) -> Iterator[dict[str, Any]]:
    """One for each page of each table that has numbers."""
    for index, table in enumerate(paper.tables):
        on_page = defaultdict(list)
        for cell in table.cells if next(numbers_of(table), None) else ():
            if box := paper.box_of(cell.start, cell.end):
                on_page[box.page].append(["".join(cell.text.split())[:4], *box[1:]])
        for page, cells in on_page.items():
            _, x0, top, x1, bottom = zip(*cells, strict=True)
            around = [min(x0) - _MARGIN, min(top) - _MARGIN, max(x1) + _MARGIN, max(bottom) + _MARGIN]
            yield {"table": index, "page": page, "box": around, "probes": cells[:: len(cells) // _PROBES + 1]}


def _is_pdf(path: Path) -> bool:
    with path.open("rb") as file:
        return b"%PDF-" in file.read(1024)


def store_printed(folder: Path, paper: Paper, sha256: str, source: Path, parts: list[str]) -> None:
    """The pictures are an aid to a reviewer, so a PDF that cannot be drawn is a warning and no failure."""
    if not paper.boxes:
        return
    from sotakit.readers.pdf.process import crops_of

    files = [source / part for part in parts] if source.is_dir() else [source]
    pdf = next((file for file in files if file.is_file() and _is_pdf(file)), None)
    if pdf and (regions := list(_regions(paper))):
        try:
            record = FORMAT.stamped({"crops": crops_of(pdf, regions, MAX_BYTES)})
        except UnreadablePaper:
            paper.warnings.append("its tables could not be drawn, so the review cannot show them as printed")
            return
        write_whole(printed_file(folder, paper.id, sha256), gzip.compress(json.dumps(record).encode(), 1, mtime=0))


def stored_printed(folder: Path, paper_id: str, sha256: str) -> list[dict[str, Any]]:
    """Each has its `table`, its `page`, its `box` there, and a `png` in Base64."""
    try:
        return list(json.loads(gzip.decompress(printed_file(folder, paper_id, sha256).read_bytes()))["crops"])
    except (OSError, EOFError, ValueError, KeyError, zlib.error):
        return []
