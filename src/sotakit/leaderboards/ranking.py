"""One ranked board for each task, dataset and metric, and within those for each subset, split and setting."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from sotakit.catalogue import FIELDS
from sotakit.catalogue.words import words
from sotakit.leaderboards.aliases import Aliases
from sotakit.leaderboards.quotes import Quote
from sotakit.leaderboards.scale import on_one_scale, outliers
from sotakit.names import Benchmarks, identity
from sotakit.names.directions import by_arrow, by_name

Board = dict[str, Any]
QUALIFIERS = ("subset", "split", "setting")
_NO_NAME = re.compile(
    r"(?i)(?:ours?|proposed|baselines?|full|final|best|base|single|ensemble|w/o?|with(?:out)?)\b|[-–−+]|$"
)
_REVIEWS = (None, "accepted", "added", "edited")
_OF_A_SOURCE = (
    "paper",
    "title",
    "url",
    "date",
    "run",
    "id",
    "score",
    "own",
    "confidence",
    "grounding",
    "review",
    "probability",
)


def _last_digit(quote: Quote, scaled: float) -> float:
    """What the last printed digit is worth on the board's scale."""
    return float(10.0**-quote.number.decimals * abs(scaled / (quote.number.value or 1) or 1))


@dataclass(slots=True)
class _Row:
    """The quotes of one system that agree, to the digits that each prints."""

    quotes: list[Quote] = field(default_factory=list)
    values: list[float] = field(default_factory=list)

    def agrees(self, quote: Quote, value: float) -> bool:
        is_new_paper = all(other.source["paper"] != quote.source["paper"] for other in self.quotes)
        tolerance = (
            max(_last_digit(quote, value), _last_digit(self.quotes[0], self.values[0])) / 2 if is_new_paper else 0
        )
        is_known = any(
            other.source["id"] == quote.source["id"] and other.number == quote.number for other in self.quotes
        )
        return is_known or abs(value - self.values[0]) <= tolerance + 1e-9

    @property
    def papers(self) -> set[str]:
        return {quote.source["paper"] for quote in self.quotes}


def system_key(model: str | None, paper: str) -> tuple[str, ...]:
    """`Ours` or `baseline` is another system in every paper."""
    name = identity.system_key(model or "")
    return (name, paper) if _NO_NAME.match(model or "") else (name,)


def _direction(
    quotes: list[Quote], dataset: str, metric: str, aliases: Aliases, benchmarks: Benchmarks
) -> tuple[str | None, str | None]:
    def voted(sign: str) -> str | None:
        votes = Counter(d for _, d in {(q.source["paper"], getattr(q, sign)) for q in quotes} if d).most_common()
        return votes[0][0] if votes and (len(votes) == 1 or votes[0][1] >= 2 * votes[1][1]) else None

    signs = {"aliases": aliases.direction_of(metric), "benchmarks": benchmarks.users_direction(dataset, metric)}
    signs |= {"arrows": by_arrow(metric) or voted("arrow"), "catalogue": by_name(metric), "bold": voted("bold")}
    return next(((direction, sign) for sign, direction in signs.items() if direction), (None, None))


def _described(row: _Row, rivals: list[_Row]) -> dict[str, Any]:
    lead, sources = row.quotes[0], {(q.source["paper"], q.source["id"]): q.source for q in reversed(row.quotes)}
    # Two papers may each have a system of one name; they disagree only if one of them quotes it.
    others = [
        r for r in rivals if r.papers.isdisjoint(row.papers) and not (lead.source["own"] and r.quotes[0].source["own"])
    ]
    return {
        "model": lead.source["model"],
        "score": lead.number.text + "%" * lead.number.percent,
        "value": row.values[0],
        "own": lead.source["own"],
        "cites": next(
            (quote.source["cites"] for quote in row.quotes if not lead.source["own"] and quote.source["cites"]), None
        ),
        "date": next((quote.work_date for quote in row.quotes if quote.work_date), None),
        "url": next((quote.work_url for quote in row.quotes if quote.work_url), None),
        "review": max((quote.source["review"] for quote in row.quotes), key=_REVIEWS.index),
        "doubtful": all(quote.is_doubtful for quote in row.quotes),
        "conflicts": [{"score": r.quotes[0].number.text, "papers": sorted(r.papers)} for r in others],
        "sources": [{name: source[name] for name in _OF_A_SOURCE} for source in reversed(sources.values())],
    }


def _board(quotes: list[Quote], aliases: Aliases, benchmarks: Benchmarks) -> Board:
    preferred = {name for field in FIELDS for name in getattr(aliases, field).values()}
    uses = {field: Counter(quote.names[field] for quote in quotes) for field in FIELDS}
    names = {field: max(sorted(uses[field]), key=lambda n: (n in preferred, uses[field][n])) for field in FIELDS}
    direction, sign = _direction(quotes, names["dataset"], names["metric"], aliases, benchmarks)
    systems: dict[tuple[str, ...], list[_Row]] = defaultdict(list)
    scaled = list(zip(quotes, on_one_scale(quotes, names["metric"]), strict=True))
    scaled.sort(key=lambda pair: (not pair[0].source["own"], not pair[0].source["review"], _last_digit(*pair)))
    for quote, value in scaled:
        known = systems[system_key(quote.source["model"], quote.source["paper"])]
        if not (row := next((row for row in known if row.agrees(quote, value)), None)):
            known.append(row := _Row())
        row.quotes.append(quote)
        row.values.append(value)
    rows = [_described(row, rivals) for rivals in systems.values() for row in rivals]
    rows.sort(
        key=lambda row: (row["value"] * (1 if direction == "lower" else -1), row["date"] or "9", row["model"] or "")
    )
    ranks: dict[float, int] = {}
    for place, (listed, is_outlier) in enumerate(zip(rows, outliers([row["value"] for row in rows]), strict=True), 1):
        listed |= {"rank": ranks.setdefault(listed["value"], place) if direction else None, "outlier": is_outlier}
    about = {"direction": direction, "direction_from": sign, "papers": len({q.source["paper"] for q in quotes})}
    stated = {facet: Counter(q.source[facet] for q in quotes).most_common(1)[0][0] for facet in QUALIFIERS}
    return {str(field): name for field, name in names.items()} | {**stated, **about, "rows": rows}


def _phrase(name: str) -> str:
    return f" {' '.join(words(name.replace('+', ' plus ')))} "


def _passes(names: set[str], wanted: str, keys: identity.Key) -> bool:
    """By spelling variant, or as whole words of a longer name: CIFAR-10 finds no CIFAR-100."""
    return any(keys(name) == keys(wanted) or _phrase(wanted) in _phrase(name) for name in names)


def boards_of(
    quotes: Iterable[Quote], aliases: Aliases, filters: dict[str, str | None], benchmarks: Benchmarks | None = None
) -> list[Board]:
    """Those of most papers first."""
    quotes = list(quotes)
    benchmarks = benchmarks or Benchmarks.load()
    key_of = benchmarks.key_of
    keys = {field: identity.with_acronyms(key_of(field), (quote.names[field] for quote in quotes)) for field in FIELDS}
    known = {field: {name: keys[field](name) for name in {q.names[field] for q in quotes}} for field in FIELDS}
    grouped: dict[tuple[str, ...], list[Quote]] = defaultdict(list)
    for quote in quotes:
        qualifiers = (key_of(facet)(quote.source[facet] or "") for facet in QUALIFIERS)
        grouped[*(known[field][quote.names[field]] for field in FIELDS), *qualifiers].append(quote)
    wanted = {field: aliases.name(field, name) for field in FIELDS if (name := filters.get(field))}
    boards = [
        _board(group, aliases, benchmarks)
        for group in grouped.values()
        if all(_passes({quote.names[field] for quote in group}, name, keys[field]) for field, name in wanted.items())
    ]
    return sorted(
        boards, key=lambda board: (-board["papers"], *(board[facet] or "" for facet in (*FIELDS, *QUALIFIERS)))
    )
