"""Tables in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

RESULT_HEADERS = (
    *("task", "dataset", "subset", "split", "metric", "setting", "score", "model", "role"),
    *("probability", "confidence", "grounding", "likely"),
)
MOST_ROWS = 200


def html_frame(caption: str, content: str) -> str:
    # The classes keep a dollar sign from starting a formula.
    return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>{content}</table>'


def html_table(headers: Sequence[str], rows: Iterable[Iterable[object]], caption: str = "") -> str:
    def line(tag: str, values: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape('' if v is None else str(v))}</{tag}>" for v in values) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return html_frame(caption, f"<thead>{line('th', headers)}</thead><tbody>{body}</tbody>")


def _in_brief(value: object) -> object:
    if isinstance(value, list | dict) and any(isinstance(item, list | dict) for item in _values(value)):
        return f"({len(value)} items)"
    return value


def _values(container: list[object] | dict[object, object]) -> Iterable[object]:
    return container.values() if isinstance(container, dict) else container


def records_table(records: Sequence[Mapping[str, object]]) -> str:
    """A row for each record, and a column for each key that has a value in one of them."""
    shown = records[:MOST_ROWS]
    keys = dict.fromkeys(key for record in shown for key in record)
    headers = [key for key in keys if any(record.get(key) is not None for record in shown)]
    caption = f"the first {MOST_ROWS} of {len(records):,} rows" if len(records) > MOST_ROWS else ""
    return html_table(headers, ([_in_brief(record.get(key)) for key in headers] for record in shown), caption)
