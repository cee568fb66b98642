"""`sotakit table`. Compiling it needs pdflatex and bibtex on PATH."""

import csv
import json
import re
import shutil
import subprocess

import pypdfium2
import pytest
from support.boarding import FIELD, labelled_run, table
from support.papers import document, write
from support.publishing import NASTY, NASTY_TEX
from support.running import command

import sotakit
from sotakit import SotakitError

needs_tex = pytest.mark.skipif(not all(map(shutil.which, ("pdflatex", "bibtex"))), reason="TeX is not on PATH")
COMMANDS = r"\input{secret} }{ ~^ é α"


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return labelled_run(tmp_path_factory.mktemp("field"), FIELD)


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    names = {"dataset": f"Toy {COMMANDS}", "metric": f"F1 {NASTY}", "setting": COMMANDS}
    lines = ("Model & Toy", rf"=Old {NASTY_TEX}~\cite{{wren}} & 70.1", r"{[red]} Newer & 72.3 $\pm$ 0.4")
    return labelled_run(tmp_path_factory.mktemp("marked"), {"a,b}": (f"{NASTY_TEX} 语", table(*lines, **names))})


def compiled(tex):
    """The text of each page, of a document that LaTeX and BibTeX make without a complaint."""
    has_works = tex.with_suffix(".bib").exists()
    body = rf"\input{{{tex.stem}}}" + rf"\clearpage\bibliographystyle{{plain}}\bibliography{{{tex.stem}}}" * has_works
    write(tex.parent, {"main.tex": document(body, r"\usepackage{booktabs,graphicx}"), "secret.tex": "LEAKED"})
    latex = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "main"]
    for line in [latex, ["bibtex", "main"], latex, latex] if has_works else [latex]:
        done = subprocess.run(line, cwd=tex.parent, capture_output=True, text=True, errors="replace", check=False)
        assert done.returncode == 0 and "Warning--" not in done.stdout, done.stdout
    assert not re.search("undefined|too large|multiply", done.stdout)
    with pypdfium2.PdfDocument(tex.parent / "main.pdf") as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def test_records_hold_a_system_each_with_its_settings_as_notes(field):
    records = json.loads(command("table", field.path, "--dataset", "MMLU", "--dataset", "gsm8k", "--json").stdout)
    assert [(r["system"], r["MMLU Accuracy"], r["GSM8K Accuracy"]) for r in records] == [
        ("Heron", 70.1, 55.0), ("Ibis", 72.4, 50.2), ("Llama 2 13B", 54.8, 28.7), ("LLaMA2-7B", 45.3, 16.0),
        ("Stork", 99.0, 98.0), ("Wren", 60.5, None),
    ]  # fmt: skip
    assert [r["MMLU Accuracy notes"] for r in records[-3:]] == [
        "5-shot", "5-shot; doubtful, to be checked in the paper", "0-shot",
    ]  # fmt: skip
    assert "another paper gives another number" in records[3]["GSM8K Accuracy notes"]


def test_a_score_is_shown_as_its_paper_prints_it(tmp_path):
    papers = {
        "a": ("A", table("Model & Toy", "Old & 81.50", "Mid & 82", "New & 83.0")),
        "b": ("B", table("Model & Toy", "Other & 0.840")),
    }
    run, printed = labelled_run(tmp_path, papers), ["0.840", "83.0", "82", "81.50"]
    assert re.findall(r"\d[\d.]*", command("table", run.path, "--dataset", "Toy").stdout) == printed
    assert [record["Toy Accuracy"] for record in sotakit.table(run, dataset="Toy", as_printed=True)] == printed
    assert [record["Toy Accuracy"] for record in sotakit.table(run, dataset="Toy")] == [84, 83, 82, 81.5]


def test_markdown_has_the_best_in_bold_and_never_a_doubtful_number(field, tmp_path):
    sotakit.table(field, tmp_path / "t.md", dataset=["MMLU", "CoNLL03"])
    text = (tmp_path / "t.md").read_text("utf-8")
    assert sorted(re.findall(r"\*\*(.*?)\*\*", text)) == ["2.5", "72.4", "93.5", "94.5"]
    assert "may not be comparable" in text and "https://arxiv.org/abs/2307.01234" in text


def test_filters_choose_columns_and_rows(field):
    (record,) = sotakit.table(field, dataset="AIME", top=1)
    assert (record["AIME24 Accuracy"], record["AIME 2025 Accuracy"]) == (30, 20)
    assert [r["MMLU Accuracy"] for r in sotakit.table(field, dataset="MMLU", setting="zero-shot")] == [80, 60.5]
    assert [r["system"] for r in sotakit.table(field, dataset="MMLU", system="llama 2")] == ["Llama 2 13B", "LLaMA2-7B"]


def test_an_unnamed_metric_gives_way_to_a_named_one(tmp_path, caplog):
    papers = {
        "a": ("A", table("Model & Toy", "Old & 70.5", metric="?")),
        "b": ("B", table("Model & Toy", "New & 80.5")),
    }
    assert [record["system"] for record in sotakit.table(labelled_run(tmp_path, papers), dataset="Toy")] == ["New"]
    assert "1 column(s) are left out" in caplog.text


@needs_tex
def test_the_table_compiles_with_its_bibliography_on_one_page(field, tmp_path):
    records = sotakit.table(field, tmp_path / "survey.tex", dataset=["MMLU", "GSM8K", "AIME"])
    page, references = compiled(tmp_path / "survey.tex")
    assert all(word in page for word in ("Heron", "72.4", "5-shot", "AIME 2025")) and "[?]" not in page
    assert all(words in references for words in ("Ivo Renn. Heron: a tall language model, 2024", "Ada Brook", "100%"))
    assert r"\textbf{72.4}" in (tmp_path / "survey.tex").read_text()
    assert sotakit.table(field, dataset="GSM8K")[0]["cite"] == next(
        r["cite"] for r in records if r["system"] == "Heron"
    )


@needs_tex
def test_a_long_table_is_continued_and_loses_no_row(tmp_path):
    run = labelled_run(tmp_path, {"a": ("A", table("Model & Toy", *(f"Net{n}x & {n}.5" for n in range(90))))})
    sotakit.table(run, tmp_path / "long.tex", dataset="Toy")
    assert len(set(re.findall(r"Net\d+x", " ".join(compiled(tmp_path / "long.tex"))))) == 90


@needs_tex
@pytest.mark.parametrize("make", [lambda run, out: sotakit.table(run, out, dataset="Toy"), sotakit.export])
def test_a_papers_text_stays_text_in_latex_and_bibtex(marked_up, tmp_path, make):
    make(marked_up, tmp_path / "t.tex")
    text = " ".join(compiled(tmp_path / "t.tex"))
    assert r"\input{secret}" in text.replace(" ", "") and "LEAKED" not in text and "[red] Newer" in text


def test_a_papers_text_stays_text_in_markdown_csv_and_the_terminal(marked_up, tmp_path):
    for name in ("t.md", "t.csv"):
        sotakit.table(marked_up, tmp_path / name, dataset="Toy")
    text = (tmp_path / "t.md").read_text("utf-8")
    assert {line.replace(r"\|", "").count("|") for line in text.splitlines() if line.startswith("|")} == {4}
    assert not re.search(r"(?<!\\)<", text) and r"\[red\] Newer" in text
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert [row[1] for row in rows[1:]] == ["72.3", "70.1"] and rows[2][0].startswith("'=Old")
    assert "[red]" in command("table", marked_up.path, "--dataset", "Toy").stdout


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("t.tex", {"dataset": "MMLLU"}, "did you mean MMLU"),
        ("t.tex", {"dataset": []}, "no benchmark was given"),
        ("t.tex", {"dataset": "MMLU", "metric": "BLEU"}, "passes --metric"),
        ("t.tex", {"dataset": "MMLU", "system": "Albatross"}, "no system is left"),
        ("t.docx", {"dataset": "MMLU"}, "in which format"),
        ("mine.tex", {"dataset": "MMLU"}, "not written by sotakit"),
    ],
)
def test_a_wrong_request_says_what_to_do_and_writes_nothing(field, tmp_path, out, options, message):
    write(tmp_path, {"mine.bib": "@misc{mine}"})
    with pytest.raises(SotakitError, match=message):
        sotakit.table(field, tmp_path / out, **options)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"mine.bib": "@misc{mine}"}
