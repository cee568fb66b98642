"""A PDF's title, authors, date and link."""

import pytest
from support.pdf_maker import BOLD, FILLER, LEFT, Pdf

TITLE = "Counting Spans Without a Lexicon"
AUTHORS = ["Ada Brook", "Carl van Dunn", "Éva M. Falk"]


@pytest.fixture
def pdf():
    made = Pdf()
    made.text(306, 80, TITLE, BOLD, 15, centred=True)
    x = 170
    for mark, name in enumerate(AUTHORS, 1):
        x = made.text(made.text(x, 110, name, BOLD, 11), 106, f"{mark},*", size=7) + 12
    made.text(306, 125, "North Hill University, Green Bay", centred=True)
    made.paragraph(LEFT, made.heading(LEFT, 170, "Abstract"), FILLER * 2, 490)
    return made


def test_arxivs_stamp_gives_the_date_and_link(pdf, tmp_path):
    pdf.turned(32, 560, "arXiv:2503.01234v2  [cs.CL]  7 Apr 2025", size=20, grey=0.5)
    pdf.text(306, 150, "March 3, 2025", centred=True)
    found = pdf.read(tmp_path)
    assert (found.title, found.authors) == (TITLE, AUTHORS)
    assert (found.date, found.link) == ("2025-04-07", "https://arxiv.org/abs/2503.01234v2")


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("March 3, 2025", "2025-03-03"),
        ("Date: 3 Sept. 2025", "2025-09-03"),
        ("June 2024", "2024-06"),
        ("Published online 3 May 2024", "2024-05-03"),
        ("31 June 2024", None),
        ("Accessed: 3 May 2024", None),
    ],
)
def test_a_printed_date(pdf, tmp_path, line, date):
    pdf.text(306, 150, line, centred=True)
    assert pdf.read(tmp_path).date == date


def test_a_cited_address_and_the_files_own_date_are_not_the_papers(pdf, tmp_path):
    pdf.text(LEFT, 300, "We build on arXiv:1906.01234 and on doi:10.1234/jop.2019.42 of May 2019.")
    found = pdf.read(tmp_path)
    assert (found.date, found.link) == (None, None)


def test_a_doi_on_a_line_of_its_own(pdf, tmp_path):
    pdf.text(LEFT, 700, "https://doi.org/10.1234/567.890", size=7)
    assert pdf.read(tmp_path).link == "https://doi.org/10.1234/567.890"


@pytest.mark.parametrize(
    ("creator", "stated", "authors"),
    [
        ("Word", "Tom Typist", AUTHORS),
        ("Word", "Ada Brook", AUTHORS),
        ("arXiv GenPDF", "Al One; Bo Two", ["Al One", "Bo Two"]),
    ],
)
def test_authors_in_metadata_count_only_if_they_can_be_trusted(pdf, tmp_path, creator, stated, authors):
    pdf.canvas.setCreator(creator)
    pdf.canvas.setAuthor(stated)
    assert pdf.read(tmp_path).authors == authors


def test_a_large_footer_is_not_the_title(pdf, tmp_path):
    pdf.text(LEFT, 750, "The Imaginary Press", BOLD, 18)
    assert pdf.read(tmp_path).title == TITLE


def test_the_metadatas_title_wins_over_a_larger_banner_if_it_is_printed(pdf, tmp_path):
    pdf.text(LEFT, 40, "Journal of Parsing", BOLD, 20)
    pdf.canvas.setTitle(TITLE)
    assert pdf.read(tmp_path).title == TITLE
