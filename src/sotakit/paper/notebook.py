"""Results as a table in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

RESULT_HEADERS = ("task", "dataset", "metric", "score", "model", "probability", "confidence", "grounding")


def html_table(headers: Sequence[str], rows: Iterable[Iterable[object]], caption: str = "") -> str:
    def line(tag: str, values: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape('' if v is None else str(v))}</{tag}>" for v in values) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    # The classes keep a dollar sign from starting a formula.
    opening = f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>'
    return f"{opening}<thead>{line('th', headers)}</thead><tbody>{body}</tbody></table>"
