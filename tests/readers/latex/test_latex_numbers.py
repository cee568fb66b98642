"""A cell's number is the one that the compiled paper shows."""

import zipfile

import pytest
from support.papers import cell, document, rows, write

import sotakit
from sotakit.paper.numbers import cell_values
from sotakit.readers import PaperInput, digest, read_with_parts

PREAMBLE = r"""
\definecolor{paper}{RGB}{255,255,255}\colorlet{unseen}{paper}
\newcommand{\tint}[1]{\pgfmathsetmacro{\k}{(#1-50)*2}\edef\go{\noexpand\cellcolor{teal!\k}}\go#1}
\newcommand{\glow}[1]{\pgfmathparse{#1/2}\ifdim\pgfmathresult pt>30pt\color{white}\fi\cellcolor{red!\pgfmathresult}#1}
\newcommand{\warm}[1]{\FPeval{\k}{round(#1*0.7,0)}\ifnum\k>20 \cellcolor{red!\k}\fi #1}
\newcommand{\band}[1]{\ifdimcomp{#1pt}{>}{90pt}{high}{\ifdimless{#1pt}{10pt}{low}{#1}}}
\newcommand{\signed}[1]{\ifthenelse{\lengthtest{#1pt > 0pt}}{+#1}{#1}}
\NewDocumentCommand{\res}{s m o}{\IfBooleanTF{#1}{\textbf{#2}}{#2}\IfValueT{#3}{$_{\pm #3}$}}
\newcommand{\store}[2]{\expandafter\def\csname score#1\endcsname{#2}}\store{A}{64.1}
\newtoggle{long}\togglefalse{long}
"""


def table_of(latex, body, columns="lcc", preamble=PREAMBLE):
    return latex(rf"Text. \begin{{tabular}}{{{columns}}}{body}\end{{tabular}}", preamble).tables[0]


@pytest.mark.parametrize(
    ("source", "value"),
    [
        *((rf"61{space}407", "61407") for space in (r"\,", "~", r"\;", r"\ ", r"\thinspace ", r"{\,}")),
        (r"$\mathbf{1\,061\,407}$", "1061407"),
        *((minus, "-731") for minus in ("$- 731$", r"$\mathbf{- 731}$", r"$-\,731$", r"\textminus 731", "-- 731")),
        (r"$64 .1$", "64.1"),
        (r"$4.1 \times 10^{- 3}$", "4.1e-3"),
        *(
            (source, "64.1")
            for source in (
                r"64$\cdot$1", r"64\textperiodcentered1", r"$^2$64.1", r"\textsuperscript{b}64.1", r"64.1$^{.4}$",
                r"\textbf{64.1}$_{.4}$", r"64.1\raisebox{1ex}{2}", r"$64.1${\tiny 4}", r"64.1\missing{4}",
                r"64.1{\fontsize{5}{6}\selectfont 4}", r"64.1\TblrNote{a}", r"64.\textit{1}",
                r"\textcolor{white}{1}64.1", r"{\color{white}1,0}64.1", r"64.1\textcolor[HTML]{FFFFFF}{7}",
                r"\textcolor[rgb]{1,1,1}{$-$}64.1", r"\textcolor{unseen}{1}64.1", r"\color{white}1\color{black}64.1",
                r"\textcolor{white}{1} 64.1", r"\texttransparent{0}{1}64.1",
                r"\cellcolor{gray}\textcolor{white}{1}64.1",
                r"\cellcolor{black}\textcolor{white}{64.1}", r"\colorbox{blue}{\color{white}64.1}",
                r"\sout{63.0} 64.1", r"$\cancel{63.0}$ 64.1", r"\replaced[id=a]{64.1}{63.0}", r"\st{63.0}64.1",
                r"\DIFdelFL{63.0}\DIFaddFL{64.1}", r"\tint{64.1}", r"\glow{64.1}", r"\warm{64.1}", r"\band{64.1}",
                r"\res*{64.1}", r"\res{64.1}[4]", r"\csname scoreA\endcsname", r"\iftoggle{long}{63.0}{64.1}",
                r"$\mathcolor{red}{64.1}$", r"\fcolorbox[rgb]{1,0,0}{0,1,0}{64.1}", r"\pgfmathprintnumber[fixed]{64.1}",
            )
        ),
        (r"\signed{-0.5}", "-0.5"),
    ],
)  # fmt: skip
def test_a_cell_holds_the_printed_number(latex, source, value):
    found = table_of(latex, rf"Net & {source} & 1.5").cells[1]
    assert [number.plain for number in cell_values(found.text)] == [value]


def test_white_on_white_is_no_cell_and_white_on_colour_is(latex):
    row = r"Net & \textcolor{white}{64.1} & 1.5"
    assert rows(table_of(latex, row)) == [["Net", "1.5"]]
    assert rows(table_of(latex, rf"\rowcolor{{black}} {row}")) == [["Net", "64.1", "1.5"]]
    assert rows(table_of(latex, row, r"l>{\columncolor{black}}cc")) == [["Net", "64.1", "1.5"]]


def test_numbers_in_a_sentence(latex):
    text = latex(r"It scores 61\,407 and $- 731$, then \sout{63.0} 64.1 at $a - 2$.").text
    assert "It scores 61407 and -731, then 64.1 at a - 2." in text


@pytest.mark.parametrize(
    ("columns", "row", "text"),
    [
        (r"lr@{.}l", "64 & 1", "64.1"),
        (r"l*{2}{r@{$\,\pm\,$}l}", "64.1 & 0.4", "64.1 ± 0.4"),
        (r"lccc", r"64.1 & $\pm$ & 0.4", "64.1 ± 0.4"),
        (r"p{2cm}Hc", "63.0 & 64.1", "64.1"),
        (r"lc", ".641.004", ".641 .004"),
    ],
)
def test_columns_that_split_or_hide_a_number(latex, columns, row, text):
    hidden = r"\newcolumntype{H}{>{\setbox0=\hbox\bgroup}c<{\egroup}@{}}"
    assert rows(table_of(latex, f"Net & {row}", columns, hidden)) == [["Net", text]]


def test_a_computed_number_is_not_guessed(latex):
    paper = latex(r"\begin{table}\caption{A}\begin{tabular}{lc}Net & \fpeval{64.1-60}\end{tabular}\end{table}")
    assert rows(paper.tables[0]) == [["Net", "⁇"]]
    assert "table 1 has numbers that LaTeX computes" in paper.warnings[0]


GRID = [["System", "Dev", "Test"], ["Base", "58.0", "57.5"], ["Ours (large)", "64.1", "63.9"]]
CSV = "System,Dev,Test\nBase,58.0,57.5\nOurs (large),64.1,63.9\n"
HEAD = r"System & Dev & Test \\ \hline"


def read(folder, body, preamble="", **files):
    files = {name.replace("_", "."): content for name, content in files.items()}
    return sotakit.read(write(folder, {"p.tex": document(body, preamble), **files}) / "p.tex")


@pytest.mark.parametrize(
    "source",
    [
        r"\csvautotabular{r.csv}",
        r"\csvautobooktabular[separator=semicolon]{s.csv}",
        r"\csvautotabular{made.csv}",
        rf"\csvreader[tabular=lcc, table head={HEAD}]{{r.csv}}{{Dev=\dev}}{{\csvcoli & \dev & \csvcoliii}}",
        rf"\begin{{tabular}}{{lcc}}{HEAD}\csvreader[head to column names]{{r.csv}}{{}}{{\\\System & \Dev & \Test}}"
        r"\end{tabular}",
        r"\pgfplotstabletypeset[col sep=comma]{r.csv}",
        r"\pgfplotstableread[col sep=semicolon]{s.csv}\scores \pgfplotstabletypeset{\scores}",
        "\\pgfplotstabletypeset[columns={m,Dev,Test}, columns/m/.style={string type, column name=System}]{\n"
        "Test m Seed Dev\n57.5 Base 1 58.0\n63.9 {Ours (large)} 2 64.1\n}",
        r"\pgfplotstabletypeset[col sep=&, row sep=\\]{System & Dev & Test \\ Base & 58.0 & 57.5 \\ "
        r"Ours (large) & 64.1 & 63.9 \\}",
        r"\DTLloaddb{db}{r.csv}\DTLdisplaydb{db}",
        rf"\DTLloaddb{{db}}{{r.csv}}\begin{{tabular}}{{lcc}}{HEAD}"
        r"\DTLforeach{db}{\s=System,\d=Dev,\t=Test}{\s & \d & \t \\}\end{tabular}",
    ],
)
def test_a_table_typeset_from_data(tmp_path, source):
    made = f"\\begin{{filecontents*}}{{made.csv}}\n{CSV}\\end{{filecontents*}}"
    body = rf"\begin{{table}}\caption{{Scores.}}{source}\end{{table}}"
    paper = read(tmp_path, body, made, r_csv=CSV, s_csv=CSV.replace(",", ";"))
    (table,) = paper.tables
    assert (table.caption, rows(table), paper.warnings) == ("Scores.", GRID, [])
    assert cell(table, "Dev").header


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\csvautotabular{gone.csv}", "'gone.csv' is not in the source's folder"),
        (r"\csvautotabular{../r.csv}", "'../r.csv' is not in the source's folder"),
        (r"\csvautotabular[filter equal={\csvcoli}{Base}]{r.csv}", "selects or computes"),
        (r"\pgfplotstabletypeset[col sep=comma, columns/Dev/.style={multiply by=100}]{r.csv}", "selects or computes"),
        (r"\csvautotabular[separator=semicolon]{r.csv}", "its data is parted by ','"),
        (r"\includegraphics{scores.png}", "it is an image"),
    ],
)
def test_a_table_that_cannot_be_read_is_named(tmp_path, source, cause):
    write(tmp_path, {"r.csv": CSV})
    paper = read(tmp_path / "paper", rf"\begin{{table}}\caption{{Scores.}}{source}\end{{table}}", r_csv=CSV)
    assert [(table.number, table.cells) for table in paper.tables] == [("1", [])]
    assert cause in paper.warnings[0]
    assert paper.warnings[-1].startswith("table 1 could not be read")


STYLE = r"""\ProvidesPackage{lab}\RequirePackage{more}
\newif\ifdraft\ifdraft\newcommand{\net}{Draft}\else\newcommand{\net}{Heron}\fi
\def\lab@pm{\pm}\newcommand{\err}[1]{$_{\lab@pm #1}$}
\renewcommand{\small}{\@setfontsize\small{9}{10}}\def\banner{\vskip 2pt \@title 12}
\def\And{\end{tabular}\begin{tabular}{c}} Stray words.
"""
USES_STYLE = r"\banner\begin{tabular}{lc}Model & \data \\ \small\net & 64.1\err{4}\end{tabular}"


def test_macros_of_the_authors_own_style_files(tmp_path):
    paper = read(tmp_path, USES_STYLE, r"\usepackage[final]{url,lab}", lab_sty=STYLE, more_sty=r"\def\data{Toy}")
    assert rows(paper.tables[0]) == [["Model", "Toy"], ["Heron", "64.1± 4"]]
    assert "Stray" not in paper.text and "12" not in paper.text


@pytest.mark.parametrize("name", ["lab.sty", "r.csv"])
def test_style_and_data_files_are_parts_of_the_paper(tmp_path, name):
    read(tmp_path, r"Text \csvautotabular{r.csv}", r"\usepackage{lab}", lab_sty=STYLE, r_csv=CSV)
    path = tmp_path / "p.tex"
    _, parts = read_with_parts(PaperInput(id="p", path=path))
    before = digest(path, parts)
    write(tmp_path, {name: "changed"})
    assert digest(path, parts) != before


def test_an_archive_keeps_its_data_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr("p.tex", document(r"Text \csvautotabular{data/r.csv}"))
        archive.writestr("data/r.csv", CSV)
    assert rows(sotakit.read(tmp_path / "p.zip").tables[0]) == GRID


def test_data_that_is_only_plotted_gives_no_warning(tmp_path):
    assert read(tmp_path, r"Text \pgfplotstableread{gone.dat}\curve").warnings == []
