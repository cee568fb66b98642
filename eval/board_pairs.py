"""Whether the results that share a dataset and a metric land in one column of one page, and no others with them.

Two results share them if their table labels have a spelling of each in common. The spellings are compared by the
scorer's words, which owe nothing to the boards' identity of names. Labels that name no benchmark or no metric, and
means over several benchmarks, are left out. A number that the labels call no score shares nothing with any other.
"""

import tempfile
from collections import Counter
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path

from common import arguments, lines_of, print_table

import sotakit
from sotakit.extractors.assembly import assemble
from sotakit.leaderboards.collection import Leaderboards
from sotakit.paper.result_table import UNKNOWN
from sotakit.runs.store import store_paper
from sotakit.runs.writer import writing
from sotakit.scoring.label_match import words
from sotakit.tables.gold import aligned, result_tables

FOLDERS = ("latex", "html", "markdown")
NO_SCORE = (frozenset(), frozenset())


def labelled_copy(run, labels, out):
    """The run as it would be if the table labels were the extractor's."""
    with writing(out, {name: run.info[name] for name in ("settings", "models")}, overwrite=True) as writer:
        answers = [answer for answer in run.answers.values() if answer.answered and answer.paper in labels]
        writer.begin([answer.paper for answer in answers], [])
        for answer in answers:
            paper = run.paper(answer.paper)
            tables = result_tables(paper, labels[paper.id], "llm")
            results = assemble(paper, tables, [], all_rows=True)
            store_paper(out, paper, answer.source["sha256"])
            writer.append(
                replace(answer, status="results" if results else "unanswerable", results=results, tables=tables)
            )
    return sotakit.Run(out)


def truth_of(record):
    if record["kind"] == "other":
        return NO_SCORE
    if {UNKNOWN, "Average"} & set(record["dataset"]) or UNKNOWN in record["metric"]:
        return None
    return tuple(frozenset("".join(words(name)) for name in record[facet]) for facet in ("dataset", "metric"))


def placed(run, labels):
    """How many of the boards' numbers have each paper, column and truth."""
    truths = {
        (paper, table.table, *position): truth_of(record)
        for paper, answer in run.answers.items()
        if answer.results and paper in labels
        for table in aligned(run.paper(paper), labels[paper])
        for position, record in table.records.items()
    }
    found = Counter()
    for benchmark in Leaderboards([run]).load().benchmarks():
        for ranking in benchmark.rankings:
            for quote in (quote for row in ranking.rows for quote in row.quotes):
                paper, at = quote.source.id, quote.result.evidence
                if truth := truths.get((paper, at.table, at.row, at.col, at.part or 0)):
                    found[paper, (benchmark.name, ranking.metric.name), truth] += 1
    return found


def pairs_of(found):
    """How many pairs are across papers or not, share the names or not, and stand in which two columns."""
    pairs = Counter()
    for one, other in combinations_with_replacement(found, 2):
        share = all(ours & theirs for ours, theirs in zip(one[2], other[2], strict=True))
        if share or one[1] == other[1]:
            number = found[one] * (found[one] - 1) // 2 if one is other else found[one] * found[other]
            pairs[one[0] != other[0], share, *sorted((one[1], other[1]))] += number
    return pairs


def figures(pairs):
    sharing = sum(number for (_, share, *_), number in pairs.items() if share)
    together = sum(number for (*_, one, other), number in pairs.items() if one == other)
    both = sum(number for (_, share, one, other), number in pairs.items() if share and one == other)
    return [f"{sharing:,}", f"{100 * both / sharing:.1f}", f"{100 * both / together:.1f}"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to keep the two runs, or to find them")
    parser.add_argument("--part", choices=("dev", "train"), default="dev", help="train is for finding faults")
    parser.add_argument("--faults", action="store_true", help="list the columns with most wrong pairs")
    options = parser.parse_args()
    folders = [options.data / "recent" / options.part / name for name in FOLDERS]
    labels = {line["paper"]: line["cells"] for folder in folders for line in lines_of(folder.with_suffix(".jsonl"))}
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        embedded = sotakit.extract(folders, folder / "embedded", all_rows=True, jobs=1)
        for name, run in (("the labels", labelled_copy(embedded, labels, folder / "labels")), ("embedded", embedded)):
            found = placed(run, labels)
            pairs = pairs_of(found)
            across = {kind: number for kind, number in pairs.items() if kind[0]}
            rows += [[name, f"{found.total():,}", "all", *figures(pairs)], ["", "", "across papers", *figures(across)]]
            wrong = Counter({kind: n for kind, n in pairs.items() if n and kind[1] != (kind[2] == kind[3])})
            for (is_across, share, one, other), number in wrong.most_common(25 if options.faults else 0):
                print(
                    name, number, "across" if is_across else "", *(("apart", one, other) if share else ("mixed", one))
                )
    print_table(
        ["input", "results", "pairs", "that share", "% of those in one column", "% in a column that share"], rows
    )


if __name__ == "__main__":
    main()
