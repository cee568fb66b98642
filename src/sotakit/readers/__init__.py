"""Readers: any supported file, folder or archive in, one `Paper` out."""

import posixpath
from pathlib import Path

from sotakit.errors import UnreadablePaper
from sotakit.paper import Paper
from sotakit.readers.archives import read_archive
from sotakit.readers.builder import Draft, build
from sotakit.readers.detect import HEAD_BYTES, container_of, format_of
from sotakit.readers.discovery import PaperInput, discover
from sotakit.readers.latex import read_latex
from sotakit.readers.source import FolderSource, PackedSource, Source, digest

__all__ = ["PaperInput", "digest", "discover", "read_paper", "read_with_parts"]


def _read_main(source: Source, main: str) -> Draft:
    container = container_of(source.data(main, HEAD_BYTES))
    if container == "pdf":
        raise UnreadablePaper("PDF is not supported. Give the LaTeX source, or convert it to TEI with GROBID.")
    if container:
        if not isinstance(source, FolderSource):
            raise UnreadablePaper("it is an archive inside an archive. Unpack the outer one.")
        return _read_source(PackedSource(read_archive(source.root / main, container)))
    text = source.text(main)
    if format_of(text, main) == "tei":
        from sotakit.readers.tei import read_tei

        return read_tei(text)
    source.main_folder = posixpath.dirname(main)
    return read_latex(text, main, source)


def _read_source(source: Source) -> Draft:
    main, others = source.choose_main()
    source.looked_for = {main}
    draft = _read_main(source, main)
    if others:
        draft.warn(f"{main} was read as the paper; not read: {', '.join(others[:5])}")
    return draft


def read_with_parts(given: PaperInput) -> tuple[Paper, list[str]]:
    """The paper, and the other files that reading it looked for; see `digest`."""
    path: Path = given.path
    try:
        if path.is_dir():
            source = FolderSource(path)
            draft = _read_source(source)
        else:
            source = FolderSource(path.parent, given=path.name)
            draft = _read_main(source, path.name)
        return build(draft, given.id), sorted(source.looked_for)
    except UnreadablePaper as error:
        raise UnreadablePaper(f"{path}: {error}") from error
    except OSError as error:
        raise UnreadablePaper(f"{path}: it cannot be opened ({error.strerror}). Check the path and rights.") from error
    except RecursionError as error:
        raise UnreadablePaper(f"{path}: it is nested too deeply. Flatten that part of the source.") from error


def read_paper(given: PaperInput) -> Paper:
    return read_with_parts(given)[0]
