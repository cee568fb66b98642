"""The tables of the terminal, in a notebook."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sotakit.paper.notebook import html_table

if TYPE_CHECKING:
    from sotakit.output.tables import Table


def as_html(tables: "Iterable[Table]") -> str:
    return "".join(html_table(table.headers, table.rows, f"{table.title}. {table.note}".strip()) for table in tables)
