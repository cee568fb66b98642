"""What file names say: a paper's id, and which files are never papers."""

import os
import re
from pathlib import Path

from sotakit.files import is_litter
from sotakit.readers import parsed
from sotakit.readers.registry import LATEX, PDF, READERS, TEI

_FORMAT_ENDINGS = (*(ending for reader in READERS for ending in reader.endings), parsed.ENDING, ".tar")
_ENDINGS = re.compile(rf"(?<=.)(?:{'|'.join(map(re.escape, _FORMAT_ENDINGS))})?(?:\.t?gz|\.zip)?$", re.IGNORECASE)
_NEVER_A_PAPER = re.compile(
    r"annotations?(?:\..*)?|manifest(?:\..*)?|(?:\d*readme|licen[cs]e|makefile|latexmkrc)(?:\..*)?"
    r"|.*\.(?:sty|cls|clo|cfg|def|bst|bib|bbl|blg|aux|log|out|toc|dtx|ins|json|jsonl|tsv|csv|pgf|tikz|pdf_tex|bak"
    r"|docx|xlsx|pptx|npz|py|ipynb|synctex\.gz|run\.xml)",
    re.IGNORECASE,
)
_NO_DOCUMENT = re.compile(
    r".*\.(?:png|jpe?g|gif|svg|eps|webp|tiff?|bmp|ico|mp4|css|js|sh|ya?ml|toml|ini|lock|fls|fdb_latexmk|bcf|lo[ft]"
    r"|[ot]tf|safetensors|onnx|gguf|bin|pth?|model|jinja|npy|arrow|parquet|sqlite)"
    r"|(?:requirements|merges|vocab|notice)(?:\.txt)?|thumbs\.db",
    re.IGNORECASE,
)
_NAMED_BY_ITS_FOLDER = re.compile(r"(?:readme|model[-_]?card|full)\.md|index\.html?", re.IGNORECASE)


def id_from_name(name: str) -> str:
    return _ENDINGS.sub("", name, count=1)


def id_of_folder(folder: Path) -> str:
    folder = Path(os.path.abspath(folder))
    if folder.parent.name == "snapshots" and folder.parents[1].name.startswith("models--"):  # Hugging Face's cache
        return folder.parents[1].name.removeprefix("models--")
    return folder.name


def id_of_file(path: Path) -> str:
    """Every model card is a README.md, and MinerU's service calls every paper full.md."""
    folder = id_of_folder(path.parent) if _NAMED_BY_ITS_FOLDER.fullmatch(path.name) else ""
    return folder or id_from_name(path.name)


def has_paper_ending(name: str) -> bool:
    return id_from_name(name) != name


def is_converted(name: str) -> bool:
    """Whether it is named as a web page or a converter's output. Those give way to a source or a PDF."""
    return any(reader.is_named_by(name) for reader in READERS if reader not in (PDF, TEI, LATEX))


def is_never_a_paper(name: str) -> bool:
    return is_litter(name) or bool(_NEVER_A_PAPER.fullmatch(name))


def may_be_a_document(name: str) -> bool:
    """Whether someone could have expected a file of this name to be read."""
    if name.lower().endswith(".docx"):
        return not is_litter(name)
    return not is_never_a_paper(name) and not _NO_DOCUMENT.fullmatch(name)
