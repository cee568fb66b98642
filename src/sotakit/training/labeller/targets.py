"""What each stage of the labeller should have said, by a paper's labels. None leaves an example out."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from sotakit.paper.result_table import UNKNOWN
from sotakit.readers.table_labels import ExportedRow, LabelledNumber
from sotakit.scoring.label_match import is_named, is_stated
from sotakit.tables.examples import mean
from sotakit.tables.header_roles import ROLES
from sotakit.tables.layout import Header
from sotakit.tables.lines import Choice, Features, ScoreColumn, SystemRow, TableAnalysis
from sotakit.tables.meanings import Reading, meaning_of
from sotakit.tables.qualifiers import FACETS
from sotakit.tables.term_roles import OURS
from sotakit.tables.terms import Term
from sotakit.tables.words import folded, pieces
from sotakit.training.labeller.papers import TrainingPaper, name_fit, shares_a_name

Target = Features | None

# `Heron-7B (ViT)` is a size of `Heron`, but `Heron Graph Network` is no size of `Heron Graph`.
_BEFORE_SIZE = re.compile(
    r"[\s_-](?=\w*\d|[A-Z]{1,3}\b|w/|(?i:with|base|large|small|tiny|huge|mini|lite|pro|chat|instruct|full)\b)|\s?[(+,]|$"
)


def term_keys(paper: TrainingPaper) -> dict[str, set[str]]:
    """The folded names of the paper's datasets, metrics, own systems and baselines."""
    found: dict[str, set[str]] = {role: set() for role in ("dataset", "metric", "own", "baseline")}
    for label in paper.scores:
        found["dataset"].update(map(folded, label.dataset))
        found["metric"].update(map(folded, label.metric))
        if label.own == "no":
            found["baseline"].update(folded(piece) for name in label.system for piece, _ in pieces(name))
        elif label.own == "main":
            name = label.system[0]
            found["own"].update(folded(name[: cut.start()]) for cut in _BEFORE_SIZE.finditer(name))
            found["own"].update(folded(part) for part in re.split(r"\+| w/ | with ", name))
    found["own"] -= found["baseline"] | {"ours"}
    return found


def _terms(paper: TrainingPaper, terms: list[Term]) -> list[Target]:
    keys = term_keys(paper)
    return [{role: term.key in found for role, found in keys.items()} for term in terms]


def _facets_named(label: LabelledNumber, name: str) -> Features:
    """A header that gives all of one facet is not also taken for a part of another."""
    strengths = {facet: shares_a_name(getattr(label, facet), name) for facet in ROLES}
    most = max(strengths.values())
    found = {facet: float(strength == most > 0) for facet, strength in strengths.items()}
    if OURS.search(name) and label.own != "no":
        found["system"] = 1
    return found


def header_target(paper: TrainingPaper, table: TableAnalysis, header: Header) -> Target:
    scores = paper.scores_of(table, header.values)
    if not scores:
        return None
    named = [_facets_named(label, header.name) for label in scores]
    found = {facet: mean(each[facet] for each in named) for facet in ROLES}
    if header.cell.citations and not header.name:
        found["system"] = 1
    return found


def _headers(paper: TrainingPaper, headers: list[Header]) -> list[Target]:
    table_of = {header: table for table in paper.analysis.tables for header in table.layout.headers}
    return [header_target(paper, table_of[header], header) for header in headers]


def _columns(paper: TrainingPaper, columns: list[ScoreColumn]) -> list[Target]:
    def target(column: ScoreColumn) -> Target:
        labels = paper.labels_of(column.table, column.values)
        return {"scores": min(1, 2 * mean(label.kind != "other" for label in labels))} if labels else None

    return list(map(target, columns))


def _choices(facet: str, paper: TrainingPaper, items: list[tuple[Any, Choice]]) -> list[Target]:
    labels: dict[int, list[LabelledNumber]] = {}
    found: list[Target] = []
    for owner, choice in items:
        if id(owner) not in labels:
            lines = owner if isinstance(owner, list) else [owner]
            scores = paper.scores_of(lines[0].table, (value for line in lines for value in line.values))
            named = (label for label in scores if getattr(label, facet) not in ((), (UNKNOWN,)))
            labels[id(owner)] = [_of_facet(label, facet) for label in named]
        fits = [name_fit(label, facet, choice.text) for label in labels[id(owner)]]
        found.append({"right": mean(fits)} if fits else None)
    return found


def _of_facet(label: LabelledNumber, facet: str) -> LabelledNumber:
    """Without what does not bear on the facet, so that `name_fit` seldom has to judge again."""
    if facet in ("system", "task"):
        return LabelledNumber.model_construct(score="", kind="main", **{facet: getattr(label, facet)})
    return label.model_copy(update={"system": (), "task": (), "own": None, "kind": "main"})


def _rows(paper: TrainingPaper, rows: list[SystemRow]) -> list[Target]:
    def target(row: SystemRow) -> Target:
        if paper.kinds.get(row.table.index, "other") == "other" or not paper.labels_of(row.table, row.values):
            return None
        if not (scores := paper.scores_of(row.table, row.values)):
            return {"scores": 0}
        own, main = mean(label.own != "no" for label in scores), mean(label.own == "main" for label in scores)
        return {"scores": 1, "own": own, "main": main}

    return list(map(target, rows))


def _kinds(paper: TrainingPaper, tables: list[TableAnalysis]) -> list[Target]:
    targets: dict[str | None, Target] = {
        "main": {"scores": 1, "main": 1},
        "analysis": {"scores": 1, "main": 0},
        "other": {"scores": 0},
    }
    return [targets.get(paper.kinds.get(table.index)) for table in tables]


def _qualifiers(paper: TrainingPaper, items: list[tuple[ScoreColumn, Choice]]) -> list[Target]:
    def target(column: ScoreColumn, choice: Choice) -> Target:
        named = [_facets_named(label, choice.text) for label in paper.scores_of(column.table, column.values)]
        return {facet: mean(each[facet] for each in named) for facet in FACETS} if named else None

    return [target(*item) for item in items]


def _probabilities(paper: TrainingPaper, readings: list[Reading]) -> list[Target]:
    known: dict[tuple[Any, ...], bool] = {}

    def target(reading: Reading) -> Target:
        if not (labels := paper.labels_of(reading.column.table, [reading.value])):
            return None
        label, meaning = labels[0], meaning_of(reading)
        if label.kind == "other" or (label.own != "no") != meaning.own:
            return {"right": 0}
        if (key := (reading.column, label.dataset, label.subset, label.metric)) not in known:
            row = ExportedRow.model_construct(**{facet: getattr(meaning, facet) for facet in ROLES[:-1]})
            has_subset = not label.subset or is_stated(label, "subset", row)
            known[key] = is_named(label, "dataset", row) and is_named(label, "metric", row) and has_subset
        return {"right": known[key]}

    return list(map(target, readings))


TARGETS: dict[str, Callable[[TrainingPaper, list[Any]], list[Target]]] = {
    "terms": _terms,
    "headers": _headers,
    "columns": _columns,
    "datasets": partial(_choices, "dataset"),
    "metrics": partial(_choices, "metric"),
    "rows": _rows,
    "kinds": _kinds,
    "systems": partial(_choices, "system"),
    "qualifiers": _qualifiers,
    "tasks": partial(_choices, "task"),
    "probabilities": _probabilities,
}
