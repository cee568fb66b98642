import pytest
from support.papers import cell, rows, write
from support.running import command

from sotakit import Run, UnreadablePaper


def wrap(body, back="", doctype=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>{doctype}<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>'
        "<titleStmt><title>A Title</title></titleStmt></fileDesc><profileDesc><abstract><p>An abstract.</p></abstract>"
        f"</profileDesc></teiHeader><text><body>{body}</body><back>{back}</back></text></TEI>"
    )


def figure(*lines, description="Results.", kind=' type="table"'):
    grid = "".join("<row>" + "".join(f"<cell>{text}</cell>" for text in line.split("|")) + "</row>" for line in lines)
    return f"<figure{kind}><head>Table 1:</head><figDesc>{description}</figDesc><table>{grid}</table></figure>"


@pytest.fixture
def tei(read_text):
    return lambda *parts, **named: read_text(wrap(*parts, **named), "paper.tei.xml")


def test_flat_sections_nest_by_their_numbers(tei):
    paper = tei(
        '<div><head n="4">Experiments</head></div><div><head n="4.1.">Setup</head><p>Text.</p></div>'
        '<div><head>Data</head></div><div><head n="5.1">Limits</head></div>',
        '<div type="annex"><div><head>A.1 Proofs</head><p>More.</p></div></div>',
    )
    assert (paper.title, paper.abstract) == ("A Title", "An abstract.")
    found = {section.title: section for section in paper.sections}
    assert [found[title].level for title in ("Experiments", "Setup", "Data", "Limits", "Proofs")] == [1, 2, 3, 2, 2]
    assert found["Setup"].end <= found["Experiments"].end <= found["Limits"].start


def test_sentences_citations_and_references(tei):
    paper = tei(
        '<div><p><s>One <ref type="bibr" target="#b0">[1]</ref>.</s><s>Two.</s></p></div>',
        '<div type="references"><listBibl><biblStruct xml:id="b0"><monogr><title>Cited</title></monogr></biblStruct>'
        "</listBibl></div>",
    )
    assert "One [1]. Two." in paper.text
    assert [(span.text, span.target) for span in paper.spans] == [("[1]", "b0")]
    assert [(entry.key, entry.text) for entry in paper.references] == [("b0", "Cited")]


def test_numbers_that_share_a_cell_get_their_own(tei):
    (table,) = tei(figure("Model|P R", "Base|80.1 ? 0.2 70.5 ? 0.1", "Ours|91.2 ? 0.3 88.4 ? 0.2")).tables
    assert rows(table)[::2] == [["Model", "P", "R"], ["Ours", "91.2 ? 0.3", "88.4 ? 0.2"]]
    assert cell(table, "R").col == cell(table, "88.4 ? 0.2").col


def test_merged_tables_keep_their_own_headers(tei):
    from sotakit.listing.analysis import ListingAnalysis

    paper = tei(figure("Model|BLEU|TER", "Ours|30.1|50.2", "A stray sentence.", "Model|P|R", "Ours|91.2|88.4"))
    headers = {mention.number.text: mention.column.header for mention in ListingAnalysis(paper).mentions}
    assert headers == {"30.1": "BLEU", "50.2": "TER", "91.2": "P", "88.4": "R"}


def test_a_table_as_lines_of_text(tei):
    lines = "Model \nP \nR \nBase \n80.1 \n70.5 \nOurs \n91.2 \n88.4 \n"
    (table,) = tei(f'<figure type="table"><head>Table 1: Results.</head><table>{lines}</table></figure>').tables
    assert rows(table) == [["P", "R"], ["Base", "80.1", "70.5"], ["Ours", "91.2", "88.4"]]


@pytest.mark.parametrize(
    "body",
    [
        "<figure><head>Table 1:</head><figDesc>Results on Toy. Base 80.1 70.5 Ours 91.2 88.4</figDesc></figure>",
        "<div><p>Table 1: Results on Toy. Base 80.1 70.5 Ours 91.2 88.4</p></div>",
        figure("Model|P|R", description="Results on Toy. Base 80.1 70.5 Ours 91.2 88.4"),
    ],
)
def test_a_misfiled_table_keeps_caption_and_numbers_with_a_warning(tei, body):
    paper = tei(body)
    assert rows(paper.tables[0])[-2:] == [["Base", "80.1", "70.5"], ["Ours", "91.2", "88.4"]]
    assert "Results on Toy." in paper.text
    assert paper.warnings


def test_prose_with_many_numbers_is_no_table(tei):
    paper = tei(
        "<div><p>We reach 91.2, 88.4 and 70.5 on three sets, up from 80.1 to 82.3 and by 1.5 on average.</p></div>"
    )
    assert paper.tables == []


def test_entities_are_never_expanded(tei, tmp_path):
    secret = tmp_path / "other.txt"
    secret.write_text("private words")
    doctype = f'<!DOCTYPE TEI [<!ENTITY a "inner words"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    assert tei("<div><p>Before &a; &b; after &amp; so on.</p></div>", doctype=doctype).text.endswith(
        "Before after & so on.\n\n"
    )


@pytest.mark.parametrize(
    ("name", "encoding"), [("paper.tex", "utf-8"), ("paper.xml", "utf-16"), ("paper", "utf-8-sig")]
)
def test_the_content_decides_the_format(read_text, name, encoding):
    assert read_text(wrap("<div><p>Café.</p></div>").encode(encoding), name).text.endswith("Café.\n\n")


def test_a_cut_off_file_fails(read_text):
    with pytest.raises(UnreadablePaper, match=r"paper\.xml: it is cut off"):
        read_text(wrap("<div><p>Text.</p></div>")[:-40], "paper.xml")


@pytest.mark.parametrize(
    ("ids", "link"),
    [
        ('<idno type="arXiv">arXiv:2401.00010v2[cs.CL]</idno>', "https://arxiv.org/abs/2401.00010v2"),
        ('<idno type="MD5">0A</idno><idno type="DOI">10.1000/toy.7</idno>', "https://doi.org/10.1000/toy.7"),
        ("", None),
    ],
)
def test_date_authors_and_link_are_the_headers_own(read_text, ids, link):
    name = "<author><persName><roleName>Dr</roleName><forename>{}</forename><surname>Toy</surname></persName></author>"
    header = (
        '<publicationStmt><date type="published" when="2024-02">February 2024</date></publicationStmt><sourceDesc>'
        f"<biblStruct><analytic>{name.format('A')}{name.format('B')}<author/></analytic>{ids}</biblStruct></sourceDesc>"
    )
    cited = f'<listBibl><biblStruct><analytic>{name.format("C")}</analytic><idno type="DOI">10.1/x</idno></biblStruct>'
    paper = read_text(wrap("", cited + "</listBibl>").replace("</fileDesc>", header + "</fileDesc>"), "p.xml")
    assert (paper.date, paper.authors, paper.link) == ("2024-02", ["A Toy", "B Toy"], link)


@pytest.mark.parametrize(
    ("head", "number"),
    [("Table 3 .Table 3 .", "3"), ("TABLE IV", "IV"), ("Table A.1 :", "A.1"), ("Table 2a", "2a"), ("", None)],
)
def test_a_table_has_its_printed_number(tei, head, number):
    (table,) = tei(figure("Model|F1", "Ours|91.2", description="A comparison.").replace("Table 1:", head)).tables
    assert table.number == number


def test_people_are_shown_the_printed_number_and_the_stated_date_and_link(tmp_path):
    header = (
        '<publicationStmt><date when="2024-02-03"/></publicationStmt>'
        '<sourceDesc><biblStruct><idno type="DOI">10.1000/toy.7</idno></biblStruct></sourceDesc></fileDesc>'
    )
    caption = "F1 of named entity recognition on the CoNLL 2003 test set."
    table = figure("Model|F1", "BiLSTM|90.1", "BERT|92.4", "Ours|93.5", description=caption).replace("1:", "7:")
    file = write(tmp_path, {"p.xml": wrap(table).replace("</fileDesc>", header)}) / "p.xml"
    assert "Table 7: F1 of" in " ".join(command("extract", file, "--out", tmp_path / "run", "--all").stdout.split())
    record = Run(tmp_path / "run").records()[0]
    assert [record[key] for key in ("table", "table_number", "date")] == [0, "7", "2024-02-03"]
    assert record["url"] == "https://doi.org/10.1000/toy.7"
    assert "Table 7\n" in command("read", file).stdout
