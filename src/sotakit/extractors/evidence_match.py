"""Whether the place where a number stands fits a claim: is it the paper's own row, and the claim's column?

Clear cases are decided by rule. The rest are weighed, with the embedded extractor's opinion of the number.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from sotakit.extractors.name_match import Name
from sotakit.extractors.raw_result import Claim
from sotakit.listing.mentions import Lane, Line, Scene, Site
from sotakit.listing.term_index import Floats, TermIndex, hashed
from sotakit.listing.terms import header_terms
from sotakit.names.catalogue import Catalogue, Field
from sotakit.names.catalogue.metrics import families_of

Chances = Mapping[Site, float]  # that each number is a result of the paper, by the embedded extractor

_NAMED, _PLAINLY_NAMED = 0.2, 0.6  # shares of a name
_CLEAR_LEAD = 0.8
_PLAUSIBLE_ROW = 0.03
_FARTHER = 0.7  # the worth of a name in the text about a table, beside one in the table
# A logistic regression that tells training papers' gold scores from other numbers of the same papers, rounded.
_WEIGHTS = {"chance": 0.8, "cell": 1.7, "dataset": 1.8, "usual_header": 1.2, "column": -1.9, "row": -0.5, "table": -1.2}
_THRESHOLD = -0.9


@dataclass(slots=True)
class _Row:
    lanes: list[Lane] = field(default_factory=list)
    chance: float = 0


class Layout:
    """A paper's numbers by table and row."""

    def __init__(self, chances: Chances, catalogue: Catalogue, metric_headers: TermIndex | None) -> None:
        self.chances, self.catalogue, self._metric_headers = chances, catalogue, metric_headers
        self.rows: dict[Scene, dict[Line, _Row]] = defaultdict(lambda: defaultdict(_Row))
        for site, chance in chances.items():
            row = self.rows[site.scene][site.line]
            row.lanes.append(site.lane)
            row.chance = max(row.chance, chance)
        heads = (site.lane.header for site in chances if site.cell)
        captions = (scene.caption for scene in self.rows if scene.table is not None)
        self.table_words = " . ".join(dict.fromkeys((*captions, *heads)))
        self._metrics_under: dict[tuple[str, ...], Floats] = {}
        self._names: dict[tuple[str, ...], Name] = {}

    def name(self, kind: Field, *forms: str) -> Name:
        """Shared between claims, since it remembers what it has matched."""
        if (kind, *forms) not in self._names:
            self._names[kind, *forms] = Name(kind, list(forms), self.catalogue)
        return self._names[kind, *forms]

    def is_cited_work(self, site: Site) -> bool:
        """A citation in a row may be a backbone's or a dataset's, so a likely row outweighs it, unless another
        row is marked as the paper's own.
        """
        if not site.line.cited or site.line.is_own:
            return False
        rows = self.rows[site.scene]
        return rows[site.line].chance < _PLAUSIBLE_ROW or any(line.ours for line in rows)

    def usual_header(self, lane: Lane, metric: str) -> float:
        """How often, in the training papers, such a header stood over this metric."""
        number = self.catalogue.names["metric"].number.get(metric)
        if number is None or self._metric_headers is None:
            return 0
        if (terms := header_terms(lane)) not in self._metrics_under:
            self._metrics_under[terms] = self._metric_headers.score(hashed(terms))
        return min(float(self._metrics_under[terms][number]), 1)


class Fit:
    def __init__(self, layout: Layout, said: Claim, named: Claim) -> None:
        self.layout, self.metric_name = layout, named.metric
        self.dataset = layout.name("dataset", said.dataset, named.dataset)
        self.metric = layout.name("metric", said.metric, named.metric)
        self._best_rows: dict[Scene, float] = {}

    def _by_header(self, lane: Lane) -> tuple[float, float]:
        return self.dataset.match_header(lane), self.metric.match_header(lane)

    def _named(self, name: Name, site: Site) -> float:
        near = [name.match(f"{site.line.label} . {site.line.group}"), name.match(site.scene.caption)]
        farther = _FARTHER * name.match(f"{site.scene.discussion} . {site.scene.heading}")
        return max(*near, farther, name.match_header(site.lane) if site.cell else 0)

    def _column_lead(self, site: Site) -> tuple[float, bool]:
        """How much better another number of the row is headed, and whether that leaves no doubt."""
        if not site.cell or not site.lane.headers:
            return 0, False
        dataset, metric = self._by_header(site.lane)
        rivals = set(map(self._by_header, self.layout.rows[site.scene][site.line].lanes))
        is_usual = self.layout.usual_header(site.lane, self.metric_name) > _NAMED
        is_clear = any(
            (d - dataset > _CLEAR_LEAD and m >= metric) or (m - metric > _CLEAR_LEAD and d >= dataset and not is_usual)
            for d, m in rivals
        )
        names_another = not metric and not is_usual and self.metric.families and families_of(site.lane.leaf)
        is_clear |= bool(names_another) and not self.metric.match(site.line.label)
        return max(map(sum, rivals)) - dataset - metric, is_clear

    def _row_lead(self, site: Site) -> float:
        def match(line: Line) -> float:
            return self.dataset.match(f"{line.label} . {line.group}")

        if site.scene not in self._best_rows:
            self._best_rows[site.scene] = max(map(match, self.layout.rows[site.scene]))
        return self._best_rows[site.scene] - match(site.line)

    def __call__(self, site: Site | None) -> float:
        """0 where the number is not this claim's; otherwise higher the more of its surroundings agree."""
        if site is None or self.layout.is_cited_work(site):
            return 0
        dataset, metric = self._named(self.dataset, site), self._named(self.metric, site)
        usual_header = self.layout.usual_header(site.lane, self.metric_name)
        column_lead, is_other_column = self._column_lead(site)
        if is_other_column or max(dataset, metric, usual_header) <= _NAMED:
            return 0
        signs = {
            "chance": math.log(self.layout.chances[site] + 1e-4),
            "cell": bool(site.cell),
            "dataset": dataset,
            "usual_header": usual_header,
            # How much better the dataset is named by another column, another row, or any table at all.
            "column": column_lead,
            "row": self._row_lead(site),
            "table": max(self.dataset.match(self.layout.table_words), self.dataset.match(site.scene.caption)),
        }
        margin = sum(_WEIGHTS[name] * sign for name, sign in signs.items()) - _THRESHOLD
        is_own = site.line.is_own or not (site.cell or site.line.cited)
        is_plain = is_own and min(dataset, metric) > _PLAINLY_NAMED and column_lead + signs["row"] < 1e-6
        if not is_plain and margin <= 0:
            return 0
        return 100 * is_plain + 20 + margin + 2 * bool(site.cell)
