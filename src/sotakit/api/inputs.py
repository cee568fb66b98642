"""The papers that a function is given: paths, arXiv ids and `Paper` objects."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sotakit.api.components import CheckedReader, Reader
from sotakit.errors import SotakitError
from sotakit.files import AnyPath
from sotakit.paper import Paper

if TYPE_CHECKING:
    from sotakit.readers import PaperInput

Inputs = AnyPath | Paper | Iterable[AnyPath | Paper]


def items_of(inputs: Inputs) -> list[Path | Paper]:
    items = [inputs] if isinstance(inputs, str | os.PathLike | Paper) else inputs
    return [item if isinstance(item, Paper) else Path(item) for item in items]


def papers_in(
    items: list[Path | Paper], grobid: str | None, arxiv_url: str | None, reader: Reader | None
) -> list[PaperInput]:
    from sotakit.readers import custom, discover

    paths = [item for item in items if isinstance(item, Path)]
    papers = [custom.in_memory(item) for item in items if isinstance(item, Paper)]
    if reader is not None and grobid is not None:
        raise SotakitError("reader= and grobid= each say how papers are read. Give one of them.")
    if reader is not None and paths:
        papers += custom.files_for(CheckedReader(reader), paths)
    elif paths or not papers:
        papers += discover(paths, grobid, arxiv_url)
    first: dict[str, PaperInput] = {}
    for paper in papers:
        if (earlier := first.setdefault(paper.id, paper)) is not paper:
            raise SotakitError(f"{earlier.label} and {paper.label} both have the id {paper.id!r}. Change one of them.")
    return papers
