"""A survey's table as LaTeX with its .bib file, as Markdown, and as CSV."""

import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from sotakit.errors import SotakitError
from sotakit.leaderboards.survey import Column
from sotakit.output.bibliography import MARK, Work
from sotakit.output.board_tables import metric_name
from sotakit.output.portable_latex import portable_latex
from sotakit.output.survey_table import Entry, Line, SurveyTable, benchmark_label
from sotakit.output.tables import csv_text, markdown_text

ENDINGS = (".tex", ".md", ".csv")
_ROWS_A_FLOAT = 36
_FLOATS_HELD = 10  # LaTeX stops if too many wait for their place
_ARROWS = {"higher": " ↑", "lower": " ↓", None: ""}
_FITTED = r"""\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\usebox0\par"""


class _Style(NamedTuple):
    """How a format writes the parts of a cell."""

    escaped: Callable[[str], str]
    bold: str
    spread: str
    notes: str


_LATEX = _Style(portable_latex, r"\textbf{%s}", r"{\scriptsize%s}", r"\textsuperscript{%s}")
_MARKDOWN = _Style(markdown_text, "**%s**", " %s", " (%s)")


def _metric_label(column: Column) -> str:
    return metric_name(column.metric.name).rstrip(" ↑↓") + _ARROWS[column.metric.direction]


def _cite(works: list[Work]) -> str:
    return rf"\cite{{{','.join(work.key for work in works)}}}"


def _entry(entry: Entry | None, letters: dict[str, str], style: _Style) -> str:
    if entry is None:
        return style.escaped("–")
    score, spread = style.escaped(entry.row.lead.printed), entry.row.lead.result.spread
    parts = [style.bold % score if entry.is_best else score, spread and style.spread % style.escaped(f"±{spread}")]
    notes = ",".join(letters[note] for note in entry.notes)
    return "".join(filter(None, [*parts, notes and style.notes % notes]))


def _latex_head(columns: list[Column]) -> list[str]:
    names, rules, start = [], "", 2
    for label, group in groupby(columns, benchmark_label):
        width = len(list(group))
        names.append(rf"\multicolumn{{{width}}}{{c}}{{{portable_latex(label)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + width - 1}}}"
        start += width
    metrics = (portable_latex(_metric_label(column)) for column in columns)
    return [" & ".join(["", *names, r"\\"]), rules, " & ".join(["System", *metrics, r"Source \\"])]


def _latex_float(table: SurveyTable, lines: list[Line], caption: str) -> str:
    body = []
    for line in lines:
        name = portable_latex(line.system) + (f"~{_cite([line.work])}" if line.work else "")
        # The braces keep a name that opens with a bracket from becoming an argument of the rule above it.
        cells = [f"{{{name}}}", *(_entry(entry, table.letters, _LATEX) for entry in line.entries), _cite(line.sources)]
        body.append(" & ".join(cells) + r" \\")
    used = {note for line in lines for entry in filter(None, line.entries) for note in entry.notes}
    notes = [rf"\textsuperscript{{{letter}}}\,{portable_latex(n)}." for n, letter in table.letters.items() if n in used]
    parts = [r"\begin{table}", r"\centering\footnotesize\setlength{\tabcolsep}{4pt}", caption]
    parts += [rf"\sbox0{{\begin{{tabular}}{{l{'c' * len(table.columns)}l}}", r"\toprule", *_latex_head(table.columns)]
    parts += [r"\midrule", *body, r"\bottomrule", r"\end{tabular}}", _FITTED]
    if notes:
        parts += [r"\smallskip\parbox{\linewidth}{\scriptsize\raggedright", *notes, "}"]
    return "\n".join([*parts, r"\end{table}", ""])


def _latex(table: SurveyTable, name: str) -> str:
    """A float cannot run over a page, so a long table is continued in further ones."""
    label = re.sub(r"[^A-Za-z0-9]+", "-", name)
    text = "% Needs \\usepackage{booktabs}. With \\usepackage{graphicx}, a wide table shrinks to fit.\n"
    for number, start in enumerate(range(0, len(table.lines), _ROWS_A_FLOAT)):
        if number == 0:
            caption = rf"\caption{{{portable_latex(table.caption)}}}\label{{tab:{label}}}\smallskip"
        else:
            caption = r"\addtocounter{table}{-1}\caption[]{Continued.}\smallskip"
        text += _latex_float(table, table.lines[start : start + _ROWS_A_FLOAT], caption)
        if number % _FLOATS_HELD == _FLOATS_HELD - 1:
            text += "\\clearpage\n"
    return text


def markdown(table: SurveyTable) -> str:
    numbers = {work.key: number for number, work in enumerate(table.bibliography.works, 1)}

    def cite(works: list[Work]) -> str:
        return markdown_text(f"[{', '.join(str(numbers[work.key]) for work in works)}]")

    head = ["System", *(markdown_text(f"{benchmark_label(c)} {_metric_label(c)}") for c in table.columns), "Source"]
    rows = [head, ["---", *("--:" for _ in table.columns), "---"]]
    for line in table.lines:
        name = markdown_text(line.system) + (f" {cite([line.work])}" if line.work else "")
        rows.append([name, *(_entry(entry, table.letters, _MARKDOWN) for entry in line.entries), cite(line.sources)])
    parts = [
        markdown_text(table.caption),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        " ".join(f"({letter}) {markdown_text(note)}." for note, letter in table.letters.items()),
        *(f"{cite([work])} {markdown_text(str(work))}" for work in table.bibliography.works),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def check_paths(out: Path | None, bib: Path | None) -> Path | None:
    """Returns where the .bib file goes, if anywhere. A bibliography that someone else wrote is never replaced."""
    if out and out.suffix.lower() not in ENDINGS:
        raise SotakitError(f"{out}: in which format? End its name in {', '.join(ENDINGS)}.")
    if bib and bib.suffix.lower() != ".bib":
        raise SotakitError(f"{bib}: is no name for a bibliography. End --bib in .bib.")
    if bib is None and out and out.suffix.lower() == ".tex":
        bib = out.with_suffix(".bib")
    try:
        is_foreign = bib and bib.is_file() and MARK.encode() not in bib.read_bytes()
    except OSError as error:
        raise SotakitError(f"{bib}: cannot be opened ({error.strerror}). Choose another with --bib.") from error
    if is_foreign:
        raise SotakitError(f"{bib}: exists and was not written by sotakit, so it is left alone. Give another --bib.")
    return bib


def survey_text(table: SurveyTable, out: Path) -> str:
    if out.suffix.lower() == ".csv":
        records = table.records(as_printed=True)
        return csv_text([records[0], *(record.values() for record in records)])
    return _latex(table, out.stem) if out.suffix.lower() == ".tex" else markdown(table)
