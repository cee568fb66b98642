import pytest
from support.papers import cell, rows

BODY = r"Model & F1 \\ \hline Base & 80.1 \\ Ours & 91.2 \\"
GRID = [["Model", "F1"], ["Base", "80.1"], ["Ours", "91.2"]]


@pytest.mark.parametrize(
    "source",
    [
        rf"\begin{{tabular}}[t]{{@{{}}l|c@{{}}}}{BODY}\end{{tabular}}",
        rf"\resizebox{{0.9\linewidth}}{{!}}{{\begin{{tabular}}{{lc}}{BODY}\end{{tabular}}}}",
        rf"\scalebox{{0.8}}{{\begin{{tabular*}}{{\textwidth}}{{lc}}{BODY}\end{{tabular*}}}}",
        rf"\begin{{adjustbox}}{{width=5cm}}\begin{{tabularx}}{{5cm}}{{XX}}{BODY}\end{{tabularx}}\end{{adjustbox}}",
        rf"\begin{{tabu}} to \linewidth {{XX}}{BODY}\end{{tabu}}",
        rf"\begin{{tabular}}{{c}}\begin{{tabular}}{{lc}}{BODY}\end{{tabular}}\end{{tabular}}",
        r"\begin{tabular}{lS[table-format=2.1]}Model & {F1} \\[2pt] \cmidrule(lr){1-2} Base & 80.1 \\ "
        r"\cmidrule(l{2pt}r{2pt}){1-2} \addlinespace[1pt] Ours & \num{91.2}\end{tabular}",
        r"\begin{tabular}{lc}Model & F1 \2pt] Base & 80.1 \tabularnewline Ours & 91.2\end{tabular}",
    ],
)
def test_the_grid_survives_its_wrapping(latex, source):
    (table,) = latex(rf"\begin{{table}}[ht]\centering {source}\caption{{Main results.}}\end{{table}}").tables
    assert (table.caption, rows(table)) == ("Main results.", GRID)
    assert [found.text for found in table.cells if found.header] == ["Model", "F1"]


def tabular(latex, body, preamble=""):
    return latex(rf"Text. \begin{{tabular}}{{lccc}}{body}\end{{tabular}}", preamble).tables[0]


def test_spans_and_stacked_headers(latex):
    table = tabular(
        latex,
        r"\multirow{2}{*}{Model} & \multicolumn{2}{c}{Toy} & Other \\ & P & R & F1 \\ \midrule "
        r"& 1.1 & 1.2 & 1.3 \\ \multirow{-2}{*}{Net} & 2.1 & 2.2 & 2.3",
    )
    places = {text: (c.row, c.col, c.rowspan, c.colspan, c.header) for c in table.cells for text in [c.text]}
    assert places["Model"] == (0, 0, 2, 1, True)
    assert places["Toy"] == (0, 1, 1, 2, True)
    assert places["F1"] == (1, 3, 1, 1, True)
    assert places["Net"] == (2, 0, 2, 1, False)
    assert places["2.3"] == (3, 3, 1, 1, False)


def test_a_row_of_settings_is_a_header(latex):
    table = tabular(latex, r"Shots & 1 & 5 & 10 \\ \hline Net & 50.1 & 60.2 & 70.3")
    assert (cell(table, "5").header, cell(table, "60.2").header) == (True, False)


SCORES = r"Net & 50.1 & 60.2 & 70.3 \\ Ours & 51.4 & 61.7 & 72.6 \\"


@pytest.mark.parametrize(
    ("body", "header_rows"),
    [
        (rf"Width & 0.5 & 1.0 & 3.0 \\ {SCORES}", {0}),
        (rf"& \multicolumn{{3}}{{c}}{{Toy}} \\ \hline Recall@K & 1 & 10 & 100 \\ {SCORES}", {0, 1}),
        (rf"& \multicolumn{{3}}{{c}}{{Kept}} \\ \hline Model & 75\% & 50\% & 25\% \\ {SCORES}", {0, 1}),
        (rf"Depth on A & 3 & 6 & 12 \\ \hline {SCORES} Depth on B & 3 & 6 & 12 \\ {SCORES}", {0, 3}),
        (rf"Model & A & B & C \\ \hline Chance & 10.0 & 25.0 & 50.0 \\ {SCORES}", {0}),
    ],
)
def test_rows_of_numbers_that_name_their_columns(latex, body, header_rows):
    assert {found.row for found in tabular(latex, body).cells if found.header} == header_rows


@pytest.mark.parametrize(
    "source",
    [r"\textbf{91.2}", r"{\bf 91.2}", r"\bfseries 91.2", r"$\mathbf{91.2}$", r"\best{91.2}", r"\boldmath$91.2$"],
)
def test_bold_stays_in_its_cell(latex, source):
    table = tabular(latex, rf"Net & {source} & 80.1", r"\newcommand{\best}[1]{\textcolor{red}{\textbf{#1}}}")
    assert (cell(table, "91.2").bold, cell(table, "80.1").bold) == (True, False)


@pytest.mark.parametrize(
    ("source", "text", "values"),
    [
        (r"\makecell[l]{Top-1\\Acc}", "Top-1 Acc", []),
        (r"\begin{tabular}[c]{@{}c@{}}Top-1\\Acc\end{tabular}", "Top-1 Acc", []),
        (r"$92.9_{\pm0.3}$", "92.9±0.3", [92.9]),
        (r"$92.9_{0.3}$", "92.9_0.3", [92.9]),
        (r"92.9\textsuperscript{2}", "92.9^2", [92.9]),
        (r"92.9\unknown{0.3}", "92.9 0.3", [92.9]),
        (r"92.90.3", "92.9 0.3", [92.9]),
        (r"92.9 +- 0.3", "92.9 ± 0.3", [92.9]),
        (r"\SI{92.9}{\percent}", "92.9 %", [92.9]),
        (r"\phantom{0}\cellcolor[rgb]{.9,.9,.9}$-$2.9\footnote{See 3.5.}", "-2.9", [-2.9]),
        (r"1{,}031.4", "1,031.4", [1031.4]),
        (r"R\&D", "R&D", []),
    ],
)
def test_cell_text(latex, source, text, values):
    found = tabular(latex, rf"Net & {source}").cells[1]
    assert (found.text, [n.value for n in found.numbers if n.role == "value"]) == (text, values)


def test_citation_keys_and_rows_that_begin_with_a_bracket(latex):
    table = tabular(latex, r"Net~\cite{a, b} & 1.5 \\ [CLS] pooling & 2.5")
    assert table.cells[0].citations == ["a", "b"]
    assert rows(table)[1] == ["[CLS] pooling", "2.5"]


def test_longtable_keeps_one_head(latex):
    (table,) = latex(
        r"\begin{longtable}{lc}\caption{Long.}\\ Model & F1 \\ \endfirsthead Model & F1 \\ \endhead "
        r"\multicolumn{2}{r}{continued} \\ \endfoot Base & 80.1 \\ Ours & 91.2 \end{longtable}"
    ).tables
    assert (table.caption, rows(table)) == ("Long.", GRID)


ONE, TWO = (rf"\begin{{tabular}}{{lc}}{name} & 1.5\end{{tabular}}" for name in ("one", "two"))


@pytest.mark.parametrize(
    ("source", "captions"),
    [
        (rf"\caption{{A}}{ONE}\caption{{B}}{TWO}", ["A", "B"]),
        (rf"{ONE}\caption{{A}}{TWO}\caption{{B}}", ["A", "B"]),
        (rf"\subfloat[A]{{{ONE}}}\subfloat[B]{{{TWO}}}\caption{{All}}", ["All A", "All B"]),
        (
            rf"\begin{{minipage}}{{3cm}}\caption{{A}}{ONE}\end{{minipage}}"
            rf"\begin{{minipage}}{{3cm}}{TWO}\caption{{B}}\end{{minipage}}",
            ["A", "B"],
        ),
    ],
)
def test_each_table_of_a_float_gets_its_caption(latex, source, captions):
    assert [table.caption for table in latex(rf"\begin{{table}}{source}\end{{table}}").tables] == captions


def test_a_table_that_is_an_image_keeps_its_caption(latex):
    (table,) = latex(r"\begin{table}\includegraphics{t.png}\caption{Results.}\end{table}").tables
    assert (table.caption, table.cells) == ("Results.", [])


def test_a_tabular_whose_begin_is_lost(latex):
    assert rows(latex(f"Text.\n\n{BODY}\\end{{tabular}}").tables[0]) == GRID


def test_huge_spans_are_bounded(latex):
    table = tabular(latex, r"\multirow{999999999}{*}{a} & \multicolumn{999999999}{c}{1.5} \\ & 2.5")
    assert max(found.colspan for found in table.cells) == 100
    assert cell(table, "a").rowspan == 2
