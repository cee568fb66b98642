import json
import sys

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from support.fake_server import Raw
from support.papers import assert_offsets_hold, cell, rows, write
from support.pdf_maker import FILLER, HEIGHT, LEFT, PLAIN_RESULTS, RESULTS, RIGHT, Pdf, note, paper
from support.running import command, only, statuses

import sotakit
from sotakit import SotakitError, UnreadablePaper
from sotakit.readers import limits
from sotakit.readers.pdf import process
from sotakit.readers.pdf.mending import Joiner, mended


@pytest.fixture
def file(tmp_path):
    return paper(tmp_path / "in" / "paper.pdf")


@pytest.fixture
def pdf():
    return note()


@pytest.fixture
def read(tmp_path):
    return lambda made: made.read(tmp_path)


def test_title_abstract_and_sections(file):
    found = sotakit.read(file)
    assert_offsets_hold(found)
    assert found.title == "GateSpan: Gated Span Scoring for Named Entity Recognition"
    assert found.abstract.startswith("We propose GateSpan") and found.abstract.endswith("on CoNLL 2003.")
    assert [(section.title, section.level) for section in found.sections] == [
        ("Introduction", 1), ("Experiments", 1), ("Results", 2), ("Conclusion", 1), ("Hyperparameters", 1),
    ]  # fmt: skip


def test_a_sentence_runs_on_into_the_next_column_and_the_margins_are_dropped(file):
    text = sotakit.read(file).text
    assert "begins in the first column and goes on in the second column, where it ends." in text
    assert "Imaginary" not in text and "102" not in text and "Anonymous" not in text


def test_line_end_hyphens_go_unless_the_paper_writes_the_word_so(file):
    assert "its span-level scores make the recognition of nested names simple" in sotakit.read(file).text


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["on CIFAR-", "10 it wins"], "on CIFAR-10 it wins"),
        (["pages 11–", "19."], "pages 11–19."),
        (["see https://example.org/a-", "long/path now"], "see https://example.org/a-long/path now"),
        (["Wirtschafts-", "und Sozialpolitik"], "Wirtschafts- und Sozialpolitik"),
        (["F1 of 93.", "5 systems"], "F1 of 93. 5 systems"),
    ],
)
def test_joining_lines(lines, joined):
    assert "".join(Joiner(lines)(lines)) == joined


def test_ligatures_and_control_characters():
    assert mended("e\ufb03cient\x1b") == "efficient"
    assert mended("\ud835\udc65") == "𝑥"


def test_an_accent_printed_over_its_letter_joins_it(pdf, read):
    end = pdf.text(LEFT, 200, "as shown by Mu")
    pdf.text(end, 200, "ller and others")
    pdf.text(end - 4.2, 200, "¨")
    assert "as shown by Müller and others" in read(pdf).text


def test_a_ruled_table_with_its_caption_bold_and_citations(file):
    found = sotakit.read(file)
    (table,) = found.tables
    assert rows(table) == PLAIN_RESULTS
    assert table.caption == "Named entity recognition results on the CoNLL 2003 test set."
    assert [c.text for c in table.cells if c.bold] == ["93.80", "93.44", "93.62"]
    assert [c.text for c in table.cells if c.header] == RESULTS[0]
    works = {work.key: work for work in found.references}
    (key,) = cell(table, "Falk et al. (2019a)").citations
    assert (works[key].year, works[key].arxiv) == (2019, "1906.01234")


@pytest.mark.parametrize("is_caption_above", [True, False])
@pytest.mark.parametrize("ruled", [True, False])
def test_stacked_tables_keep_their_own_captions(pdf, read, is_caption_above, ruled):
    y = 200
    for number, name in enumerate(("First", "Second"), 1):
        grid = [[name, "Dev", "Test"], ["Ours", f"{number}1.5", f"{number}2.5"], ["Theirs", "7.5", "8.5"]]
        if is_caption_above:
            y = (
                pdf.table(LEFT, pdf.paragraph(LEFT, y, f"Table {number}: {name} set.") - 10, grid, (120, 180), ruled)
                + 14
            )
        else:
            y = pdf.paragraph(LEFT, pdf.table(LEFT, y, grid, (120, 180), ruled), f"Table {number}: {name} set.") + 8
    found = [(table.caption, rows(table)[0][0], len(rows(table))) for table in read(pdf).tables]
    assert found == [("First set.", "First", 3), ("Second set.", "Second", 3)]


def test_tables_side_by_side(pdf, read):
    for number, x in enumerate((LEFT, RIGHT), 1):
        y = pdf.table(x, 200, [["Model", "F1"], ["Ours", f"{number}0.5"]], (150,))
        pdf.text(x, y, f"Table {number}: Set {number}.")
    assert [(table.caption, rows(table)[1]) for table in read(pdf).tables] == [
        ("Set 1.", ["Ours", "10.5"]), ("Set 2.", ["Ours", "20.5"]),
    ]  # fmt: skip


def test_centred_headers_span_columns_and_centred_labels_span_rows(pdf, read):
    grid = [[""], ["Size", "Model", "EM", "F1", "EM", "F1"], *([["", "Net", "1.5", "2.5", "3.5", "4.5"]] * 4)]
    pdf.text(LEFT, pdf.table(LEFT, 200, grid, (80, 140, 180, 220, 260), header_rows=2), "Table 1: Results.")
    pdf.text(LEFT + 160, 211, "Dev", size=9, centred=True)
    pdf.text(LEFT + 240, 211, "Test", size=9, centred=True)
    pdf.text(LEFT + 4, 243.5, "Small", size=9)
    pdf.text(LEFT + 4, 269.5, "Large", size=9)
    (table,) = read(pdf).tables
    assert [(cell(table, text).col, cell(table, text).colspan) for text in ("Dev", "Test")] == [(2, 2), (4, 2)]
    assert [(cell(table, text).row, cell(table, text).rowspan) for text in ("Small", "Large")] == [(2, 2), (4, 2)]


def test_a_footnote_mark_or_a_small_spread_never_lengthens_a_number(pdf, read):
    pdf.text(LEFT, pdf.table(LEFT, 200, [["Model", "A", "B"], ["Ours", "", ""]], (120, 200)), "Table 1: Results.")
    pdf.text(pdf.text(LEFT + 110, 224, "92.9", size=9), 220.5, "1", size=6)
    pdf.text(pdf.text(LEFT + 190, 224, "81.4", size=9), 225.5, "0.3", size=6)
    (table,) = read(pdf).tables
    assert [number.text for c in table.cells[4:] for number in c.numbers if number.role == "value"] == ["92.9", "81.4"]


def test_a_table_on_a_turned_page(pdf, read):
    pdf.page()
    pdf.canvas.translate(HEIGHT, 0)
    pdf.canvas.rotate(90)
    pdf.text(LEFT, pdf.table(LEFT, 300, RESULTS, (125, 168, 206)), "Table 1: Turned.")
    assert rows(read(pdf).tables[0]) == PLAIN_RESULTS


def test_a_page_wrapped_in_a_form_is_read_and_a_figure_in_one_is_not(read):
    made = Pdf()
    made.canvas.beginForm("figure")
    made.text(LEFT, 400, "axis label 55.5")
    made.canvas.endForm()
    made.canvas.beginForm("page")
    made.paragraph(LEFT, 110, FILLER * 2, 490)
    made.text(LEFT, made.table(LEFT, 200, RESULTS, (125, 168, 206)), "Table 1: Wrapped.")
    made.canvas.doForm("figure")
    made.canvas.endForm()
    made.canvas.doForm("page")
    found = read(made)
    assert rows(found.tables[0]) == PLAIN_RESULTS and "axis" not in found.text


def test_a_caption_without_a_grid_warns_and_a_sentence_that_names_a_table_is_no_caption(pdf, read):
    pdf.lines(LEFT, 200, ["and all of these results are shown in", "Table 2. The rest is left for later work on it."])
    pdf.text(LEFT, 400, "Table 3: A picture of a table.")
    found = read(pdf)
    assert [table.caption for table in found.tables] == ["A picture of a table."]
    assert "no grid was found for table 3" in found.warnings[0]


def test_evidence_has_the_page_and_box_of_its_cell(file, tmp_path):
    run = sotakit.extract(file, tmp_path / "run")
    (evidence,) = {result.evidence for result in only(sotakit.Run(run)).results if result.score == "93.62"}
    x0, top, x1, bottom = evidence.box
    assert (evidence.page, evidence.row, evidence.col) == (1, 3, 3)
    assert x0 < RIGHT + 206 < x1 < x0 + 25 and 0 < bottom - top < 11
    assert run.paper("paper").text[evidence.start : evidence.end] == "93.62"


@pytest.mark.parametrize("context", ["docfull", "evidence", "zones"])
def test_the_bibliography_stays_out_of_contexts(file, context):
    (shown,) = sotakit.context(file, context, tokenizer="estimate")
    assert "93.62" in shown["text"] and "Workshop on Spans" not in shown["text"]


def scanned(path):
    made = Pdf()
    made.canvas.addLiteral("q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q")
    made.text(LEFT, 780, "Scanned by a library")
    return made.save(path)


BAD = {
    "scanned": scanned,
    "encrypted": lambda path: paper(path, encrypt=StandardEncryption("secret")),
    "cut off": lambda path: path.write_bytes(paper(path).read_bytes()[:-900]),
    "damaged": lambda path: path.write_bytes(b"%PDF-1.4\nnothing of use\n%%EOF\n"),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_pdf_fails_alone_and_says_why(file, tmp_path, cause):
    BAD[cause](file.with_name("bad.pdf"))
    run = sotakit.extract(file.parent, tmp_path / "run", jobs=1)
    assert statuses(run) == ["failed", "results"]
    assert f"bad.pdf: the PDF is {cause}" in run.answers["bad"].error


def test_a_pdf_that_only_forbids_copying_is_read(tmp_path):
    assert sotakit.read(paper(tmp_path / "a.pdf", encrypt=StandardEncryption("", "owner", canCopy=0))).tables


@pytest.mark.parametrize(("limit", "value"), [("PDF_PAGES", 2), ("PDF_BYTES", 1000), ("PDF_WORDS", 100)])
def test_an_oversized_pdf_is_refused_and_the_next_is_read(file, monkeypatch, limit, value):
    with monkeypatch.context() as patch, pytest.raises(UnreadablePaper, match="too large"):
        patch.setattr(limits, limit, value)
        sotakit.read(file)
    assert sotakit.read(file).tables


@pytest.mark.parametrize(("fault", "said"), [("os.abort()", "crashed"), ("time.sleep(600)", "hung")])
def test_a_pdf_that_crashes_or_hangs_the_library_fails_alone(file, tmp_path, monkeypatch, fault, said):
    script = f"""
import os, resource, runpy, sys, time, pypdfium2
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
opened = pypdfium2.PdfDocument
pypdfium2.PdfDocument = lambda path: {fault} if path.endswith("bad.pdf") else opened(path)
runpy.run_path(sys.argv.pop(1), run_name="__main__")"""
    paper(file.with_name("bad.pdf"))
    monkeypatch.setattr(process, "COMMAND", [sys.executable, "-c", script, *process.COMMAND[-2:]])
    monkeypatch.setattr(limits, "PDF_SECONDS", 5)
    process._worker.stop()
    run = sotakit.extract(file.parent, tmp_path / "run", jobs=1)
    assert statuses(run) == ["failed", "results"]
    assert f"the PDF library {said}" in run.answers["bad"].error


def test_workers_each_have_their_own_pdf_process(file, tmp_path):
    sotakit.read(file)
    write(file.parent, {f"copy-{number}.PDF": b"junk\n" + file.read_bytes() for number in range(4)})
    assert statuses(sotakit.extract(file.parent, tmp_path / "run", jobs=2)) == ["results"] * 5


TEI = b"""<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><titleStmt><title>From the server</title></titleStmt>
</teiHeader><text><body><p>Some words.</p></body></text></TEI>"""
BUSY = Raw(503, b"", {"Retry-After": "0"})


@pytest.fixture
def grobid(server):
    def answering(*answers):
        waiting, forms = list(answers), []
        route = lambda form: forms.append(form) or (waiting.pop(0) if len(waiting) > 1 else waiting[0])  # noqa: E731
        server.routes["/api/processFulltextDocument"] = route
        return server.url.removesuffix("/v1"), forms

    return answering


def test_grobid_gets_the_pdf_without_its_name_and_is_asked_again_while_busy(file, grobid):
    url, forms = grobid(BUSY, BUSY, Raw(200, TEI))
    done = command("read", file.rename(file.with_name("1234.5678v2.pdf")), "--grobid", url + "/api/", "--json")
    assert json.loads(done.stdout)["title"] == "From the server"
    assert len(forms) == 3 and b"%PDF-" in forms[0] and b"1234.5678" not in forms[0]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (BUSY, "still busy"),
        (Raw(204, b""), "no text"),
        (Raw(500, b"[BAD_INPUT]"), "BAD_INPUT"),
        (Raw(200, b"<p>"), "TEI"),
    ],
)
def test_a_fault_of_grobid_fails_the_paper_and_a_resume_mends_it(file, grobid, tmp_path, answer, said):
    url, _ = grobid(answer)
    assert said in only(sotakit.extract(file, tmp_path / "run", grobid=url)).error
    grobid(Raw(200, TEI))
    assert only(sotakit.extract(file, tmp_path / "run", grobid=url)).answered
    with pytest.raises(SotakitError, match="grobid was"):
        sotakit.extract(file, tmp_path / "run")


def test_a_server_that_is_absent_or_no_grobid_stops_the_run(file, server, tmp_path):
    with pytest.raises(SotakitError, match="status 404"):
        sotakit.extract(file, tmp_path / "run", grobid=server.url)
    server.close()
    with pytest.raises(SotakitError, match="cannot be reached"):
        sotakit.extract(file, tmp_path / "run", grobid=server.url)
