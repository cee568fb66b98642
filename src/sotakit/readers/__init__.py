"""Readers: any supported file, folder or archive in, one `Paper` out."""

import posixpath
from pathlib import Path

from sotakit.errors import UnreadablePaper
from sotakit.paper import Paper
from sotakit.readers import parsed
from sotakit.readers.archives import read_archive
from sotakit.readers.builder import Draft, build
from sotakit.readers.detect import HEAD_BYTES, container_of, format_of, is_tei
from sotakit.readers.discovery import PaperInput, discover
from sotakit.readers.latex import read_latex
from sotakit.readers.source import FolderSource, PackedSource, Source, digest

__all__ = ["PaperInput", "digest", "discover", "read_paper", "read_with_parts"]


def _read_pdf(path: Path, given: PaperInput) -> Draft:
    from sotakit.readers.pdf import read_pdf

    if given.grobid is None:
        return read_pdf(path, given.reference_tagger)
    from sotakit.readers.grobid import tei_of
    from sotakit.readers.pdf.process import check_file
    from sotakit.readers.tei import read_tei

    check_file(path)
    if not is_tei(text := tei_of(path, given.grobid)):
        raise UnreadablePaper(f"{given.grobid} answered with something other than TEI. Check --grobid.")
    return read_tei(text)


def _read_main(source: Source, main: str, given: PaperInput) -> Draft:
    container = container_of(source.data(main, HEAD_BYTES))
    if container == "pdf" and isinstance(source, FolderSource):
        return _read_pdf(source.root / main, given)
    if container == "pdf":
        raise UnreadablePaper("it is a PDF inside an archive. Unpack it.")
    if container:
        if not isinstance(source, FolderSource):
            raise UnreadablePaper("it is an archive inside an archive. Unpack the outer one.")
        return _read_source(PackedSource(read_archive(source.root / main, container)), given)
    text = source.text(main)
    if format_of(text, main) == "tei":
        from sotakit.readers.tei import read_tei

        return read_tei(text)
    source.main_folder = posixpath.dirname(main)
    return read_latex(text, main, source)


def _read_source(source: Source, given: PaperInput) -> Draft:
    main, others = source.choose_main()
    source.looked_for = {main}
    draft = _read_main(source, main, given)
    if others:
        draft.warn(f"{main} was read as the paper; not read: {', '.join(others[:5])}")
    return draft


def read_with_parts(given: PaperInput) -> tuple[Paper, list[str]]:
    """The paper, and the other files that reading it looked for; see `digest`."""
    path: Path = given.path
    try:
        if path.suffix == parsed.ENDING and path.is_file():
            return parsed.read_parsed(FolderSource(path.parent, given=path.name).text(path.name), given.id), []
        if path.is_dir():
            source = FolderSource(path)
            draft = _read_source(source, given)
        else:
            source = FolderSource(path.parent, given=path.name)
            draft = _read_main(source, path.name, given)
        return build(draft, given.id), sorted(source.looked_for)
    except UnreadablePaper as error:
        raise UnreadablePaper(f"{path}: {error}") from error
    except OSError as error:
        raise UnreadablePaper(f"{path}: it cannot be opened ({error.strerror}). Check the path and rights.") from error
    except RecursionError as error:
        raise UnreadablePaper(f"{path}: it is nested too deeply. Flatten that part of the source.") from error


def read_paper(given: PaperInput) -> Paper:
    return read_with_parts(given)[0]
