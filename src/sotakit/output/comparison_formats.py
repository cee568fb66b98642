"""A comparison as text in each of its formats, and as a file whose ending chooses the format."""

import json
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.files import write_whole, writing_to
from sotakit.output.comparison_tables import Record, comparison_tables, flat_rows
from sotakit.output.tables import csv_text, latex, latex_text, markdown, markdown_text

ENDINGS = {".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json", ".html": "html", ".htm": "html"}


def comparison_text(comparison: Record, form: str) -> str:
    if form == "json":
        return json.dumps(comparison) + "\n"
    if form == "csv":
        return csv_text(flat_rows(comparison))
    if form == "html":
        from sotakit.output.comparison_page import comparison_page

        return comparison_page(comparison)
    text, table = (markdown_text, markdown) if form == "markdown" else (latex_text, latex)
    notes = [f"{text(note)}\n" for note in comparison["notes"]]
    return "\n".join([*notes, *map(table, comparison_tables(comparison))])


def format_of(path: Path) -> str:
    if path.suffix.lower() not in ENDINGS:
        raise SotakitError(f"{path}: its ending names no format. Use one of {', '.join(ENDINGS)}.")
    return ENDINGS[path.suffix.lower()]


def write_comparison(comparison: Record, path: Path) -> None:
    form = format_of(path)
    encoding = "utf-8-sig" if form == "csv" else "utf-8"  # Excel reads UTF-8 only after a byte-order mark
    with writing_to(path):
        write_whole(path, comparison_text(comparison, form), encoding)
