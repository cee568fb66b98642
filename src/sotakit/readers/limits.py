"""Limits of size and nesting. docs/formats.md lists them for users."""

from sotakit.errors import UnreadablePaper

MEGABYTE = 1_000_000

TEXT_BYTES = 20 * MEGABYTE  # one TEI file, or all the LaTeX of one paper
ARCHIVE_BYTES = 500 * MEGABYTE
UNPACKED_BYTES = 1000 * MEGABYTE  # figures included, although they are never kept
CORPUS_BYTES = 500 * MEGABYTE  # one file of JSON lines
BIBLIOGRAPHY_BYTES = 100 * MEGABYTE  # the ACL Anthology's .bib file is in many sources
GROBID_SECONDS = 300
ARXIV_SECONDS = 600  # for one download
ARXIV_PAUSE_SECONDS = 3.0  # between requests, by arXiv's terms
ID_LIST_BYTES = 5 * MEGABYTE
PDF_BYTES = 200 * MEGABYTE
PDF_PAGES = 1_000
PDF_WORDS, PDF_PAGE_WORDS = 1_000_000, 50_000
PDF_SECONDS = 120  # for PDFium to read one
PDF_MEMORY_BYTES = 4000 * MEGABYTE
SOURCE_FILES = 10_000
NESTING = 120  # braces and environments
MARKUP_NESTING = 150  # elements of HTML or XML
MARKUP_TAGS = 1_000_000
MARKDOWN_BYTES = 5 * MEGABYTE  # without embedded images
MARKDOWN_NESTING = 40  # quotations, lists and their items
INCLUDE_DEPTH = 20
STYLE_FILES = 200  # packages looked for beside one paper
EXPANSION_PER_MACRO = 400_000  # tokens
EXPANSION_PER_PAPER = 1_500_000
COLUMN_SPAN = 100
TABLE_COLUMNS = 2_000
TABLE_ROWS = 10_000


def check_cell(row: int, col: int) -> None:
    if row >= TABLE_ROWS or col >= TABLE_COLUMNS:
        raise UnreadablePaper(
            f"a table has over {TABLE_ROWS:,} rows or {TABLE_COLUMNS:,} columns. Take that table out of the file."
        )


def too_large(what: str, limit: int) -> UnreadablePaper:
    return UnreadablePaper(
        f"it is too large: {what} is over the limit of {limit // MEGABYTE:,} MB. Leave out figures and inline data."
    )
