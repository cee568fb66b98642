"""Which web pages, Markdown and JSON files are papers. Most files with those endings are something else."""

import re
from collections.abc import Callable
from enum import IntEnum

from sotakit.files import decode
from sotakit.readers.detect import HEAD_BYTES, is_docling
from sotakit.readers.naming import id_from_name, is_converted, is_never_a_paper
from sotakit.readers.registry import HTML, MARKDOWN

_ENOUGH_BYTES = 500_000
_CARD = re.compile(r"readme\.(?:md|markdown)", re.IGNORECASE)
_PROJECT_NOTE = re.compile(
    r"(?:readme|licen[cs]e)[-_].*|change(?:log|s)|history|news|notes?|todo|contributing|authors|citation|security"
    r"|code[-_]of[-_]conduct|(?:acceptable[-_])?use[-_]policy|notice|install|sources|agents",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?:#.*\n|\n)*[\w-]+:")
_TABLE = re.compile(r"-:? *\| *:?-|<table[\s>]|\\begin\{tabular", re.IGNORECASE)
_ABSTRACT = re.compile(r"^[#* ]*abstract\b|\\begin\{abstract\}", re.IGNORECASE | re.MULTILINE)
_DOCLING_BODY = re.compile(r'\s*\{\s*"body"\s*:.{0,100}"#/', re.DOTALL)  # with sorted keys, its schema is named late
_OWN_PAGE = b"content=\"default-src 'none'; style-src 'unsafe-inline'"  # a report or a board, saved among the papers
# How an export, a comparison and a survey table begin. Someone's own results may be laid out alike, so words count.
_OWN_TABLE = re.compile(
    r"## .*\n\n\| # \| Model \| Paper \| Notes \| Score \|\n|## Results whose score was not found\n"
    r"|(?:[^#\n].*\n\n){0,5}## Scores on [\d,]+ of the gold's [\d,]+ papers\n"
    r"|Results on .*, as the papers under Source print them\."
)
_ASSET_FOLDER = re.compile(r"(.+)(?:[_.]files?|-Dateien|_fichiers|_archivos|_arquivos|_bestanden|-filer|_pliki)")
_MINERU_PDF = re.compile(r"(.+)_(?:origin|layout|spans?|model)\.pdf")
MINERU_FOLDER = re.compile(r"(?:hybrid_)?(?:auto|ocr|txt|vlm)")  # NAME/auto/NAME.md


class Standing(IntEnum):
    """How surely a file is meant as a paper. Of two with one id, the first in this order is read."""

    ORIGINAL = 0  # a PDF, a LaTeX source or an XML file
    CONVERTED = 1
    DOUBTFUL = 2  # Markdown that could as well be someone's notes


def is_card(name: str) -> bool:
    return bool(_CARD.fullmatch(name))


def standing_of(name: str, start: Callable[[int], bytes]) -> Standing | None:
    """None for a file that is no converted paper. `start` reads so many bytes of it."""
    if not is_converted(name):
        return None
    if name.lower().endswith(".json"):
        head = decode(start(HEAD_BYTES))
        return Standing.CONVERTED if is_docling(head) or _DOCLING_BODY.match(head) else None
    if is_card(name):
        text = decode(start(_ENOUGH_BYTES))
        if _FRONT_MATTER.match(text):
            return Standing.CONVERTED
        return Standing.DOUBTFUL if _TABLE.search(text) else None
    if is_never_a_paper(name) or _PROJECT_NOTE.fullmatch(id_from_name(name)):
        return None
    if not MARKDOWN.is_named_by(name):
        return None if _OWN_PAGE in start(HEAD_BYTES) else Standing.CONVERTED
    text = decode(start(_ENOUGH_BYTES))
    if _OWN_TABLE.match(text):
        return None
    return Standing.CONVERTED if _TABLE.search(text) or _ABSTRACT.search(text) else Standing.DOUBTFUL


def preference(name: str) -> int:
    """Among the forms of one paper, the lowest is read. Markdown is last, since its tables have lost their spans."""
    if name.lower().endswith(".json"):
        return 0
    return 2 if MARKDOWN.is_named_by(name) else 1


def is_by_product(name: str, beside: set[str]) -> bool:
    """A browser's folder for a saved page, or a PDF that MinerU leaves beside its Markdown."""
    if folder := _ASSET_FOLDER.fullmatch(name):
        return any(folder[1] + ending in beside for ending in HTML.endings)
    if pdf := _MINERU_PDF.fullmatch(name):
        return f"{pdf[1]}.md" in beside or "full.md" in beside
    return False
