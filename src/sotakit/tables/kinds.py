"""Whether a table holds scores, and whether it is a main table or an analysis."""

from collections import Counter

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage, maxima, mean, means
from sotakit.tables.lines import Features, TableAnalysis
from sotakit.tables.ownership import ROLES
from sotakit.tables.words import folded


def _examples(analysis: PaperAnalysis) -> Examples[TableAnalysis]:
    examples: Examples[TableAnalysis] = Examples()
    scored = [table for table in analysis.tables if table.features["columns_scores_most"] > 0.5]
    largest = max((len(table.layout.values) for table in scored), default=1)
    likeliest = max((table.features["caption_main"] for table in scored), default=0)
    in_tables = Counter(key for table in scored for key in {folded(row.label) for row in table.rows})
    closing = next((s.start for s in analysis.paper.sections if "conclu" in s.title.lower()), len(analysis.paper.text))
    for table in analysis.tables:
        roles = [row.roles for row in table.rows]
        baselines = {folded(row.label) for row in table.rows if row.roles["own"] < 0.5}
        found = maxima("most", roles, ROLES) | means("mean", roles, ROLES)
        found |= {
            "variants": mean(role["own"] - role["main"] for role in roles),
            "baselines": len(baselines),
            "labels_distinct": len({row.label for row in table.rows}) / len(table.rows),
            "labels_elsewhere": mean(in_tables[folded(row.label)] > 1 for row in table.rows),
            "scored_before": sum(other.index < table.index for other in scored),
            "main_before": sum(other.features["caption_main"] for other in scored if other.index < table.index),
            "scored_tables": len(scored),
            "size_share": len(table.layout.values) / largest,
            "caption_main_lead": table.features["caption_main"] - likeliest,
            "after_conclusion": table.table.start > closing,
            "referred_to": len(table.sentences),
            "datasets": len({column.best("dataset").key for column in table.columns}),
            "dataset_sureness": mean(column.best("dataset").probability for column in table.columns),
            "metric_sureness": mean(column.best("metric").probability for column in table.columns),
            "settings": mean(column.features["most_setting"] for column in table.columns),
            "rows_quoted_in_front": sum(row.features["quoted_in_front"] for row in table.rows),
        }
        examples.add(table, table.features, found)
    return examples


def _apply(_: PaperAnalysis, tables: list[TableAnalysis], probabilities: list[Features]) -> None:
    for table, kinds in zip(tables, probabilities, strict=True):
        table.kinds = kinds


KINDS = Stage("kinds", ("scores", "main"), _examples, _apply)
