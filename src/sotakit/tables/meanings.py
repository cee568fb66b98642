"""Each number's meaning by the stages' likeliest answers, and the probability that it is right."""

from collections.abc import Iterator
from dataclasses import dataclass

from sotakit.paper.result_table import UNKNOWN, Kind, Meaning, Role
from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage, means
from sotakit.tables.layout import Value
from sotakit.tables.lines import Choice, Features, ScoreColumn, SystemRow, TableAnalysis

_OF_NAME = ("known_case", "seen_dataset", "seen_metric", "seen_common_metric")
_EVEN = 0.5
_LEAST_NAME = 0.06  # a less likely name would be a guess
_LEAST_MAIN = 0.35  # to hide a main table costs a reader more than to be shown an ablation


@dataclass(slots=True, eq=False)
class Reading:
    """A number that is taken for a score."""

    value: Value
    column: ScoreColumn
    row: SystemRow


def kind_of(table: TableAnalysis) -> Kind:
    if table.kinds["scores"] < _EVEN:
        return "other"
    return "main" if table.kinds["main"] >= _LEAST_MAIN else "analysis"


def role_of(row: SystemRow) -> Role:
    if row.roles["own"] < _EVEN:
        return "baseline"
    return "main" if row.roles["main"] >= row.roles["own"] / 2 else "variant"


def readings(table: TableAnalysis) -> Iterator[Reading]:
    if kind_of(table) == "other":
        return
    row_of = {value: row for row in table.rows if row.roles["scores"] >= _EVEN for value in row.values}
    for column in table.columns:
        if column.holds_scores >= _EVEN:
            yield from (Reading(value, column, row_of[value]) for value in column.values if value in row_of)


def _name(choice: Choice) -> str:
    if choice.probability < _LEAST_NAME:
        return UNKNOWN
    is_prose = choice.text.islower() and choice.text.replace(" ", "").isalpha()
    return choice.text[0].upper() + choice.text[1:] if is_prose else choice.text


def column_names(column: ScoreColumn) -> dict[str, str | None]:
    dataset, metric = (_name(column.best(facet)) for facet in ("dataset", "metric"))
    names: dict[str, str | None] = {facet: ", ".join(found) for facet, found in column.qualifiers.items()}
    return names | {"dataset": dataset, "metric": metric, "task": column.best("task").text or None}


def meaning_of(reading: Reading) -> Meaning:
    system = reading.row.choices[0].text if reading.row.choices else None
    return Meaning(**column_names(reading.column), system=system, role=role_of(reading.row))


def _column_features(analysis: PaperAnalysis, column: ScoreColumn) -> Features:
    found = {"holds_scores": column.holds_scores, "qualifier_doubt": column.qualifier_doubt}
    for facet in ("dataset", "metric"):
        best, *others = column.choices.get(facet) or [column.best(facet)]
        found |= {
            facet: best.probability,
            f"{facet}_second": others[0].probability if others else 0,
            f"{facet}_in_header": best.header is not None,
            **{f"{facet}_{name}": analysis.name_features(best.text)[name] for name in _OF_NAME},
            f"{facet}_alike": sum(
                other.probability for other in others if other.key in best.key or best.key in other.key
            ),
        }
    return found | {
        "both": found["dataset"] * found["metric"] * column.holds_scores,
        "has_subset": "subset" in column.qualifiers,
        "most_subset": column.features["most_subset"],
        "kind_scores": column.table.kinds["scores"],
        "kind_main": column.table.kinds["main"],
    }


def _examples(analysis: PaperAnalysis) -> Examples[Reading]:
    examples: Examples[Reading] = Examples()
    for table in analysis.tables:
        of_column = {column: _column_features(analysis, column) for column in table.columns}
        of_row = {row: row.roles | {"sureness": abs(row.roles["own"] - _EVEN)} for row in table.rows}
        scored = [found for column, found in of_column.items() if column.holds_scores >= _EVEN]
        shared = means("table", scored, ("both", "dataset_known_case")) | means(
            "table", [*of_row.values()], ("sureness",)
        )
        for reading in readings(table):
            column, row = of_column[reading.column], of_row[reading.row]
            examples.add(reading, shared, column, row, {"all": column["both"] * (row["sureness"] + _EVEN)})
    return examples


def _apply(_: PaperAnalysis, found: list[Reading], probabilities: list[Features]) -> None:
    for reading, judged in zip(found, probabilities, strict=True):
        reading.value.probability = judged["right"]


PROBABILITIES = Stage("probabilities", ("right",), _examples, _apply)
