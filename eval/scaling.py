"""How reading and layout time grow when damaged or extreme input grows fourfold. Linear time gives a ratio near 4."""

import contextlib
import tempfile
import time
from pathlib import Path

from common import print_table

import sotakit
from sotakit.listing.analysis import ListingAnalysis

REPEATS = 2000
TABULAR = "\\begin{tabular}{ll}%s\\end{tabular}"
TEI = "<TEI><text><body><div><p>Text.</p>%s</div></body></text></TEI>"
CASES = {
    "open braces": ("%s", "word {x "),
    "open brackets": ("%s", "\\includegraphics[word "),
    "\\iffalse without \\fi": ("%s", "\\iffalse word "),
    "unclosed verbatim": ("%s", "\\begin{verbatim} word "),
    "stray \\end": ("%s", "word \\end{tabular} "),
    "\\def without a body": ("%s", "\\def\\a word "),
    "blank arguments": ("%s", "\\label \n"),
    "\\twocolumn": ("%s", "\\twocolumn[ a~b "),
    "scripts": ("%s", "a_^"),
    "citations": ("%s", "word \\cite{a,b} \\ref{t} "),
    "sections": ("%s", "\\section{A}\\label{a} text "),
    "missing includes": ("%s", "\\input{none} text "),
    "one long word": ("%s", "Ab1-" * 5),
    "digits": ("%s", "1,234.5678"),
    "one long sentence of scores": ("%s", "our accuracy is 91.2 on Toy, "),
    "sentences with scores": ("%s", "Our accuracy is 91.2 on the Toy dataset. "),
    "many tables": ("%s", "\\begin{table}\\caption{A}\\label{t}" + TABULAR % "a & 1.5" + "\\end{table}\\ref{t}"),
    "many tables in one float": ("\\begin{table}%s\\end{table}", "\\caption{A}\\label{t}" + TABULAR % "a & 1.5"),
    "many labels in one float": ("\\begin{table}%s\\end{table}", "\\label{t}" + TABULAR % "a & 1.5"),
    "a long table": (TABULAR, "\\multirow{999}{*}{a} & 1.5 \\\\ \\hline "),
    "a table of many cells": (TABULAR, "a & 1.5 & " * 5 + "\\\\"),
    "a full cell": (TABULAR % "a & %s", "1.5/\\textbf{2} "),
    "TEI, a melted table": (TEI % "<p>%s</p>", "Net 1.5 2.5 "),
    "TEI, a long label": (TEI % "<p>%s 1.5 2.5</p>", "word 12 "),
    "TEI, a long table": (TEI % "<figure><table>%s</table></figure>", "<row><cell>a</cell><cell>1.5 2.5</cell></row>"),
    "TEI, many sections": (TEI, "<div><p>Text.</p></div>"),
}


def seconds(frame: str, piece: str, repeats: int, folder: Path) -> float:
    path = folder / "paper.tex"
    path.write_text(("" if frame.startswith("<") else "\\section{Start} ") + frame % (piece * repeats))
    started = time.process_time()
    with contextlib.suppress(sotakit.UnreadablePaper):
        ListingAnalysis(sotakit.read(path))
    return time.process_time() - started


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, case in CASES.items():
            small, large = (min(seconds(*case, n, Path(folder)) for _ in range(2)) for n in (REPEATS, 4 * REPEATS))
            rows.append([name, f"{large:.2f}", f"{large / small:.1f}"])
    print_table(["input", "seconds at the larger size", "ratio"], rows)


if __name__ == "__main__":
    main()
