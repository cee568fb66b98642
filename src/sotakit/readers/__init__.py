"""Readers: any supported file, folder, archive or arXiv id in, one `Paper` out."""

from sotakit.errors import UnreadablePaper
from sotakit.files import clean
from sotakit.paper import Paper
from sotakit.readers import parsed
from sotakit.readers.archives import read_archive
from sotakit.readers.builder import Draft, build
from sotakit.readers.custom import checked_copy, content_digest
from sotakit.readers.detect import container_of
from sotakit.readers.digests import digest
from sotakit.readers.discovery import discover, discover_one
from sotakit.readers.inputs import ArxivPaper, PaperInput
from sotakit.readers.main_file import choose_main
from sotakit.readers.registry import PaperFile, reader_for
from sotakit.readers.source import FolderSource, PackedSource, Source

__all__ = ["PaperInput", "digest", "digest_of", "discover", "discover_one", "read_paper", "read_with_parts"]


def _read_main(source: Source, main: str, given: PaperInput) -> Draft:
    file = PaperFile(source, main, given.grobid, given.reference_tagger)
    if container := container_of(file.head):
        if not isinstance(source, FolderSource):
            raise UnreadablePaper("it is an archive inside an archive. Unpack the outer one.")
        return _read_source(PackedSource(read_archive(source.root / main, container)), given)
    return reader_for(file).read(file)


def _read_source(source: Source, given: PaperInput) -> Draft:
    main, others = choose_main(source)
    source.looked_for = {main}
    draft = _read_main(source, main, given)
    if others:
        draft.warn(f"{main} was read as the paper; not read: {', '.join(others[:5])}")
    return draft


def _read_fetched(given: PaperInput, paper: ArxivPaper) -> tuple[Draft, Source]:
    from sotakit.readers.arxiv.fetching import read_from_arxiv

    source = FolderSource(given.path)

    def read(name: str) -> Draft:
        source.looked_for.add(name)
        return _read_main(source, name, given)

    return read_from_arxiv(paper, given.path, read), source


def _read_custom(read: Paper | str, given: PaperInput) -> Paper:
    if isinstance(read, Paper):
        return checked_copy(read, given.id)
    name = "paper.md"  # the ending counts only where the text fits several formats
    return build(_read_main(PackedSource({name: clean(read).encode()}), name, given), given.id)


def digest_of(given: PaperInput, parts: list[str]) -> str:
    return content_digest(given.paper) if given.paper else digest(given.path, parts)


def read_with_parts(given: PaperInput) -> tuple[Paper, list[str]]:
    """The paper, and the other files that reading it looked for; see `digest`."""
    path, label = given.path, given.label
    try:
        if given.paper:
            return checked_copy(given.paper, given.id), []
        if given.reader:
            return _read_custom(given.reader(path), given), []
        if given.arxiv:
            draft, source = _read_fetched(given, given.arxiv)
        elif path.suffix == parsed.ENDING and path.is_file():
            return parsed.read_parsed(FolderSource(path.parent, given=path.name).text(path.name), given.id), []
        elif path.is_dir():
            source = FolderSource(path)
            draft = _read_source(source, given)
        else:
            source = FolderSource(path.parent, given=path.name)
            draft = _read_main(source, path.name, given)
        return build(draft, given.id), sorted(source.looked_for)
    except UnreadablePaper as error:
        raise UnreadablePaper(f"{label}: {error}") from error
    except OSError as error:
        raise UnreadablePaper(f"{label}: it cannot be opened ({error.strerror}). Check the path and rights.") from error
    except RecursionError as error:
        raise UnreadablePaper(f"{label}: it is nested too deeply. Flatten that part of the source.") from error


def read_paper(given: PaperInput) -> Paper:
    return read_with_parts(given)[0]
