"""The data that every other package passes around."""

from sotakit.paper.document import Cell, Paper, Reference, Section, Span, Table
from sotakit.paper.numbers import Number, find_numbers
from sotakit.paper.result import Answer, Evidence, Result

__all__ = [
    "Answer",
    "Cell",
    "Evidence",
    "Number",
    "Paper",
    "Reference",
    "Result",
    "Section",
    "Span",
    "Table",
    "find_numbers",
]
