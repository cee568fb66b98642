"""Captions, printed numbers, table packages and front matter."""

import pytest
from support.papers import cell, rows


def grid(name="Net"):
    return rf"\begin{{tabular}}{{lc}}Model & F1 \\ Base & 58.0 \\ {name} & 64.1 \\ Top & 70.2\end{{tabular}}"


def env(name, body, arguments=""):
    return rf"\begin{{{name}}}{arguments}{body}\end{{{name}}}"


def table(caption, before=""):
    return env("table", rf"{before}\caption{{{caption}}}\label{{{caption}}}{grid()}")


def part(body, name="minipage"):
    return env(name, body, "{3cm}")


G, PICTURE = grid(), r"\includegraphics{p.png}"


A, B = r"\caption{A}", r"\caption{B}"
RESTART = r"\appendix\setcounter{table}{0}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (G + " Text. " + env("table", G + r"\label{x}") + table("A"), [(None, ""), (None, ""), ("1", "A")]),
        (env("figure", G + A) + table("B"), [(None, "A"), ("1", "B")]),
        (env("table", A + G + r"\caption*{A note.}"), [("1", "A")]),
        (env("table", r"\caption*{A}" + G) + table("B"), [(None, "A"), ("1", "B")]),
        (env("table", r"\caption*{x}" + G + r"\caption*{y}" + G + A), [("1", "A x"), ("1", "A y")]),
        (table("A") + table("Cont.", r"\ContinuedFloat") + table("B"), [("1", "A"), ("1", "A Cont."), ("2", "B")]),
        (table("A") + table("B", r"\addtocounter{table}{-1}"), [("1", "A"), ("1", "B")]),
        (table("A") + env("table", r"\caption*{(continued)}" + G), [("1", "A"), ("1", "A (continued)")]),
        (
            env("table", part(G + A, "subtable") + part(B + G, "subtable") + r"\caption{All}") + table("C"),
            [("1a", "All A"), ("1b", "All B"), ("2", "C")],
        ),
        (
            env("table", r"\caption{All}" + part(r"\subcaption{A}" + G) + rf"\subcaptionbox{{B}}[3cm]{{{G}}}"),
            [("1a", "All A"), ("1b", "All B")],
        ),
        (
            env("table", rf"{A}\subfloat[x]{{{G}}}") + env("table", rf"\ContinuedFloat{A}\subfloat[y]{{{G}}}"),
            [("1a", "A x"), ("1b", "A y")],
        ),
        (env("table", part(A + G) + part(G + B)) + table("C"), [("1", "A"), ("2", "B"), ("3", "C")]),
        (env("figure", part(PICTURE + A) + part(r"\captionof{table}{B}" + G)), [("1", "B")]),
        (env("figure", part(r"\makeatletter\def\@captype{table}" + B + G) + part(PICTURE + A)), [("1", "B")]),
        (env("figure", rf"\ffigbox{{{PICTURE}}}{{{A}}}\capbtabbox{{{G}}}{{{B}}}"), [("1", "B")]),
        (env("table", PICTURE + A + G + B), [("2", "B"), ("1", "A")]),
        (env("center", r"\captionof{table}{A}" + G) + "Text." + table("B"), [("1", "A"), ("2", "B")]),
        (G + env("algorithm", A) + table("B"), [(None, ""), ("1", "B")]),
        (env("longtable", r"a & 1.5 \\", "{lc}") + table("B"), [(None, ""), ("2", "B")]),
        (table("A") + RESTART + r"\renewcommand{\thetable}{S\arabic{table}}" + table("B"), [("1", "A"), ("S1", "B")]),
        (RESTART + r"\def\thetable{\Roman{table}}\setcounter{table}{3}" + table("B"), [("IV", "B")]),
        (
            r"\section{I}" + table("A") + r"\appendix\counterwithin{table}{section}\section{X}\section{Y}" + table("B"),
            [("1", "A"), ("B.1", "B")],
        ),
        (r"\chapter{X}\chapter{Y}" + table("A"), [("2.1", "A")]),
        (r"\ctable[caption={A, too}]{lc}{}{\FL Model & F1 \ML Net & 64.1 \LL}", [("1", "A, too")]),
    ],
)
def test_tables_carry_their_printed_numbers_and_captions(latex, source, expected):
    assert [(found.number, found.caption) for found in latex(source).tables] == expected


def test_references_print_the_same_numbers(latex):
    parts = part(G + A + r"\label{a}", "subtable") + part(G + B + r"\label{b}", "subtable")
    source = env("table", G + r"\label{bare}") + env("table", parts + r"\caption{All}\label{all}") + table("C")
    text = latex(source + r"\appendix\section{X}\label{x} See \ref{b}, \ref{all}, \ref{C} and \ref{x}.").text
    assert "See 1b, 1, 2 and A." in text


def test_ieee_numbers_its_tables_in_roman(read_text):
    paper = read_text(r"\documentclass[conference]{IEEEtran}" + env("document", table("A") + table("B")))
    assert [found.number for found in paper.tables] == ["I", "II"]


def test_a_table_of_text_is_not_called_unread(latex):
    paper = latex(env("table", A + "You are a careful reader. Answer the question below in one short sentence."))
    assert paper.warnings == []


BODY = r"& P & R & F1 \\ Base & 58.0 & 57.1 & 57.5 \\ "
LAST = r"Ours & 64.1 & 63.7 & 63.9 \\"


@pytest.mark.parametrize(
    "source",
    [
        env(
            "longtblr",
            r"Model & Toy & & \\" + BODY + LAST,
            r"[caption={A}, label={t}]{cell{1}{1}={r=2}{}, cell{1}{2}={c=3}{c}, row{Z}={font=\bfseries, bg=gray9}}",
        ),
        env(
            "talltblr",
            r"\SetCell[r=2]{l} Model & \SetCell[c=3]{c} Toy & & \\" + BODY + r"\SetRow{font=\bfseries, azure9}" + LAST,
            r"[caption=A]{colspec={lccc}}",
        ),
        env(
            "NiceTabular",
            r"\CodeBefore \rowcolor{gray!15}{4} \Body \Block{2-1}{Model} & \Block[c]{1-*}<\small>{Toy} & & \\"
            + BODY + r"\RowStyle{\bfseries}" + LAST + r"\CodeAfter \UnderBrace{1-1}{4-4}{9.9}",
            r"{lccc}[caption=A]",
        ),
        r"\tablecaption{A}\tablehead{again}\tabletail{more}"
        r"\tablefirsthead{\multirow{2}{*}{Model} & \multicolumn{3}{c}{Toy} \\}"
        + env("supertabular", BODY + r"\rowcolor{gray}\rowfont{\bfseries}" + LAST, "{lccc}"),
    ],
)  # fmt: skip
def test_spans_captions_and_styles_that_stand_in_options(latex, source):
    paper = latex("Text. " + source)
    (found,) = paper.tables
    assert (found.number, found.caption) == ("1", "A")
    assert rows(found) == [
        ["Model", "Toy"],
        ["P", "R", "F1"],
        ["Base", "58.0", "57.1", "57.5"],
        ["Ours", "64.1", "63.7", "63.9"],
    ]
    assert (cell(found, "Model").rowspan, cell(found, "Toy").colspan) == (2, 3)
    assert [(cell(found, text).bold, cell(found, text).shaded) for text in ("63.9", "57.5")] == [(1, 1), (0, 0)]
    assert "again" not in paper.text and "more" not in paper.text


def test_a_row_span_that_stops_short_of_its_block_is_finished(latex):
    body = (
        r"Data & Model & F1 \\ \hline \multirow{2}{*}{Toy} & a & 1.1 \\ & b & 1.2 \\ & c & 1.3 \\ \hline & Mean & 1.2"
    )
    assert cell(latex(env("tabular", body, "{llc}")).tables[0], "Toy").rowspan == 3


NAMES = ["Ada Quill", "Bo van Reed", "Céline K. Moss"]


@pytest.mark.parametrize(
    "source",
    [
        r"\author{Ada Quill\thanks{Lead.} \\ Fen Works \\ \texttt{a@b.c} \And Bo van Reed \and C\'eline K. Moss}",
        r"\author{Ada Quill$^{1,2}$ \quad Bo van Reed$^1$ \\ \textbf{Céline K. Moss}$^*$ \\ $^1$Fen Works, Low Marsh}",
        r"\author{Ada Quill, Bo van Reed and Céline K. Moss \\ University of Fen, Low Marsh}",
        r"\author[1]{Ada Quill}\author[2]{Bo van Reed}\author{Céline K. Moss}\affil[1]{Fen Works}",
        r"\author{\IEEEauthorblockN{Ada Quill, Bo van Reed}\IEEEauthorblockA{Fen Works}\and"
        r"\IEEEauthorblockN{Céline K. Moss}}",
        env("icmlauthorlist", "".join(rf"\icmlauthor{{{name}}}{{fen}}" for name in NAMES)),
    ],
)
def test_authors(latex, source):
    assert latex("Text.", source).authors == NAMES


@pytest.mark.parametrize(
    ("printed", "date"),
    [("March 4th, 2024", "2024-03-04"), ("4 Mar. 2024", "2024-03-04"), ("May 2023", "2023-05"), (r"\today", None),
     ("03/04/2024", None)],
)  # fmt: skip
def test_date(latex, printed, date):
    assert latex("Text.", rf"\date{{{printed}}}").date == date


def test_only_the_papers_own_real_doi_is_its_link(latex):
    assert latex("Text.", r"\acmDOI{10.1145/42.43}").link == "https://doi.org/10.1145/42.43"
    assert latex("Text.", r"\acmDOI{10.1145/nnnnnnn.nnnnnnn}\author{Anonymous Authors}").link is None
    assert latex(r"\section{Data} See \doi{10.5281/zenodo.1}.").link is None
