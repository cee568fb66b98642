"""From the model's labels to a paper's labelled tables, with a probability for each score."""

from collections import Counter, defaultdict

from sotakit.extractors.prompted.tables.labels import Labelling
from sotakit.extractors.voting import votes_needed
from sotakit.names import Benchmarks
from sotakit.paper import Paper
from sotakit.paper.result_table import Kind, Meaning, ResultTable, table_keys
from sotakit.tables.unstated import Wording
from sotakit.tables.vote import vote

_RIGHT = 0.97  # the share of a large model's labels that were right on training papers; see docs/measurements.md
# Factors that only put doubtful scores in order, since too few of those were seen to measure them.
_UNSTATED_NAME = 0.5  # for a dataset, subset or metric that stands nowhere in the paper
_UNSTATED_DETAIL = 0.9  # for a split, setting or system that stands nowhere in it


def _probability(meaning: Meaning, labelled: ResultTable) -> float:
    if any(name in labelled.unstated for name in (meaning.dataset, meaning.subset, meaning.metric)):
        return round(_RIGHT * _UNSTATED_NAME, 4)
    if any(name in labelled.unstated for name in (meaning.split, meaning.setting, meaning.system)):
        return round(_RIGHT * _UNSTATED_DETAIL, 4)
    return _RIGHT


def _joined(paper: Paper, labellings: list[Labelling], wording: Wording) -> list[ResultTable]:
    """The excerpts of a long table become one table again, of the kind that most of its rows were given."""
    by_table: dict[int, list[Labelling]] = defaultdict(list)
    for labelling in labellings:
        if labelling.kind:
            by_table[labelling.excerpt.table].append(labelling)
    keys, tables = table_keys(paper), []
    for index, parts in by_table.items():
        kinds: Counter[Kind] = Counter(
            part.kind for part in parts for _ in part.excerpt.rows if part.kind and part.kind != "other"
        )
        labels = [label for part in parts for label in part.labels]
        labelled = ResultTable(index, keys[index], kinds.most_common(1)[0][0] if kinds else "other", labels, "llm")
        scores = labelled.scores(paper.tables[index])
        labelled.unstated = wording.unstated(paper.tables[index], [score.meaning for score in scores])
        labelled.probabilities = {score.position: _probability(score.meaning, labelled) for score in scores}
        tables.append(labelled)
    return tables


def labelled_tables(
    paper: Paper, samples: list[list[Labelling]], benchmarks: Benchmarks, warnings: list[str]
) -> list[ResultTable]:
    wording = Wording(paper, benchmarks)
    ballots = [_joined(paper, sample, wording) for sample in samples]
    tables = ballots[0] if len(ballots) == 1 else vote(paper, ballots, votes_needed(len(ballots)), warnings)
    if unstated := sorted({name for table in tables for name in table.unstated}):
        some = ", ".join(f"{name[:60]!r}" for name in unstated[:5])
        warnings.append(f"{len(unstated)} name(s) that the model gave stand nowhere in the paper: {some}")
    return tables
