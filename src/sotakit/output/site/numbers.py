"""A number in a page, with its link and its marks. A site has too many of these for a template's macro."""

from collections.abc import Callable
from html import escape

from markupsafe import Markup

from sotakit.leaderboards.quotes import Quote
from sotakit.leaderboards.rows import Row

_MOST_LISTED = 8


def _mark(kind: str, text: str) -> str:
    return f'<span class="mark {kind}">{text}</span>'


def _list(lead: str, items: list[str], total: int) -> str:
    more = f"<li>and {total - len(items):,} more</li>" if total > len(items) else ""
    return f"<p>{lead}</p><ul>{''.join(items)}{more}</ul>"


class NumberCells:
    def __init__(self, evidence: Callable[[str, str, str | None], str]) -> None:
        self._evidence = evidence

    def _link(self, quote: Quote, text: str) -> str:
        address = self._evidence(quote.source.run, quote.source.id, quote.result.id)
        return f'<a href="{escape(address)}">{escape(text)}</a>'

    def _item(self, quote: Quote) -> str:
        return f"<li>{self._link(quote, quote.printed)} in {escape(f'{quote.place} of {quote.source.short_name}')}</li>"

    def __call__(self, row: Row) -> Markup:
        """Its marks open to give their reasons."""
        lead, marks, reasons = row.lead, [], []
        spread = f"<small>±{escape(lead.result.spread)}</small>" if lead.result.spread else ""
        if row.review:
            marks.append(_mark("good", "reviewed"))
            reasons.append(f"<p>A person has {row.review} this result.</p>")
        if len(row.papers) > 1:
            marks.append(_mark("repeated", f"{len(row.papers)} papers"))
            firsts = list({quote.source.id: quote for quote in reversed(row.quotes)}.values())[::-1]
            reasons.append(_list("These papers agree:", list(map(self._item, firsts[:_MOST_LISTED])), len(firsts)))
        if row.conflicts:
            marks.append(_mark("warn", "contested"))
            others = [self._item(other.lead) for other in row.conflicts[:_MOST_LISTED]]
            reasons.append(_list("Other papers give this system another number:", others, len(row.conflicts)))
        if row.doubt:
            marks.append(_mark("bad", "impossible" if row.impossible else "doubtful"))
            reasons.append(f"<p>{escape(row.doubt)} It takes no rank.</p>")
        elif row.outlier:
            marks.append(_mark("warn", "outlier"))
            reasons.append("<p>It stands far from the other numbers of its column.</p>")
        why = f"<details><summary>{' '.join(marks)}</summary><div>{''.join(reasons)}</div></details>" if marks else ""
        return Markup(f"{self._link(lead, lead.printed)}{spread}{why}")
