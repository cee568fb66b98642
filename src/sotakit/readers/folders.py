"""Finds the papers in a folder, and the files in it that are left unread."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.files import is_litter
from sotakit.readers.converted import MINERU_FOLDER, Standing, is_by_product, is_card, preference, standing_of
from sotakit.readers.detect import HEAD_BYTES
from sotakit.readers.main_file import SIDE_DOCUMENT, is_whole_document, looks_like_a_paper
from sotakit.readers.naming import (
    has_paper_ending,
    id_from_name,
    id_of_file,
    id_of_folder,
    is_converted,
    is_never_a_paper,
    may_be_a_document,
)
from sotakit.readers.registry import LATEX, PDF
from sotakit.readers.source import FolderSource
from sotakit.readers.survey import Survey, unmentioned


@dataclass(frozen=True, slots=True)
class Found:
    id: str
    path: Path
    standing: Standing = Standing.ORIGINAL


@dataclass(slots=True)
class _Listing:
    files: list[Path] = field(default_factory=list)  # the PDFs, sources, archives and XML files
    converted: list[Found] = field(default_factory=list)  # the surest first
    card: Found | None = None
    others: list[Path] = field(default_factory=list)  # what may be a document, and cannot be read
    folders: list[Path] = field(default_factory=list)
    has_gold: bool = False

    @property
    def latex(self) -> list[Path]:
        return [file for file in self.files if LATEX.is_named_by(file.name)]


def _start(path: Path, count: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(count)
    except OSError:
        return b""


def _may_be_an_original(path: Path) -> bool:
    if is_never_a_paper(path.name) or is_converted(path.name):
        return False
    return has_paper_ending(path.name) or looks_like_a_paper(_start(path, HEAD_BYTES))


def _list(folder: Path) -> _Listing:
    try:
        names = {entry.name for entry in folder.iterdir() if not is_litter(entry.name)}
    except OSError as error:
        raise SotakitError(f"{folder}: cannot be listed ({error.strerror}). Check its permissions.") from error
    listing = _Listing()
    for entry in sorted(folder / name for name in names if not is_by_product(name, names)):
        if entry.is_dir():
            if not (entry / "run.json").exists():
                listing.folders.append(entry)
        elif not entry.is_file() and entry.exists():
            continue  # a pipe or a device; a broken link is kept, and fails as a paper
        elif entry.name.lower().startswith("annotations."):
            listing.has_gold = True
        elif _may_be_an_original(entry):
            listing.files.append(entry)
        elif (standing := standing_of(entry.name, partial(_start, entry))) is None:
            if may_be_a_document(entry.name):
                listing.others.append(entry)
        elif is_card(entry.name):
            listing.card = Found(id_of_file(entry), entry, standing)
        else:
            listing.converted.append(Found(id_of_file(entry), entry, standing))
    listing.converted.sort(key=lambda found: (found.standing, preference(found.path.name)))
    return listing


def _has_gold(paper: Found) -> bool:
    return any((paper.path if paper.path.is_dir() else paper.path.parent).glob("annotations.*"))


def takes_name_of(folder: Path, paper: Found) -> bool:
    """Whether a folder's one paper may be named after it. Gold, a model card and MinerU's output keep their own ids."""
    if _has_gold(paper):
        return False
    return paper.standing == Standing.ORIGINAL or not (MINERU_FOLDER.fullmatch(folder.name) or is_card(paper.path.name))


def _gathers_papers(folder: Path, listing: _Listing) -> bool:
    if not listing.latex:
        return len({id_from_name(file.name) for file in listing.files}) > 1
    if len(listing.latex) == 1:
        return False
    survey = Survey(folder, listing.latex)
    return not survey.used and len(survey.documents) > 1


def _holds_a_paper(folder: Path) -> bool:
    listing = _list(folder)
    source = FolderSource(folder)
    return listing.has_gold or any(
        is_whole_document(source.outline(file.name)) and not SIDE_DOCUMENT.search(f"{folder.name}/{file.name}")
        for file in listing.latex
    )


def _compiled(listing: _Listing) -> set[str]:
    """A PDF beside the LaTeX of the same name is only its compiled form."""
    return {id_from_name(file.name) + ".pdf" for file in listing.latex}


def _surest(papers: list[Found]) -> list[Found]:
    best = min((paper.standing for paper in papers), default=None)
    return [paper for paper in papers if paper.standing == best]


class Search:
    """Web pages and Markdown never change which sources and PDFs a folder holds, or their ids."""

    def __init__(self) -> None:
        self.unread: list[Path] = []

    def papers_in(self, folder: Path) -> list[Found]:
        listing = _list(folder)
        forms = listing.files or [found.path for found in listing.converted]
        if listing.has_gold and len({id_from_name(file.name) for file in forms}) == 1:
            return [self._whole_folder(folder, listing)]
        papers = self._in_collection(folder, listing, ())
        if not papers and (folder / "README.md").is_file():
            return [Found(id_of_folder(folder), folder / "README.md", Standing.DOUBTFUL)]
        if any(paper.standing == Standing.ORIGINAL for paper in papers):
            self._leave([p for p in papers if p.standing == Standing.DOUBTFUL and not is_card(p.path.name)])
            papers = [paper for paper in papers if paper.standing != Standing.DOUBTFUL]
        return self._one_form_each(papers)

    def _leave(self, papers: list[Found]) -> None:
        self.unread += [paper.path for paper in papers]

    def _one_form_each(self, papers: list[Found]) -> list[Found]:
        """Two originals with one id both stay, since no order says which of them is meant."""
        first: dict[str, Found] = {}
        for paper in sorted(papers, key=lambda paper: paper.standing):
            first.setdefault(paper.id, paper)
        left = {paper for paper in papers if paper.standing != Standing.ORIGINAL and first[paper.id] != paper}
        self._leave(list(left))
        return [paper for paper in papers if paper not in left]

    def _whole_folder(self, folder: Path, listing: _Listing) -> Found:
        if not listing.files and not listing.folders and listing.converted:
            self._leave(listing.converted[1:])
            return Found(id_of_folder(folder), listing.converted[0].path)
        if listing.files:
            self._leave(listing.converted)
        beside = [file for file in listing.files if PDF.is_named_by(file.name)] if listing.latex else []
        compiled = _compiled(listing)
        self.unread += unmentioned(folder, [file for file in beside + listing.others if file.name not in compiled])
        only_file = listing.files[0] if len(listing.files) == 1 and not listing.folders else None
        return Found(id_of_folder(folder), only_file or folder)

    def _in_subfolder(self, folder: Path, ancestors: tuple[Path, ...]) -> list[Found]:
        """A subfolder is a paper, unless it plainly gathers several."""
        if folder.resolve() in ancestors:
            return []
        listing = _list(folder)
        if listing.has_gold or (listing.files and not _gathers_papers(folder, listing)):
            return [self._whole_folder(folder, listing)]
        inner = self._one_form_each(self._in_collection(folder, listing, ancestors))
        leads = _surest(inner)
        if len(leads) != 1 or not takes_name_of(folder, lead := leads[0]):
            return inner
        return [replace(paper, id=folder.name) if paper is lead else paper for paper in inner]

    def _in_collection(self, folder: Path, listing: _Listing, ancestors: tuple[Path, ...]) -> list[Found]:
        survey = Survey(folder, listing.latex)
        files = [file for file in listing.files if file.name not in survey.used]
        used_folders = {Path(name).parts[0] for name in survey.used}
        folders = [entry for entry in listing.folders if entry.name not in used_folders]
        if len(survey.documents) == 1 and survey.documents[0] in survey.leads:
            others = [file for file in files if not LATEX.is_named_by(file.name) and not PDF.is_named_by(file.name)]
            if not others and not any(map(_holds_a_paper, folders)):
                return [replace(self._whole_folder(folder, listing), path=folder)]
        compiled = _compiled(listing)
        self.unread += [file for file in listing.others if file.name not in survey.used]
        papers = [Found(id_from_name(file.name), file) for file in files if file.name not in compiled]
        papers += [found for found in listing.converted if found.path.name not in survey.used]
        papers.sort(key=lambda paper: id_from_name(paper.path.name) if paper.standing else paper.path.name)
        for subfolder in folders:
            papers += self._in_subfolder(subfolder, (*ancestors, folder.resolve()))
        return self._with_card(papers, listing.card)

    def _with_card(self, papers: list[Found], card: Found | None) -> list[Found]:
        """A README is a paper only where nothing under its folder is as surely one."""
        if card is None:
            return papers
        if all(paper.standing > card.standing for paper in papers):
            self._leave(papers)
            return [card]
        if card.standing == Standing.CONVERTED:
            self._leave([card])
        return papers
