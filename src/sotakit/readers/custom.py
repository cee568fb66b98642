"""Papers that the built-in readers do not open: those already in memory, and those of a user's own reader."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.files import is_litter
from sotakit.paper import Paper
from sotakit.readers.builder import without_bibliography
from sotakit.readers.inputs import CustomReader, PaperInput
from sotakit.readers.naming import id_of_folder


def in_memory(paper: Paper) -> PaperInput:
    if not isinstance(paper.id, str) or not paper.id:
        raise SotakitError(f"the paper {paper.title!r:.80} has no id. Set its `id` to a string.")
    return PaperInput(paper.id, Path(os.devnull), paper=paper)


def content_digest(paper: Paper) -> str:
    return hashlib.sha256(json.dumps(paper.to_dict()).encode()).hexdigest()


def checked_copy(paper: Paper, paper_id: str) -> Paper:
    """A copy, since extraction adds spans and warnings to a paper."""
    for index, table in enumerate(paper.tables):
        for cell in table.cells:
            if paper.text[cell.start : cell.end] != cell.text:
                raise UnreadablePaper(
                    f"the cell {cell.text!r:.60} of tables[{index}] is not at its `start` and `end` in the text. "
                    "Change a paper's text only together with its offsets."
                )
    if not paper.text.strip():
        raise UnreadablePaper("it has no text. Give a paper that `sotakit.read` returned, or set its `text`.")
    return without_bibliography(replace(Paper.from_dict(json.loads(json.dumps(paper.to_dict()))), id=paper_id))


def _files_at(path: Path, endings: tuple[str, ...]) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise SotakitError(f"{path}: no such file or folder. Check the path.")
    files = [file for file in sorted(path.rglob("*")) if file.name.lower().endswith(endings) and file.is_file()]
    if files := [file for file in files if not any(map(is_litter, file.relative_to(path).parts))]:
        return files
    raise SotakitError(f"{path}: holds no file that ends in {' or '.join(endings)}. Check the reader's `endings`.")


def _id_of(file: Path, endings: tuple[str, ...]) -> str:
    """Beside its gold, a paper has the name of its folder."""
    if any(file.parent.glob("annotations.*")):
        return id_of_folder(file.parent)
    ending = max((ending for ending in endings if file.name.lower().endswith(ending)), key=len, default=file.suffix)
    return file.name[: len(file.name) - len(ending)] or file.name


def files_for(reader: CustomReader, paths: Iterable[Path]) -> list[PaperInput]:
    """A file that is named itself goes to the reader whatever its ending."""
    files = {file.resolve(): file for path in paths for file in _files_at(path, reader.endings)}
    return [PaperInput(_id_of(file, reader.endings), file, reader=reader) for file in files.values()]
