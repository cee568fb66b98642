"""Which columns hold scores, rather than sizes, times, counts or gains."""

from collections import Counter
from statistics import median

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage, maxima, mean, means
from sotakit.tables.header_roles import ROLES, spread
from sotakit.tables.layout import Header, Value
from sotakit.tables.lines import Features, ScoreColumn

_OF_HEADERS = (
    *("header_skip", "has_arrow", "has_percent", "is_average", "piece_known", "term_dataset", "term_metric"),
    *("seen_common_skip", "piece_seen_common_skip", "piece_seen_common_metric", "is_part"),
)
_COMPARED = (
    *("size_median", "decimals", "bold", "distinct"),
    *("most_header_skip", "most_metric", "most_dataset", "most_piece_known", "most_subset"),
)
_SYSTEM_SIGNS = ("system", "is_cited", "is_ours", "term_own", "header_skip", "header_variant", "is_tick")
_MOST_VALUES = 40


def number_features(values: list[Value]) -> Features:
    sample = values[:_MOST_VALUES]
    numbers = [value.number for value in sample]
    sizes = [value.size for value in sample]
    count = len(sample)
    return {
        "values": len(values),
        "size_median": median(sizes),
        "size_most": max(sizes),
        "size_least": min(sizes),
        "size_spread": spread(sample),
        "decimals": sum(number.decimals for number in numbers) / count,
        "with_unit": sum(bool(number.unit) for number in numbers) / count,
        "with_percent": sum(number.percent for number in numbers) / count,
        "with_sign": sum(number.text[0] in "+-−" for number in numbers) / count,
        "with_spread": sum("±" in value.cell.text for value in sample) / count,
        "with_arrow": sum("↑" in value.cell.text or "↓" in value.cell.text for value in sample) / count,
        "with_times": sum(value.cell.text[-1:] in "x×s" for value in sample) / count,
        "in_brackets": sum("(" in value.cell.text[: value.number.start] for value in sample) / count,
        "round": sum(number.value % 10 == 0 for number in numbers) / count,
        "distinct": len({number.text for number in numbers}) / count,
        "bold": sum(value.cell.bold for value in sample) / count,
        "marked": sum(value.cell.marked for value in sample) / count,
        "shaded": sum(value.cell.shaded for value in sample) / count,
    }


def _column_features(column: ScoreColumn) -> Features:
    position, headers = column.values[0].position, column.headers
    own_side = [header for header in headers if (header.side == "above") != column.table.is_transposed]
    leaf = own_side[-1:]
    return (
        number_features(column.values)
        | maxima("most", [header.roles for header in headers], ROLES)
        | maxima("most", [header.features for header in headers], _OF_HEADERS)
        | maxima("leaf", [header.roles for header in leaf], ROLES)
        | maxima("leaf", [header.features for header in leaf], ("header_skip", "is_average", "name_metric"))
        | maxima("top", [header.features for header in own_side[:1]], ("header_skip",))
        | {"headers": len(headers), "part": position.part, "parts": column.values[0].parts}
    )


def _system_signs(headers: list[Header]) -> Features:
    signs = [header.features | header.roles for header in headers]
    return {name: max((found[name] for found in signs), default=0) for name in _SYSTEM_SIGNS}


def _examples(analysis: PaperAnalysis) -> Examples[ScoreColumn]:
    examples: Examples[ScoreColumn] = Examples()
    for table in analysis.tables:
        labels = {id(header.cell) for header in table.layout.headers}
        lines = {line: at for at, line in enumerate(Counter(column.line for column in table.columns))}
        for column in table.columns:
            column.features = _column_features(column) | {
                "is_label": mean(id(value.cell) in labels for value in column.values[:_MOST_VALUES]),
                "column_place": (lines[column.line] + 1) / len(lines),
            }
        usual = means("columns", [column.features for column in table.columns], _COMPARED)
        table.features |= usual | {"is_transposed": table.is_transposed, "table_systems": len(table.rows)}
        table.features |= means("rows", [_system_signs(row.headers) for row in table.rows], _SYSTEM_SIGNS)
        for column in table.columns:
            column.features |= {f"{name}_lead": column.features[name] - usual[f"columns_{name}"] for name in _COMPARED}
            examples.add(column, column.features, table.features)
    return examples


def _apply(analysis: PaperAnalysis, columns: list[ScoreColumn], probabilities: list[Features]) -> None:
    for column, found in zip(columns, probabilities, strict=True):
        column.holds_scores = found["scores"]
    for table in analysis.tables:
        scored = [column.holds_scores for column in table.columns]
        table.features |= {"columns_scores": mean(scored), "columns_scores_most": max(scored)}


COLUMNS = Stage("columns", ("scores",), _examples, _apply)
