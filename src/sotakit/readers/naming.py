"""What file names say: a paper's id, and which files are never papers."""

import re

from sotakit.files import is_litter
from sotakit.readers import parsed
from sotakit.readers.registry import READERS

_FORMAT_ENDINGS = (*(ending for reader in READERS for ending in reader.endings), parsed.ENDING, ".tar")
_ENDINGS = re.compile(rf"(?<=.)(?:{'|'.join(map(re.escape, _FORMAT_ENDINGS))})?(?:\.t?gz|\.zip)?$", re.IGNORECASE)
_NEVER_A_PAPER = re.compile(
    r"annotations?(?:\..*)?|manifest(?:\..*)?|(?:\d*readme|licen[cs]e|makefile|latexmkrc)(?:\..*)?"
    r"|.*\.(?:sty|cls|clo|cfg|def|bst|bib|bbl|blg|aux|log|out|toc|dtx|ins|md|json|jsonl|tsv|csv|pgf|tikz|pdf_tex|bak"
    r"|docx|xlsx|pptx|npz|py|ipynb|synctex\.gz|run\.xml)",
    re.IGNORECASE,
)


def id_from_name(name: str) -> str:
    return _ENDINGS.sub("", name, count=1)


def has_paper_ending(name: str) -> bool:
    return id_from_name(name) != name


def is_never_a_paper(name: str) -> bool:
    return is_litter(name) or bool(_NEVER_A_PAPER.fullmatch(name))
