import contextlib
import gc
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.papers import assert_offsets_hold, document

from sotakit import UnreadablePaper
from sotakit.readers.builder import build
from sotakit.readers.latex import read_latex
from sotakit.readers.source import PackedSource


def test_title_abstract_and_section_tree(latex):
    paper = latex(
        r"\begin{abstract}We do \emph{this}.\end{abstract}\section{One}A\subsection*{Inner}B\section{Two}C",
        r"\title{A \textbf{Bold}\\Title\thanks{Funded.}}",
    )
    assert (paper.title, paper.abstract) == ("A Bold Title", "We do this.")
    one, inner, two = paper.sections
    assert [(s.title, s.level) for s in paper.sections] == [("One", 1), ("Inner", 2), ("Two", 1)]
    assert one.start < inner.start < inner.end == one.end == two.start


@pytest.mark.parametrize(
    ("preamble", "body", "text"),
    [
        ("", "We get 9\\% % not 99.9\nmore", "We get 9% more"),
        ("", "one\\\\% 99.9\ntwo\\\\\\% three", "one two % three"),
        ("", "% \\begin{comment}\nkept \\verb|%| % \\url{a}\nmore \\\\url{b}", "kept % more urlb"),
        ("", r"Score $92.9 \pm 0.3$ at $\alpha=10^{-3}$, AP$_{50}$", "Score 92.9 ± 0.3 at α=10^-3, AP50"),
        ("", r"kept \iffalse gone \ifx a b\fi gone\else shown\fi", "kept shown"),
        (r"\newif\ifdraft \draftfalse", r"\ifdraft 99.9\else final\fi", "final"),
        (r"\newif\ifdraft \drafttrue", r"\ifdraft draft\else 99.9\fi", "draft"),
        ("", "kept \\if 0\nhidden 99.9\n\\fi", "kept"),
        ("", "kept \\begin{comment}\n99.9 { \n\\end{comment}", "kept"),
        ("", r"see \url{http://x.example/a%20b_c} and \verb|50%{|", "see http://x.example/a%20b_c and 50%{"),
        ("", r"Caf\'e na\"{\i}ve ``quoted'' a--b", "Café naïve “quoted” a–b"),
        ("", r"text\vspace{-2.5mm}\vskip 3.5pt\setlength\tabcolsep{4.5pt}\looseness=-1 more", "text more"),
        (r"\newcommand{\sys}[2][big]{Net-#1-#2}", r"\sys{a} \sys[small]{b}", "Net-big-a Net-small-b"),
        (r"\def\pair#1/#2;{#2 then #1}", r"\pair one/two;", "two then one"),
        (r"\newcommand{\b}[1]{<#1>}\let\c\b", r"\c{\b{in}}", "<<in>>"),
        (r"\newcommand{\hide}[1]{}", r"kept\hide{99.9}", "kept"),
        (r"\newenvironment{note}[1]{Note #1:}{.}", r"\begin{note}{A} text\end{note}", "Note A: text."),
        (r"\NewDocumentCommand{\sys}{O{v1} m}{#2 #1}", r"\sys{Net}", "Net v1"),
        (r"\newacronym{ner}{NER}{named entities}", r"do \gls{ner}", "do NER"),
        (r"\newcommand{\outer}{\newcommand{\inner}[1]{(##1)}}", r"\outer\inner{text}", "(text)"),
        ("", "before \\begin{tikzpicture}\\draw (1.5,2.5);\\end{tikzpicture}", "before"),
        ("", "shown\\end{document} hidden", "shown"),
        ("", "odd \ue000cx\ue001\ue002 \x1b[31m marks \ue011", "odd cx marks"),
    ],
)
def test_text(latex, preamble, body, text):
    assert latex(body, preamble).text.strip() == text


def test_citations_and_forward_references(latex):
    paper = latex(
        r"Café 日本語 🙂 \citep[p.~3]{a,b} see Table~\ref{t} and \cite{a}."
        r"\begin{table}\caption{C}\label{t}\begin{tabular}{ll}x&1\end{tabular}\end{table}"
        r"\begin{thebibliography}{9}\bibitem{a} First work.\end{thebibliography}"
    )
    assert "[1][2] see Table 1 and [1]." in paper.text
    assert [span.target for span in paper.spans] == ["a", "b", "t", "a"]
    assert [(entry.key, entry.text) for entry in paper.references] == [("a", "First work.")]
    assert "First work" not in paper.text


@pytest.mark.parametrize(
    "preamble",
    [
        r"\def\loop{\loop}",
        r"\def\loop{x\loop\loop}",
        r"\def\loop{{\loop}}",
        r"\def\grow#1{\grow{#1#1}}\def\loop{\grow{x}}",
        r"\def\grow#1{\grow{{#1}{#1}}}\def\loop{\grow{x}}",
        r"\def\loop{\def\again{\loop}\again}",
    ],
)
def test_a_macro_loop_is_dropped_with_a_warning(latex, preamble):
    paper = latex("Before.\n\n\\loop\n\nAfter \\sys.", preamble + r"\def\sys{Net}")
    assert "Before." in paper.text
    assert "After Net." in paper.text
    assert any("budget" in warning for warning in paper.warnings)


def test_an_unclosed_brace_swallows_nothing(latex):
    paper = latex(
        "\\section{One} text \\label{oops\n\\section{Two} kept here"
        + " x $y$" * 80
        + "} } \\textbf{and \\section{Three} z"
    )
    assert [section.title for section in paper.sections] == ["One", "Two", "Three"]
    assert "kept here" in paper.text


def test_a_fragment_without_a_document_is_read(read_text):
    assert read_text(r"\section{Results} We reach 91.2.").text == "Results\n\nWe reach 91.2.\n\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read_text, encoding, newline):
    source = document("Café 92.9 ± 0.3 % gone\n\nNext").replace("\n", newline)
    assert read_text(source.encode(encoding)).text == "Café 92.9 ± 0.3\n\nNext\n\n"


def test_an_accent_stored_apart_is_joined_to_its_letter(latex):
    body = r"Pokémon \cite{müller} \begin{tabular}{ll} Model & Café \\ Ours & 91.2 \end{tabular}"
    paper = latex(unicodedata.normalize("NFD", body))
    assert paper.text == latex(body).text
    assert "Pokémon [1]" in paper.text
    assert paper.tables[0].cells[1].text == "Café"
    assert_offsets_hold(paper)


PIECES = [
    *"{}[]&$^_~#%* \n",
    *["\\\\", "\n\n", "word", "91.2", "-3", "#1", "##", "\\a", "\\def\\a", "\\newcommand", "\\let", "\\ifx", "\\ifnum"],
    *["\\else", "\\fi", "\\iffalse", "\\section", "\\caption", "\\label", "\\cite{k}", "\\ref{k}", "\\input", "\\item"],
    *[
        "\\multirow{2}{*}",
        "\\multirow{-3}",
        "\\multicolumn{2}{c}",
        "\\hline",
        "\\textbf",
        "\\'",
        "\\endhead",
        "\\title",
    ],
    *[f"\\{side}{{{name}}}" for side in ("begin", "end") for name in ("tabular", "table", "abstract", "minipage")],
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_damage_is_read_with_true_offsets_or_refused(pieces):
    with contextlib.suppress(UnreadablePaper):
        assert_offsets_hold(build(read_latex("Some text. " + "".join(pieces), "main.tex", PackedSource({})), "id"))


@pytest.mark.parametrize("collecting", [True, False])
def test_the_garbage_collector_is_left_as_it_was_found(collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        with pytest.raises(UnreadablePaper, match="cut off"):
            read_latex(r"\begin{document} Text", "main.tex", PackedSource({}))
        assert gc.isenabled() == collecting
    finally:
        gc.enable()
