"""The YAML block at the top of a model card or a post: title, authors, date, link and the Hub's `model-index`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import yaml

from sotakit.paper import Cell, Table
from sotakit.readers import byline, limits
from sotakit.readers.builder import Draft, printable, squeeze

_BLOCK = re.compile(r"\s*---[ \t]*\r?\n(?=\s*(?>(?:#.*\n\s*)*)[\w\"'-]+ ?:)(.*?)^(?:---|\.\.\.)[ \t]*\r?$", re.M | re.S)
_TIME = re.compile(r"[T ]\d\d:.*")
_LONGEST = 500_000  # characters; embedding models list every result of MTEB

Fields = dict[str, Any]


def split(text: str, draft: Draft) -> tuple[Fields, str]:
    """The front matter's fields, and the text after it."""
    block = _BLOCK.match(text)
    if block is None:
        return {}, text
    fields = None
    try:
        if len(block[1]) <= _LONGEST:
            fields = yaml.load(block[1], yaml.BaseLoader)  # all values stay text, so 0.90 keeps its digits
    except (yaml.YAMLError, RecursionError):
        pass
    if not isinstance(fields, dict):
        draft.warn("its front matter was passed over: it is too long, or not YAML")
        fields = {}
    return fields, text[block.end() :]


def text_in(value: Any, *keys: str) -> str:
    """A field that is text, or the first of these keys in it that is."""
    if isinstance(value, dict):
        value = next((value[key] for key in keys if isinstance(value.get(key), str)), "")
    return squeeze(printable(value)) if isinstance(value, str) else ""


def _members(parent: Any, key: str) -> list[Any]:
    value = parent.get(key) if isinstance(parent, dict) else None
    return value if isinstance(value, list) else []


def describe(fields: Fields, draft: Draft) -> None:
    draft.title, draft.abstract = text_in(fields, "title"), text_in(fields, "abstract")
    listed = _members(fields, "authors") or _members(fields, "author")
    draft.authors = [text_in(author, "name") for author in listed] or byline.names_in(
        text_in(fields, "authors", "author")
    )
    draft.date = byline.date_in(_TIME.sub("", text_in(fields, "date", "published", "release_date")))
    draft.link = byline.link_in(text_in(fields, "arxiv", "doi", "url", "link"))


def _rows(fields: Fields) -> Iterator[tuple[str, list[str]]]:
    """Each model's name with one row. YAML's aliases can repeat a list endlessly, so every step yields."""
    for model in _members(fields, "model-index"):
        for result in _members(model, "results") or [None]:
            for metric in _members(result, "metrics") or [None]:
                row = []
                if metric is not None:
                    dataset = result.get("dataset")
                    row = [text_in(part, "name", "type") for part in (result.get("task"), dataset, metric)]
                    row[2:2] = [text_in(dataset, "split") if isinstance(dataset, dict) else ""]
                    row.append(text_in(metric, "value"))
                yield text_in(model, "name"), row


def result_tables(fields: Fields) -> list[Table]:
    """One table for each model in `model-index`."""
    rows: dict[str, list[list[str]]] = {}
    for model, row in islice(_rows(fields), limits.TABLE_ROWS):
        if row and row[-1]:
            rows.setdefault(model, [["Task", "Dataset", "Split", "Metric", model or "Value"]]).append(row)
    tables = []
    for grid in rows.values():
        columns = [column for column in zip(*grid, strict=True) if any(column[1:])]
        cells = [
            Cell(text, index, col, header=index == 0)
            for index, row in enumerate(zip(*columns, strict=True))
            for col, text in enumerate(row)
            if text
        ]
        tables.append(Table("Evaluation results", cells, rules=[1]))
    return tables
