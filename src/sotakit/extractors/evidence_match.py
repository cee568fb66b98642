"""Whether the place where a number stands fits a claim: is it the paper's own row, and the claim's column?

Clear cases are decided by rule. The rest are weighed, with the embedded extractor's opinion of the number.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from sotakit.extractors.claim import Claim
from sotakit.extractors.name_match import Name
from sotakit.listing.mentions import NumberMention, ScoreColumn, SystemRow, TableContext
from sotakit.listing.term_index import Floats, TermIndex, hashed
from sotakit.listing.terms import header_terms
from sotakit.names.catalogue import Catalogue, Field
from sotakit.names.catalogue.metrics import families_of

Probabilities = Mapping[NumberMention, float]  # that each number is a result of the paper, by the embedded extractor

_NAMED, _PLAINLY_NAMED = 0.2, 0.6  # shares of a name
_CLEAR_LEAD = 0.8
_PLAUSIBLE_ROW = 0.03
_FARTHER = 0.7  # the worth of a name in the text about a table, beside one in the table
# A logistic regression that tells training papers' gold scores from other numbers of the same papers, rounded.
_WEIGHTS = {
    "log_probability": 0.8,
    "cell": 1.7,
    "dataset": 1.8,
    "usual_header": 1.2,
    "column": -1.9,
    "row": -0.5,
    "table": -1.2,
}
_THRESHOLD = -0.9


@dataclass(slots=True)
class _Row:
    score_columns: list[ScoreColumn] = field(default_factory=list)
    probability: float = 0


class Layout:
    """A paper's numbers by table and row."""

    def __init__(self, probabilities: Probabilities, catalogue: Catalogue, metric_headers: TermIndex | None) -> None:
        self.probabilities, self.catalogue, self._metric_headers = probabilities, catalogue, metric_headers
        self.rows: dict[TableContext, dict[SystemRow, _Row]] = defaultdict(lambda: defaultdict(_Row))
        for mention, probability in probabilities.items():
            row = self.rows[mention.context][mention.row]
            row.score_columns.append(mention.column)
            row.probability = max(row.probability, probability)
        heads = (mention.column.header for mention in probabilities if mention.cell)
        captions = (context.caption for context in self.rows if context.table is not None)
        self.table_words = " . ".join(dict.fromkeys((*captions, *heads)))
        self._metrics_under: dict[tuple[str, ...], Floats] = {}
        self._names: dict[tuple[str, ...], Name] = {}

    def name(self, kind: Field, *forms: str) -> Name:
        """Shared between claims, since it remembers what it has matched."""
        if (kind, *forms) not in self._names:
            self._names[kind, *forms] = Name(kind, list(forms), self.catalogue)
        return self._names[kind, *forms]

    def is_cited_work(self, mention: NumberMention) -> bool:
        """A citation in a row may be a backbone's or a dataset's, so a likely row outweighs it, unless another
        row is marked as the paper's own.
        """
        if not mention.is_someone_elses:
            return False
        rows = self.rows[mention.context]
        return rows[mention.row].probability < _PLAUSIBLE_ROW or any(row.ours for row in rows)

    def usual_header(self, column: ScoreColumn, metric: str) -> float:
        """How often, in the training papers, such a header stood over this metric."""
        number = self.catalogue.names["metric"].number.get(metric)
        if number is None or self._metric_headers is None:
            return 0
        if (terms := header_terms(column)) not in self._metrics_under:
            self._metrics_under[terms] = self._metric_headers.score(hashed(terms))
        return min(float(self._metrics_under[terms][number]), 1)


class EvidenceMatch:
    def __init__(self, layout: Layout, said: Claim, named: Claim) -> None:
        self.layout, self.metric_name = layout, named.metric
        self.dataset = layout.name("dataset", said.dataset, named.dataset)
        self.metric = layout.name("metric", said.metric, named.metric)
        self._best_rows: dict[TableContext, float] = {}

    def _by_header(self, column: ScoreColumn) -> tuple[float, float]:
        return self.dataset.match_header(column), self.metric.match_header(column)

    def _named(self, name: Name, mention: NumberMention) -> float:
        near = [name.match(f"{mention.row.label} . {mention.row.group}"), name.match(mention.context.caption)]
        farther = _FARTHER * name.match(f"{mention.context.discussion} . {mention.context.heading}")
        return max(*near, farther, name.match_header(mention.column) if mention.cell else 0)

    def _column_lead(self, mention: NumberMention) -> tuple[float, bool]:
        """How much better another number of the row is headed, and whether that leaves no doubt."""
        if not mention.cell or not mention.column.headers:
            return 0, False
        dataset, metric = self._by_header(mention.column)
        rivals = set(map(self._by_header, self.layout.rows[mention.context][mention.row].score_columns))
        is_usual = self.layout.usual_header(mention.column, self.metric_name) > _NAMED
        is_clear = any(
            (d - dataset > _CLEAR_LEAD and m >= metric) or (m - metric > _CLEAR_LEAD and d >= dataset and not is_usual)
            for d, m in rivals
        )
        names_another = not metric and not is_usual and self.metric.families and families_of(mention.column.leaf)
        is_clear |= bool(names_another) and not self.metric.match(mention.row.label)
        return max(map(sum, rivals)) - dataset - metric, is_clear

    def _row_lead(self, mention: NumberMention) -> float:
        def match(row: SystemRow) -> float:
            return self.dataset.match(f"{row.label} . {row.group}")

        if mention.context not in self._best_rows:
            self._best_rows[mention.context] = max(map(match, self.layout.rows[mention.context]))
        return self._best_rows[mention.context] - match(mention.row)

    def __call__(self, mention: NumberMention | None) -> float:
        """0 where the number is not this claim's; otherwise higher the more of its surroundings agree."""
        if mention is None or self.layout.is_cited_work(mention):
            return 0
        dataset, metric = self._named(self.dataset, mention), self._named(self.metric, mention)
        usual_header = self.layout.usual_header(mention.column, self.metric_name)
        column_lead, is_other_column = self._column_lead(mention)
        if is_other_column or max(dataset, metric, usual_header) <= _NAMED:
            return 0
        signs = {
            "log_probability": math.log(self.layout.probabilities[mention] + 1e-4),
            "cell": bool(mention.cell),
            "dataset": dataset,
            "usual_header": usual_header,
            # How much better the dataset is named by another column, another row, or any table at all.
            "column": column_lead,
            "row": self._row_lead(mention),
            "table": max(self.dataset.match(self.layout.table_words), self.dataset.match(mention.context.caption)),
        }
        margin = sum(_WEIGHTS[name] * sign for name, sign in signs.items()) - _THRESHOLD
        is_own = mention.row.is_own or not (mention.cell or mention.row.cited)
        is_plain = is_own and min(dataset, metric) > _PLAINLY_NAMED and column_lead + signs["row"] < 1e-6
        if not is_plain and margin <= 0:
            return 0
        return (120 if is_plain else 20) + margin + (2 if mention.cell else 0)
