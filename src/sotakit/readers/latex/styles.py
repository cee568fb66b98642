"""Which of the definitions in a .sty or .cls file beside the source are the authors' own shorthand."""

from collections.abc import Mapping

from sotakit.readers.latex import vocabulary
from sotakit.readers.latex.macros import Macro, commands_in

# Sources often carry copies of these. They hold no shorthand, and are long.
_PUBLIC_NAMES = """algorithm algorithm2e algorithmic algorithmicx algpseudocode amsfonts amsmath amssymb amsthm
array article babel bm booktabs caption cite cleveref color colortbl enumitem epsfig eso-pic
fancyhdr float fontenc geometry graphics graphicx hyperref inputenc latexsym lineno listings
makecell mathtools microtype multicol multirow natbib nicefrac pifont siunitx soul subcaption
subfig subfigure tabularx tikz times ulem url wrapfig xcolor xspace IEEEtran acmart elsarticle
llncs svjour3 revtex4-1 revtex4-2"""
PUBLIC_STYLES = frozenset(_PUBLIC_NAMES.split())
KNOWN_ENVIRONMENTS = {*vocabulary.SKIPPED_ENVIRONMENTS, *vocabulary.OTHER_FLOATS, *vocabulary.ENVIRONMENT_SIGNATURES}
_LAYOUT = frozenset({"\\vbox", "\\vskip", "\\newpage", "\\twocolumn", "\\clearpage", "\\catcode", "\\shipout"})
_KNOWN = (
    {*vocabulary.SYMBOLS, *vocabulary.SIGNATURES, *vocabulary.ACCENTS, *vocabulary.SIZES}
    | vocabulary.STRUCTURAL | vocabulary.TITLES | vocabulary.CITATIONS | vocabulary.REFERENCES | vocabulary.FOOTNOTES
    | vocabulary.NAMED_REFERENCES | vocabulary.BOLD | vocabulary.UNDERLINES | vocabulary.COLOURS | vocabulary.CAPTIONS
    | {"\\and", "\\Abstract", "\\ding", "\\doi", "\\thetable", "\\thefigure", "\\thesection", "\\@captype"}
)  # fmt: skip


def is_known(command: str) -> bool:
    return command in _KNOWN


def is_shorthand(macro: Macro, defined: Mapping[str, Macro]) -> bool:
    """As opposed to a venue's page layout, which rests on TeX's internals."""
    commands = set(commands_in(macro.body)) - {"\\@"}
    return commands.isdisjoint(_LAYOUT) and all(command in defined for command in commands if "@" in command)
