"""What file names say: a paper's id, and which files are never papers."""

import re

from sotakit.files import is_litter

LATEX_ENDINGS = (".tex", ".ltx", ".latex")
TEI_ENDINGS = (".xml", ".tei")
_ENDINGS = re.compile(
    r"(?<=.)(?:(?:\.grobid|\.fulltext)?(?:\.tei)?\.xml|\.tei|\.tex|\.ltx|\.latex|\.pdf|\.sotakit|\.tar)?(?:\.t?gz|\.zip)?$",
    re.I,
)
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
