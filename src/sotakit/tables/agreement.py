"""A second choice of datasets and metrics, which knows the first choices of the table and of the paper."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.benchmark_names import Names, apply_choices, named_columns
from sotakit.tables.examples import Examples, Stage, mean, prefixed
from sotakit.tables.layout import Header, Value
from sotakit.tables.lines import Choice, Features, ScoreColumn, TableAnalysis

_OTHER = {"dataset": "metric", "metric": "dataset"}
_KEPT, _VOTING = 7, 3  # a column's likeliest choices
_LEAST_FIRST = 0.02  # a less likely choice is judged again only if other columns vote for it
_SURE = 0.8  # and not even then, if the best is likelier than this
_MOST_SHARERS = 12  # a number that more columns print tells nothing


def distinctive(value: Value) -> str | None:
    """A number with enough digits that two tables seldom share it by chance."""
    digits = significant_digits(value.number.text)
    return digits if len(digits) > 2 else None


@lru_cache(maxsize=20_000)
def significant_digits(number: str) -> str:
    return "".join(filter(str.isdigit, number)).strip("0")


class _Votes:
    """The mean first probability of each name among the columns of a group, leaving out one table or column."""

    def __init__(self, columns: list[ScoreColumn], facet: str, group_of: Callable[[ScoreColumn], Hashable]) -> None:
        self.group_of = {column: group_of(column) for column in columns}
        # Under the empty name stands the number of columns.
        self.sums: dict[Hashable, dict[TableAnalysis, dict[str, float]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(float))
        )
        for column in columns:
            counts = self.sums[self.group_of[column]][column.table]
            counts[""] += 1
            for choice in column.choices.get(facet, [])[:_VOTING]:
                counts[choice.key] += choice.probability
        self._elsewhere: dict[tuple[Hashable, TableAnalysis], dict[str, float]] = {}

    def in_table(self, column: ScoreColumn, choice: Choice) -> float:
        counts = self.sums[self.group_of[column]][column.table]
        return max(counts.get(choice.key, 0) - choice.probability, 0) / (counts[""] - 1) if counts[""] > 1 else -1

    def elsewhere(self, column: ScoreColumn) -> dict[str, float]:
        place = self.group_of[column], column.table
        if place not in self._elsewhere:
            tables = [counts for table, counts in self.sums[place[0]].items() if table is not column.table][:20]
            shares: dict[str, float] = defaultdict(float)
            for counts in tables:
                for key, total in counts.items():
                    shares[key] += total / counts[""] / len(tables)
            self._elsewhere[place] = dict(shares)
        return self._elsewhere[place]


class _LevelVotes:
    """How strongly a table's other columns take a facet from each row or column of headers, or from none."""

    def __init__(self, columns: Iterable[ScoreColumn], facet: str) -> None:
        self.columns: Counter[TableAnalysis] = Counter()
        self.of_column: dict[ScoreColumn, dict[Hashable, float]] = defaultdict(dict)
        self.of_table: dict[tuple[TableAnalysis, Hashable], float] = defaultdict(float)
        for column in columns:
            self.columns[column.table] += 1
            for choice in reversed(column.choices.get(facet, [])[:_KEPT]):
                self.of_column[column][self._level(choice.header)] = choice.probability
            for level, probability in self.of_column[column].items():
                self.of_table[column.table, level] += probability

    @staticmethod
    def _level(header: Header | None) -> Hashable:
        return (header.side, header.level) if header else None

    def of(self, column: ScoreColumn, header: Header | None) -> float:
        level, others = self._level(header), self.columns[column.table] - 1
        return (self.of_table[column.table, level] - self.of_column[column].get(level, 0)) / others if others else -1


def _sharing_numbers(columns: list[ScoreColumn]) -> dict[ScoreColumn, dict[ScoreColumn, float]]:
    """For each column, those of other tables that print its numbers, as an ablation repeats the full model's."""
    printing: dict[str, list[ScoreColumn]] = defaultdict(list)
    for column in columns:
        for digits in dict.fromkeys(filter(None, map(distinctive, column.values))):
            printing[digits].append(column)
    shared: dict[ScoreColumn, dict[ScoreColumn, float]] = defaultdict(lambda: defaultdict(float))
    between: dict[tuple[TableAnalysis, TableAnalysis], float] = defaultdict(float)
    for digits, sharers in printing.items():
        for column in sharers if len(sharers) <= _MOST_SHARERS else ():
            for other in sharers:
                if other.table is not column.table:
                    shared[column][other] += 1 if len(digits) > 3 else 0.4
                    between[column.table, other.table] += 1 / len(sharers)
    for column, others in shared.items():
        for other in others:
            # Between large tables a few numbers are equal by chance.
            chance = len(column.table.layout.values) * len(other.table.layout.values) / 1500
            others[other] *= min(2, between[column.table, other.table] / (chance + 1))
    return shared


def _leaf(column: ScoreColumn) -> str:
    own_side = [header for header in column.headers if (header.side == "above") != column.table.is_transposed]
    return own_side[-1].key if own_side else ""


def _second_examples(facet: str, analysis: PaperAnalysis) -> Examples[tuple[ScoreColumn, Choice]]:
    examples: Examples[tuple[ScoreColumn, Choice]] = Examples()
    columns = [column for column in named_columns(analysis) if column.choices.get(facet)]
    other, names = _OTHER[facet], Names(analysis, facet)
    whole = _Votes(columns, facet, lambda _: None)
    by_leaf = _Votes(columns, facet, _leaf)
    by_other = _Votes(columns, facet, lambda column: column.best(other).key)
    sharing = _sharing_numbers(columns)
    spelled = {choice.key: choice.text for column in columns for choice in column.choices[facet][:_VOTING]}
    alike = Counter((c.table, c.best("dataset").key, c.best("metric").key) for c in columns)
    of_table: dict[TableAnalysis, Features] = {}
    for table in analysis.tables:
        chosen = [column.best(facet) for column in table.columns if column.choices.get(facet)]
        of_table[table] = {
            "table_from_headers": mean(choice.probability * (choice.header is not None) for choice in chosen),
            "table_sureness": mean(choice.probability for choice in chosen),
            "table_names": len({choice.key for choice in chosen}),
        }
    by_level = {name: _LevelVotes(columns, name) for name in _OTHER}
    for column in columns:
        votes = {"paper": whole.elsewhere(column), "leaf": by_leaf.elsewhere(column)}
        votes |= {"partner": by_other.elsewhere(column), "number": defaultdict(float)}
        for sharer, weight in sharing.get(column, {}).items():
            for choice in sharer.choices[facet][:_VOTING]:
                votes["number"][choice.key] += weight * choice.probability
        choices = {choice.key: choice for choice in column.choices[facet][:_KEPT]}
        best, partner = column.best(facet), column.best(other)
        first = {choice.key: choice for choice in column.choices[facet]}
        voted = [max(filter(None, found), key=found.__getitem__, default="") for found in votes.values()]
        most = {name: found[key] if key else 0 for (name, found), key in zip(votes.items(), voted, strict=True)}
        contested = [key for key in voted if key] if best.probability <= _SURE else []
        for key in contested:
            if key not in choices:
                choices[key] = first.get(key) or names.outside(column, spelled[key], best)
        shared = prefixed("most", most) | of_table[column.table]
        shared |= {
            "best": best.probability,
            "sum_first": sum(choice.probability for choice in first.values()),
            "best_of_headers": max((c.probability for c in first.values() if c.header), default=0),
            "best_of_caption": max((c.probability for c in first.values() if c.parts[3].get("in_caption")), default=0),
            "best_in_header": best.header is not None,
            "other_probability": partner.probability,
            "alike_columns": alike[column.table, column.best("dataset").key, column.best("metric").key],
        }
        for rank, choice in enumerate(choices.values()):
            if rank and choice.probability < _LEAST_FIRST and choice.key not in contested:
                continue
            rivals = [rival for rival in choices.values() if rival is not choice]
            own = {
                "vote_paper": votes["paper"].get(choice.key, 0),
                "vote_leaf": votes["leaf"].get(choice.key, 0),
                "vote_partner": votes["partner"].get(choice.key, 0),
                "vote_number": votes["number"].get(choice.key, 0),
                "first": choice.probability,
                "first_rank": rank,
                "first_gap": best.probability - choice.probability,
                "vote_table": whole.in_table(column, choice),
                "vote_table_leaf": by_leaf.in_table(column, choice),
                "vote_table_partner": by_other.in_table(column, choice),
                "vote_level": by_level[facet].of(column, choice.header),
                "vote_level_other": by_level[other].of(column, choice.header),
                "longer": max([rival.probability for rival in rivals if choice.key in rival.key], default=0),
                "shorter": max([rival.probability for rival in rivals if rival.key in choice.key], default=0),
                "header_is_other": partner.probability * (choice.header is partner.header is not None),
                "within_best": (choice.key in best.key) + 2 * (best.key in choice.key),
                "is_other": partner.probability * (choice.key == partner.key),
            }
            again = Choice(choice.text, choice.key, choice.header, choice.rest, choice.parts)
            examples.add((column, again), *choice.parts, shared, own)
    return examples


DATASETS_AGAIN = Stage(
    "datasets-again", ("right",), partial(_second_examples, "dataset"), partial(apply_choices, "dataset")
)
METRICS_AGAIN = Stage(
    "metrics-again", ("right",), partial(_second_examples, "metric"), partial(apply_choices, "metric")
)
