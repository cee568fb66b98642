"""Turns the inputs that a user gives into a list of papers with ids."""

import logging
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.files import AnyPath, decode
from sotakit.readers import limits
from sotakit.readers.arxiv import ids
from sotakit.readers.converted import Standing
from sotakit.readers.detect import HEAD_BYTES
from sotakit.readers.folders import Found, Search, takes_name_of
from sotakit.readers.inputs import ARXIV_URL, ArxivPaper, PaperInput
from sotakit.readers.main_file import looks_like_a_paper
from sotakit.readers.naming import has_paper_ending, id_of_file, id_of_folder
from sotakit.readers.registry import format_names
from sotakit.urls import checked_url

log = logging.getLogger("sotakit")

_METADATA_BATCH = 50
_UNREAD_NAMED = 20


def _listed_ids(path: Path) -> list[str]:
    """The arXiv ids of a file that is a list of them."""
    try:
        if path.stat().st_size > limits.ID_LIST_BYTES:
            return []
        data = path.read_bytes()
    except OSError:
        return []  # it fails when it is read as a paper
    if looks_like_a_paper(data[:HEAD_BYTES]):
        return []
    text = decode(data)
    is_list = ids.is_only_ids(text) if has_paper_ending(path.name) else ids.is_id_list(text)
    return ids.listed_ids(text, path) if is_list else []


def _absent(path: Path) -> SotakitError:
    if arxiv_id := ids.bare_id(path.as_posix()):
        return SotakitError(f"{path}: no such file or folder. To fetch it from arXiv, give arxiv:{arxiv_id}.")
    if re.match("https?:/", path.as_posix()):
        address = path.as_posix().replace(":/", "://", 1)
        return SotakitError(f"{address}: only arXiv's addresses are fetched. Download the paper, and give the file.")
    return SotakitError(f"{path}: no such file or folder. Check the path.")


def _papers_at(path: Path, search: Search) -> list[Found] | list[str]:
    """Papers on disk, or arXiv ids. Only a list that is named itself is followed, never one inside a folder."""
    if os.path.isdir(path):
        return search.papers_in(path)
    if not os.path.isfile(path):
        if arxiv_id := ids.named_id(path.as_posix()):
            return [arxiv_id]
        raise _absent(path)
    if path.name.lower().startswith(("annotations.", "manifest.")):
        return []
    return _listed_ids(path) or [Found(id_of_file(path), path)]


def _unread_note(unread: list[Path]) -> str:
    names = sorted(set(map(str, unread)))
    more = f" and {len(names) - _UNREAD_NAMED:,} more" if len(names) > _UNREAD_NAMED else ""
    return f"{len(names)} file(s) were not read: {', '.join(names[:_UNREAD_NAMED])}{more}."


def _inputs_of(found: list[Found | str], grobid: str | None, arxiv_url: str | None) -> list[PaperInput]:
    if grobid is not None:
        grobid = checked_url(grobid.strip(), "--grobid", "http://localhost:8070")
        grobid = grobid.removesuffix("/processFulltextDocument").removesuffix("/api")
    url = ARXIV_URL if arxiv_url is None else checked_url(arxiv_url.strip(), "--arxiv-url", ARXIV_URL)
    fetched = list(dict.fromkeys(item for item in found if isinstance(item, str)))
    batches = (tuple(fetched[first : first + _METADATA_BATCH]) for first in range(0, len(fetched), _METADATA_BATCH))
    on_arxiv = {arxiv_id: ArxivPaper(arxiv_id, url, batch) for batch in batches for arxiv_id in batch}
    papers: dict[str, PaperInput] = {}
    for item in found:
        if isinstance(item, str):
            paper = PaperInput(ArxivPaper.name_of(item), on_arxiv[item].folder, grobid=grobid, arxiv=on_arxiv[item])
        else:
            paper = PaperInput(os.fsencode(item.id).decode(errors="replace"), item.path, grobid=grobid)
        earlier = papers.setdefault(paper.id, paper)
        if earlier is not paper and earlier.path.resolve() != paper.path.resolve():
            raise SotakitError(
                f"{earlier.label} and {paper.label} both have the id {paper.id!r}. "
                "Rename one, or extract them into separate runs."
            )
    return list(papers.values())


def _share_an_id(found: list[Found | str]) -> bool:
    first: dict[str, Path] = {}
    return any(
        first.setdefault(paper.id, paper.path) != paper.path and first[paper.id].resolve() != paper.path.resolve()
        for paper in found
        if isinstance(paper, Found)
    )


def _folder_ids(by_input: dict[Path, list[Found] | list[str]]) -> dict[Path, str]:
    """By its resolved path, the id that the only paper of a given folder has as a subfolder's."""
    return {
        paper.path.resolve(): id_of_folder(path)
        for path, papers in by_input.items()
        if len(papers) == 1 and isinstance(paper := papers[0], Found) and path.is_dir() and takes_name_of(path, paper)
    }


def _find(paths: list[Path], search: Search) -> list[Found | str]:
    by_input = {path: _papers_at(path, search) for path in paths}
    found: list[Found | str] = [item for items in by_input.values() for item in items]
    # `papers/*` may give many a main.tex. Ids that already differ stay, since runs and reviews are stored under them.
    if _share_an_id(found):
        renamed = _folder_ids(by_input)
        found = [
            replace(item, id=renamed.get(item.path.resolve(), item.id)) if isinstance(item, Found) else item
            for item in found
        ]
    if not found:
        raise SotakitError(
            f"{', '.join(map(str, paths)) or 'the input'}: no papers found. "
            + (f"{_unread_note(search.unread)} " if search.unread else "")
            + f"Give {format_names()} files, source archives, folders that hold them, or a list of arXiv ids."
        )
    return found


def _warn_of_unread(search: Search, papers: list[PaperInput]) -> None:
    given = {paper.path for paper in papers}
    if unread := [path for path in search.unread if path not in given]:
        log.warning("%s Give a paper in %s by its own name to have it read.", _unread_note(unread), format_names())


def discover(inputs: Iterable[AnyPath], grobid: str | None = None, arxiv_url: str | None = None) -> list[PaperInput]:
    """Nothing is fetched here: a paper on arXiv is fetched when it is read."""
    search = Search()
    papers = _inputs_of(_find([Path(given) for given in inputs], search), grobid, arxiv_url)
    _warn_of_unread(search, papers)
    return papers


def discover_one(given: AnyPath, grobid: str | None = None, arxiv_url: str | None = None) -> PaperInput:
    """Where one paper is asked for, a folder's only source or PDF is meant, whatever pages lie beside it."""
    search = Search()
    found = _find([Path(given)], search)
    converted = [item for item in found if isinstance(item, Found) and item.standing != Standing.ORIGINAL]
    if len(found) - len(converted) == 1:
        found = [item for item in found if item not in converted]
        search.unread += [item.path for item in converted]
    papers = _inputs_of(found, grobid, arxiv_url)
    if len(papers) > 1:
        raise SotakitError(f"{given}: holds {len(papers)} papers. Give one of them, such as {papers[0].label}.")
    _warn_of_unread(search, papers)
    return papers[0]
