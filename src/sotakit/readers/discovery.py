"""Turns the paths that a user gives into a list of papers with ids."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.files import is_litter
from sotakit.readers.detect import HEAD_BYTES
from sotakit.readers.main_file import SIDE_DOCUMENT, is_whole_document, looks_like_a_paper
from sotakit.readers.naming import has_paper_ending, id_from_name, is_never_a_paper
from sotakit.readers.registry import LATEX
from sotakit.readers.source import FolderSource
from sotakit.urls import checked_url

_ASSET = re.compile(r"\\(?:includegraphics\*?(?:\[[^\]]{0,200}\])?|bibliography|addbibresource)\s?\{([^{}]{1,200})\}")
_ASSET_ENDINGS = ("", ".pdf", ".png", ".jpg", ".eps", ".bib")


@dataclass(frozen=True, slots=True)
class PaperInput:
    id: str
    path: Path
    _: KW_ONLY
    grobid: str | None = None  # the server that converts it, if it is a PDF
    reference_tagger: Path | None = None


@dataclass(slots=True)
class _Listing:
    files: list[Path]  # those that may be papers
    folders: list[Path]
    has_gold: bool


def _may_be_a_paper(path: Path) -> bool:
    if is_never_a_paper(path.name):
        return False
    if has_paper_ending(path.name):
        return True
    try:
        with path.open("rb") as file:
            return looks_like_a_paper(file.read(HEAD_BYTES))
    except OSError:
        return False


def _list(folder: Path) -> _Listing:
    try:
        entries = sorted(entry for entry in folder.iterdir() if not is_litter(entry.name))
    except OSError as error:
        raise SotakitError(f"{folder}: cannot be listed ({error.strerror}). Check its permissions.") from error
    files = [entry for entry in entries if entry.is_file() or (entry.is_symlink() and not entry.exists())]
    return _Listing(
        [file for file in files if _may_be_a_paper(file)],
        [entry for entry in entries if entry.is_dir() and not (entry / "run.json").exists()],
        any(file.name.lower().startswith("annotations.") for file in files),
    )


def _is_latex(path: Path) -> bool:
    return LATEX.is_named_by(path.name)


def _folder_paper(folder: Path, listing: _Listing) -> PaperInput:
    only_file = listing.files[0] if len(listing.files) == 1 and not listing.folders else None
    return PaperInput(Path(os.path.abspath(folder)).name, only_file or folder)


def _in_subfolder(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[PaperInput]:
    """A subfolder is a paper, unless it plainly gathers several."""
    if folder.resolve() in ancestors:
        return
    listing = _list(folder)
    if listing.has_gold or (listing.files and not _gathers_papers(folder, listing)):
        yield _folder_paper(folder, listing)
        return
    inner = list(_in_collection(folder, listing, ancestors))
    yield from [PaperInput(folder.name, inner[0].path)] if len(inner) == 1 and not _has_gold(inner[0]) else inner


def _has_gold(paper: PaperInput) -> bool:
    return any((paper.path if paper.path.is_dir() else paper.path.parent).glob("annotations.*"))


def _gathers_papers(folder: Path, listing: _Listing) -> bool:
    latex = [file for file in listing.files if _is_latex(file)]
    if not latex:
        return len({id_from_name(file.name) for file in listing.files}) > 1
    if len(latex) == 1:
        return False
    survey = _Survey(folder, latex)
    return not survey.used and len(survey.documents) > 1


class _Survey:
    """Which LaTeX files of a folder are documents, and which files those use."""

    def __init__(self, folder: Path, latex: list[Path]) -> None:
        source = FolderSource(folder)
        self.used: set[str] = set()
        self.leads: list[str] = []  # the documents that use other files
        whole: list[str] = []
        for file in latex:
            try:
                outline = source.outline(file.name)
            except OSError:
                outline = ""
            parts = source.pulled_in_by(file.name, outline)
            assets = {name.strip() + ending for name in _ASSET.findall(outline) for ending in _ASSET_ENDINGS}
            parts |= {os.path.normpath(name) for name in assets if source.size(name) is not None}
            self.used |= parts
            self.leads += [file.name] * bool(parts)
            whole += [file.name] * is_whole_document(outline)
        self.leads = [name for name in self.leads if name not in self.used]
        whole = [name for name in whole if name not in self.used]
        self.documents = [name for name in whole if not SIDE_DOCUMENT.search(name)] or whole


def _in_collection(folder: Path, listing: _Listing, ancestors: tuple[Path, ...]) -> Iterator[PaperInput]:
    survey = _Survey(folder, [file for file in listing.files if _is_latex(file)])
    files = [file for file in listing.files if file.name not in survey.used]
    used_folders = {Path(name).parts[0] for name in survey.used}
    folders = [entry for entry in listing.folders if entry.name not in used_folders]
    if len(survey.documents) == 1 and survey.documents[0] in survey.leads:
        others = [file for file in files if not _is_latex(file) and not file.name.lower().endswith(".pdf")]
        if not others and not any(map(_holds_a_paper, folders)):
            yield PaperInput(Path(os.path.abspath(folder)).name, folder)
            return
    # A PDF beside the LaTeX of the same name is only its compiled form.
    compiled = {id_from_name(file.name) + ".pdf" for file in files if _is_latex(file)}
    yield from (PaperInput(id_from_name(file.name), file) for file in files if file.name not in compiled)
    for subfolder in folders:
        yield from _in_subfolder(subfolder, (*ancestors, folder.resolve()))


def _holds_a_paper(folder: Path) -> bool:
    listing = _list(folder)
    source = FolderSource(folder)
    return listing.has_gold or any(
        is_whole_document(source.outline(file.name)) and not SIDE_DOCUMENT.search(f"{folder.name}/{file.name}")
        for file in listing.files
        if _is_latex(file)
    )


def _papers_at(path: Path) -> Iterable[PaperInput]:
    if path.is_dir():
        listing = _list(path)
        if listing.has_gold and len({id_from_name(file.name) for file in listing.files}) == 1:
            return [_folder_paper(path, listing)]
        return _in_collection(path, listing, ())
    if not path.is_file():
        raise SotakitError(f"{path}: no such file or folder. Check the path.")
    if path.name.lower().startswith(("annotations.", "manifest.")):
        return []
    return [PaperInput(id_from_name(path.name), path)]


def discover(inputs: Iterable[str | os.PathLike[str]], grobid: str | None = None) -> list[PaperInput]:
    if grobid is not None:
        grobid = checked_url(grobid.strip(), "--grobid", "http://localhost:8070")
        grobid = grobid.removesuffix("/processFulltextDocument").removesuffix("/api")
    paths = [Path(given) for given in inputs]
    papers: dict[str, PaperInput] = {}
    for path in paths:
        for found in _papers_at(path):
            paper = PaperInput(os.fsencode(found.id).decode(errors="replace"), found.path, grobid=grobid)
            earlier = papers.setdefault(paper.id, paper)
            if earlier is not paper and earlier.path.resolve() != paper.path.resolve():
                raise SotakitError(
                    f"{earlier.path} and {paper.path} both have the id {paper.id!r}. "
                    "Rename one, or extract them into separate runs."
                )
    if not papers:
        raise SotakitError(
            f"{', '.join(map(str, paths)) or 'the input'}: no papers found. "
            "Give PDF, LaTeX or TEI files, source archives, or folders that hold them."
        )
    return list(papers.values())
