import json
import random
import shutil
import zipfile

import pytest
from support.fake_server import results, row
from support.papers import cell, document, write
from support.pdf_maker import BOLD, ENTRIES, FILLER, LEFT, RESULTS, Pdf, paper
from support.running import command, only

import sotakit
from sotakit import SotakitError
from sotakit.bundles import checksums
from sotakit.paper import Reference
from sotakit.readers.citations import describe
from sotakit.readers.reference_lines import Listed
from sotakit.resources import shipped
from sotakit.taggers.references.features import PUBLISHED, matrix
from sotakit.taggers.references.lines import Line
from sotakit.taggers.references.rules import by_rules
from sotakit.taggers.references.tagger import Gate, certainty
from sotakit.training.references.typesetting import typeset

NUMBERED = [f"[{number}] {entry}" for number, entry in enumerate(ENTRIES, 1)]


def texts(found):
    return [entry["text"] for entry in found["entries"]]


@pytest.fixture
def pdf():
    made = Pdf()
    made.text(LEFT, 70, "A Short Note", BOLD, 16)
    made.paragraph(LEFT, 110, FILLER * 3, 400)
    return made


def test_entries_across_columns_and_pages_end_before_the_appendix(tmp_path):
    file = paper(tmp_path / "paper.pdf")
    found, text = json.loads(command("references", file, "--json").stdout), sotakit.read(file).text
    assert texts(found) == ENTRIES == [text[entry["start"] : entry["end"]] for entry in found["entries"]]
    assert [(entry["page"], entry["year"]) for entry in found["entries"]] == [
        (2, 2018), (2, 2019), (2, 2019), (2, 2020), (3, 2021),
    ]  # fmt: skip
    assert found["method"] == "tagger" and 0.9 < found["confidence"] <= 1


@pytest.mark.parametrize(
    "heading", ["7 References", "BIBLIOGRAPHY", "Literaturverzeichnis", "Références", "Bibliografía"]
)
@pytest.mark.parametrize("indent", [0, 11])
def test_headings_in_other_languages_and_flush_left_lists(pdf, tmp_path, heading, indent):
    pdf.references(LEFT, 200, heading=heading, indent=indent, width=400)
    assert texts(sotakit.references(pdf.save(tmp_path / "a.pdf"))) == ENTRIES


def test_a_numbered_list_needs_no_heading(pdf, tmp_path):
    pdf.references(LEFT, 200, NUMBERED, heading=None, width=400)
    assert texts(sotakit.references(pdf.save(tmp_path / "a.pdf"))) == NUMBERED


def test_a_float_and_a_footnote_inside_the_list_are_no_entries(pdf, tmp_path):
    pdf.references(LEFT, 200, NUMBERED[:3], width=400)
    pdf.text(LEFT, 700, "1 The code came out in 2020, see pp. 3-4.", size=7.5)
    pdf.page()
    y = pdf.table(LEFT, 70, [RESULTS[0], ["Gates [4]", "1.5", "2.5", "3.5"]], (125, 168, 206))
    pdf.references(LEFT, pdf.paragraph(LEFT, y, "Table 1: A late table from 2019.") + 14, NUMBERED[3:], None, width=400)
    file = pdf.save(tmp_path / "a.pdf")
    assert texts(sotakit.references(file)) == NUMBERED
    assert cell(sotakit.read(file).tables[0], "Gates [4]").citations == ["b3"]


def test_a_paper_without_references_gives_an_empty_list(pdf, tmp_path):
    pdf.paragraph(LEFT, pdf.heading(LEFT, 200, "References"), FILLER * 3, 400)  # a section about pronouns, say
    done = command("references", pdf.save(tmp_path / "a.pdf"), "--json")
    assert (done.returncode, json.loads(done.stdout)) == (0, {"entries": [], "method": "none", "confidence": None})


def test_the_published_features_of_three_lines():
    lines = [
        Line("[1] Falk, E. (2019). Names.", 1, 70, 280, 100, 110, 10),
        Line("doi:10.1234/abc", 1, 82, 200, 112, 121, 9),
        Line("Noor, M. 2020", 2, 50, 150, 60, 70, 10),
    ]
    found = dict(zip(PUBLISHED, matrix(lines, list(PUBLISHED)).T.tolist(), strict=True))
    expected = {
        "x0_rel_page": [0, 12, 0], "dx_prev": [0, 12, -32], "indent_delta_prev": [0, 12, 0],
        "indent_delta_next": [-12, 0, 0], "dy_gap": [0, 2, 0], "dy_from_prev": [0, 12, 0], "dy_to_next": [12, 0, 0],
        "same_page_prev": [0, 1, 0], "same_page_next": [1, 0, 0], "is_first": [1, 0, 0], "dfont": [0, -1, 1],
        "prev_len_chars": [0, 27, 15], "starts_numbered": [1, 0, 0], "starts_author_date": [0, 0, 1],
        "early_year_paren": [1, 0, 0], "prev_ends_period": [0, 1, 0], "prev_ends_doi": [0, 0, 1],
    }  # fmt: skip
    assert len(found) == 29 and {name: found[name] for name in expected} == expected


def test_the_gates_score_and_map():
    import numpy as np

    probabilities = np.array([1, 0.1, 0.8, 0])
    assert certainty(probabilities) == pytest.approx(1 - 2 * 0.3 / 2)
    assert Gate(1, [0, 0.5, 0.9], [0, 0.6, 1], 0.9).expected_precision(probabilities) == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("rule", "label", "indent", "gap"), [("numbering", "{}. ", 0, 0), ("indent", "", 12, 0), ("spacing", "", 0, 6)]
)
def test_each_rule(rule, label, indent, gap):
    lines = []
    for number in range(1, 5):
        top = number * (24 + gap)
        lines.append(Line(label.format(number) + "some words", 1, 70, 300, top, top + 10, 10))
        lines.append(Line("more words", 1, 70 + indent, 300, top + 12, top + 22, 10))
    applied, starts = by_rules(lines)
    assert (applied, starts.tolist()) == (rule, [True, False] * 4)


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(shipped("models", "references"), tmp_path / "bundle")


def edit(bundle, name, **changes):
    data = json.dumps(json.loads((bundle / name).read_text()) | changes).encode()
    sums = json.loads((bundle / "checksums.json").read_text()) | checksums({name: data})
    write(bundle, {name: data, "checksums.json": json.dumps(sums)})


def test_when_the_gate_declines_the_rules_answer_and_say_so(bundle, tmp_path):
    edit(bundle, "gate.json", threshold=1.1, rule_precision={"indent": 0.75})
    found = sotakit.references(paper(tmp_path / "a.pdf"), tagger=bundle)
    assert (texts(found), found["method"], found["confidence"]) == (ENTRIES, "rules", 0.75)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda b: edit(b, "onnx/tagger.json", feature_keys=["dfont", "moon_phase"]), "asks for moon_phase"),
        (lambda b: edit(b, "onnx/tagger.json", feature_keys=["dfont"]), "does not map 1 features"),
        (lambda b: edit(b, "onnx/tagger.json", format_version=2), "has format 2"),
        (lambda b: edit(b, "gate.json", temperature=0), "positive temperature"),
        (lambda b: write(b, {"onnx/tagger.onnx": b"x"}), "onnx/tagger.onnx does not match its checksum"),
        (lambda b: (b / "gate.json").unlink(), "gate.json is missing"),
    ],
)
def test_a_bad_bundle_is_refused_by_name(bundle, tmp_path, damage, said):
    damage(bundle)
    with pytest.raises(SotakitError, match=said):
        sotakit.references(paper(tmp_path / "a.pdf"), tagger=bundle)


def lines_file(listed):
    geometry = ("text", "page", "x0", "x1", "y_top", "y_bottom", "font_size")
    rows = (
        dict(zip(geometry, (ln.text, ln.page, ln.x0, ln.x1, ln.top, ln.bottom, ln.size), strict=True))
        | {"label": "start" if start else "continuation"}
        for ln, start in zip(listed.lines, listed.starts, strict=True)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


def typeset_entries(seed):
    return typeset(Listed([Line(entry) for entry in ENTRIES * 2], [True] * 10), random.Random(seed))


def test_given_lines_in_many_layouts_are_split_without_their_labels(tmp_path):
    right = 0
    for seed in range(20):
        listed = typeset_entries(seed)
        unlabelled = lines_file(Listed(listed.lines, [False] * len(listed.lines)))
        content = '{"text": "17", "label": "other"}\n' + unlabelled
        found = sotakit.references(write(tmp_path, {"lines.jsonl": content}) / "lines.jsonl")
        right += [entry["lines"][0] for entry in found["entries"]] == [n for n, s in enumerate(listed.starts) if s]
    assert right >= 18


@pytest.mark.parametrize(
    "line", ['{"x0": 3}', '{"text": "a", "x0": NaN}', '{"text": "a", "label": "begin"}', "[1]", "{"]
)
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(SotakitError, match=r"lines\.jsonl: line 2"):
        sotakit.references(write(tmp_path, {"lines.jsonl": '{"text": "a"}\n' + line}) / "lines.jsonl")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ENTRIES[2], (2019, "10.1234/jop.2019.42", None)),
        ("[3] M. Noor. Gates. In Proc. of Spans, pages 1929–1958, 2014.", (2014, None, None)),
        ("Noor, M. (2020). The 1984 corpus. CoRR, abs/2001.01234v2.", (2020, None, "2001.01234")),
        ("M. Noor. Gates. arXiv:2012.00001. https://example.org/2021/a", (None, None, "2012.00001")),
    ],
)
def test_only_a_printed_year_doi_or_arxiv_id_is_given(text, expected):
    describe(work := Reference("key", text))
    assert (work.year, work.doi, work.arxiv) == expected


TABLE = r"""\section{Results}\begin{table}\caption{F1 on the CoNLL 2003 test set.}\begin{tabular}{lc}
Model & F1 \\ \hline Biaffine~\cite{falk} & 92.17 \\ Ours & \textbf{93.62} \end{tabular}\end{table}"""
ITEM = r"""\begin{thebibliography}{1}\providecommand{\natexlab}[1]{#1}
\bibitem[{Falk(2019)}]{falk} Eva Falk. 2019\natexlab{a}. \newblock A biaffine view. arXiv:1906.01234.
\end{thebibliography}"""
BIB = r"""@string{x = "y"} @article{unused, title={No}, year=2001}
@Article{Falk, author = "Falk, Eva", title = {A {biaffine} view, 100% new}, year = 2019, eprint={1906.01234}}"""
BIBLATEX = r"""\entry{falk}{article}{}\name{author}{1}{}{{{hash=1}{family={Falk},given={Eva}}}}
\field{title}{A biaffine view}\field{year}{2019}\verb{eprint}
\verb 1906.01234
\endverb\endentry"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>See <ref type="bibr" target="#b0">[7]</ref>.</p>
<figure type="table"><figDesc>F1 on the CoNLL 2003 test set.</figDesc>
<table><row><cell>Model</cell><cell>F1</cell></row>
<row><cell>Biaffine [7]</cell><cell>92.17</cell></row><row><cell>Ours</cell><cell>93.62</cell></row></table>
</figure></body><back><listBibl><biblStruct xml:id="b0"><title>A biaffine view</title>
<idno type="arXiv">1906.01234</idno>
<date when="2019-06-01"/></biblStruct></listBibl></back></text></TEI>"""
SOURCES = {
    "bibitem": {"main.tex": document(TABLE + ITEM)},
    "bbl": {"main.tex": document(TABLE + r"\bibliography{gone}"), "main.bbl": ITEM},
    "bib": {"main.tex": document(TABLE + r"\bibliography{gone, refs/all}"), "refs/all.bib": BIB},
    "biblatex": {"main.tex": document(TABLE, r"\addbibresource{gone.bib}"), "main.bbl": BIBLATEX},
    "tei": {"main.tei.xml": TEI},
}


@pytest.mark.parametrize("kind", [*SOURCES, "zip", "pdf"])
def test_a_cited_row_is_someone_elses_and_says_whose(kind, tmp_path, server, prompted):
    if kind == "zip":
        with zipfile.ZipFile(source := tmp_path / "a.zip", "w") as archive:
            for name, content in SOURCES["bib"].items():
                archive.writestr(name, content)
    else:
        source = paper(tmp_path / "a.pdf") if kind == "pdf" else write(tmp_path / "a", SOURCES[kind])
    server.script(results(row("92.17"), row("93.62")))
    run = sotakit.Run(prompted(source))
    theirs, ours = sorted(only(run).results, key=lambda result: result.score)
    (work,) = theirs.cites
    assert (theirs.own, ours.own, ours.cites) == (False, True, [])
    assert (work.year, work.arxiv) == (2019, "1906.01234") and "A biaffine view" in work.text
    assert "biaffine view" not in run.paper(only(run).paper).text


def test_a_citation_that_fits_two_entries_resolves_to_neither(latex):
    items = "".join(rf"\bibitem{{{key}}} Eva Falk. 2019. On {key}." for key in "ab") + r"\bibitem{c} Mia Noor. 2020. C."
    grid = r"\begin{tabular}{lc} Falk (2019) & 1.5 \\ Noor, 2020 & 2.5 \end{tabular}"
    (table,) = latex(grid + rf"\begin{{thebibliography}}{{9}}{items}\end{{thebibliography}}").tables
    assert [c.citations for c in table.cells if c.col == 0] == [[], ["c"]]


def test_a_bibliography_that_cannot_be_read_costs_only_a_warning(tmp_path):
    found = sotakit.read(write(tmp_path, SOURCES["bbl"] | {"main.bbl": "{" * 500 + "x" + "}" * 500}) / "main.tex")
    assert found.tables and "main.bbl was not read" in found.warnings[0]


def test_training_makes_a_bundle_that_splits_new_lists(tmp_path):
    pytest.importorskip("torch")
    corpus = write(
        tmp_path / "corpus", {f"p{seed}/lines.jsonl": lines_file(typeset_entries(seed)) for seed in range(40)}
    )
    out = sotakit.train_references(corpus, tmp_path / "out", epochs=4, jobs=1)
    assert json.loads((out / "onnx/tagger.json").read_text())["training"]["test_f1"] > 0.8
    assert texts(sotakit.references(paper(tmp_path / "a.pdf"), tagger=out)) == ENTRIES
    with pytest.raises(SotakitError, match="was not made by `train references`"):
        sotakit.train_references(corpus, corpus)


def test_a_tight_list_keeps_its_entries_of_one_line_apart(pdf, tmp_path):
    entries = [
        "O. Park. Names in context, and what a parser makes of them when nobody is there to help it along with a "
        "lexicon. Journal of Parsing, 4(2):1-30, 2019.",
        "Namebank. https://example.org/names.",
        "Gridkit, 2022.",
        "K. Lund and M. Noor. Tagging spans with recurrent networks, very little data and a good deal of patience. In "
        "Proceedings of the Workshop on Spans, pages 11-19, 2018.",
        "Spanview. https://example.org/spanview.",
    ]
    y = pdf.heading(LEFT, 230, "References")
    for entry in entries:
        y = pdf.paragraph(LEFT, y, entry, 400, 10, indent=10) - 6
    assert texts(sotakit.references(pdf.save(tmp_path / "a.pdf"))) == entries
