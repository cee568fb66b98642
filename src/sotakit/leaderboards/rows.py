"""A board's row: the quotes of one system that agree, to the digits that each prints."""

from dataclasses import dataclass, field
from typing import Any

from sotakit.leaderboards.quotes import Quote, Source, date_and_link_of
from sotakit.leaderboards.systems import SystemKey

_REVIEWS = (None, "accepted", "added", "edited")


def last_digit(quote: Quote, scaled: float) -> float:
    """What the last printed digit is worth on the board's scale."""
    return float(10.0**-quote.number.decimals * abs(scaled / (quote.number.value or 1) or 1))


@dataclass(slots=True, eq=False)
class Row:
    """The first of its quotes leads: the paper's own, or else a reviewed one, or else the most precise."""

    system: SystemKey
    name: str  # the system's usual spelling
    value: float  # on the board's scale
    step: float  # what its last digit is worth
    quotes: list[Quote]
    papers: dict[str, Source]
    conflicts: list["Row"] = field(default_factory=list)
    rank: int | None = None
    outlier: bool = False
    impossible: bool = False
    doubt: str | None = None  # why it takes no rank
    date: str | None = None
    date_from: str | None = None  # `paper`, `cited` or `quoted`
    url: str | None = None

    def agrees(self, quote: Quote, value: float, step: float) -> bool:
        """Within one paper only equal numbers do."""
        tolerance = 0 if quote.source.id in self.papers else max(step, self.step) / 2
        return abs(value - self.value) <= tolerance + 1e-9

    def add(self, quote: Quote) -> None:
        self.quotes.append(quote)
        self.papers.setdefault(quote.source.id, quote.source)

    def find_date(self) -> None:
        """That of the system's own paper, or else of the work that it cites, or else of the first paper to quote it."""
        for quote in self.quotes:
            if quote.result.own:
                date, url, origin = quote.source.date, quote.source.url, "paper"
            elif work := quote.work:
                (date, url), origin = date_and_link_of(work), "cited"
            else:
                continue
            self.url = self.url or url
            if date and not self.date:
                self.date, self.date_from = date, origin
        if not self.date and (dates := [source.date for source in self.papers.values() if source.date]):
            self.date, self.date_from = min(dates), "quoted"

    @property
    def lead(self) -> Quote:
        return self.quotes[0]

    @property
    def own(self) -> bool:
        return self.quotes[0].result.own

    @property
    def review(self) -> str | None:
        return max((quote.review for quote in self.quotes), key=_REVIEWS.index)

    def to_dict(self) -> dict[str, Any]:
        lead = self.lead
        works = [] if self.own else next((quote.result.cites for quote in self.quotes if quote.result.cites), [])
        return {
            "model": lead.system,
            "system": self.name,
            "score": lead.printed,
            "spread": lead.result.spread,
            "value": self.value,
            "own": self.own,
            "cites": "; ".join(work.text for work in works) or None,
            "date": self.date,
            "date_from": self.date_from,
            "url": self.url,
            "review": self.review,
            "doubtful": self.doubt is not None,
            "doubt": self.doubt,
            "impossible": self.impossible,
            "papers": len(self.papers),
            "conflicts": [{"score": row.lead.number.text, "papers": sorted(row.papers)} for row in self.conflicts],
            "sources": [quote.to_dict() for quote in self.quotes],
            "rank": self.rank,
            "outlier": self.outlier,
        }
