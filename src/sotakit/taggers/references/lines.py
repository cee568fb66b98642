"""A printed line of a reference list, and what its words alone say."""

import re
from dataclasses import dataclass

HEADING = re.compile(
    r"""(?:[\dIVX]{1,4}(?:\.\d)?\.?\s*|[A-H][.:]?\s)?
    (?:(?:selected|select|cited|further|additional|supplementary|supplemental|bibliographical|list\ of|notes\ and
        |verwendete|zitierte|weiterführende|ausgewählte|(?:quellen|anmerkungen)-?\ und|sources\ and)\s)?
    (?:references?(?:\ cited|\ list|\ and\ (?:notes|further\ reading)|\ bibliographiques)?
      |bibliogra(?:ph|f)(?:y|ie|ia|ía)|literature(?:\ cited)?|works\ cited
      |literatur(?:-?verzeichnis|liste|hinweise|angaben|nachweise?|auswahl)?
      |literatur(?:-?\ und\ quellen(?:verzeichnis)?|\ /\ references)|quellen(?:verzeichnis|angaben)?|referenzen
      |schrifttum|références(?:\ bibliographiques)?|refer[eê]ncias(?:\ bibliográficas)?
      |riferimenti(?:\ bibliografici)?
      |literatuur(?:lijst)?|referenties|referenser|litteratur|lähteet|literatura|piśmiennictwo|kaynak(?:ça|lar)
      |(?:список\ )?литератур[аы]|библиография|参考文献|參考文獻|引用文献|참고\ ?문헌|daftar\ pustaka|المراجع
    )\s*[:.*]?\d?""",
    re.IGNORECASE | re.VERBOSE,
)
YEAR = re.compile(r"(?<![\d./:])(?:1[89]|20)\d\d[a-z]?(?![\d])")
NUMBERED = re.compile(r"\[(\d{1,4})\]|(\d{1,3})[.)](?!\d)")
LOOSELY_NUMBERED = re.compile(r"[\[(]?(\d{1,3})(?:[\]).]|\s+(?=[^\W\d_]))|\[[^\W\d_][^\[\]]{0,60}\]")
DOI = re.compile(r"\b10\.\d{4,9}/\S+")
_SURNAME = r"(?:(?:van|von|de|der|den|di|da|du|la|le) ){0,2}[A-ZÀ-ÞĀ-Ž][^\W\d_][\w'’-]{0,30}"
SURNAME_FIRST = re.compile(rf"{_SURNAME}(?: {_SURNAME})?(?:, ?[A-ZÀ-ÞĀ-Ž]| [A-Z]{{1,3}}[,.( ])")
AUTHOR_LIST = re.compile(
    r"(?:(?:[A-ZÀ-ÞĀ-Ž][\w'’-]{0,30}\.?|and|und|et al\.?|&|van|von|de)[,;/ ]{1,3}){1,30}?"
    r"(?:\(?(?:1[89]|20)\d\d|\((?:[Ee]ds?|Hrsg|Hg)|[“„\"]|[A-Z][\w'’-]{1,30}[.:] [A-Z])"
)


def is_heading(text: str) -> bool:
    """Also where the heading is letter-spaced, or set in small capitals that part its first letter from the rest."""
    if len(text) > 60:
        return False
    return any(HEADING.fullmatch(form) for form in (text.strip(), re.sub(r"(?<=\b\w) (?=\w)", "", text.strip())))


@dataclass(frozen=True, slots=True)
class Line:
    """Points, from the page's top left. A list that came without geometry has zeros."""

    text: str
    page: int = 0
    x0: float = 0
    x1: float = 0
    top: float = 0
    bottom: float = 0
    size: float = 0
