"""Accuracy of the embedded extractor on the dev sets, TEI against LaTeX, calibration, and a check of all evidence."""

import re
import shutil
import tempfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
from common import arguments, print_table

import sotakit
from sotakit.extractors.submitting import as_listed
from sotakit.readers.annotations import read_annotations, without_version
from sotakit.scoring.measures import whole_tuples
from sotakit.scoring.selection import entry_of

DEV_SETS = ("dev-seen", "dev-unseen")
FEWEST_PLOTTED = 50
HEADLINE = ("OVERALL_EXACT_f1", "SCORE_EXACT_f1", "TUPLE_f1", "TUPLE_precision", "TUPLE_recall", "CLASSIFY_GeneralAcc")


def headline(name: str, scores: dict[str, float]) -> list[object]:
    return [name, *(f"{scores[measure]:.1f}" for measure in HEADLINE), scores["failed_papers"]]


def misplaced(run: sotakit.Run) -> tuple[int, int]:
    """How many scores do not stand, whole, at their evidence offsets; checked without sotakit's number parser."""
    wrong = total = 0
    for answer in run.answers.values():
        scored = [result for result in answer.results if result.score is not None]
        text = run.paper(answer.paper).text if scored else ""
        for result in scored:
            evidence = result.evidence
            whole = rf"(?<!\d)(?<!\d\.){re.escape(str(result.score))}(?!\.?\d)"
            wrong += not (
                evidence and text[evidence.start : evidence.end] == evidence.text and re.search(whole, evidence.text)
            )
            total += 1
    return wrong, total


def outcomes(run: sotakit.Run, gold_folder: Path) -> np.ndarray:
    """For each weighed score, most confident first: its confidence, and whether the gold has its whole tuple."""
    gold = read_annotations(gold_folder)
    pairs = [
        (
            result.confidence,
            bool(whole_tuples([entry_of(as_listed(paper, result))]) & whole_tuples(gold[paper].entries)),
        )
        for paper, answer in run.answers.items()
        for result in answer.results
        if result.score is not None and result.catalogue_names
    ]
    return np.array(sorted(pairs, key=lambda pair: -pair[0]))


def calibration_error(found: np.ndarray, floor: float) -> float:
    confidence, right = found[found[:, 0] >= floor].T
    return float(np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)).sum() / len(right))


def plot_precision(by_set: dict[str, np.ndarray], out: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.add_subplot(
        xlabel="coverage: % of stored scores, most confident first", ylabel="% that the gold lists"
    )
    for name, found in by_set.items():
        counts = np.arange(1, len(found) + 1)
        shown = slice(FEWEST_PLOTTED, None)
        coverage, (stated, actual) = 100 * counts / len(found), 100 * found.cumsum(0).T / counts
        (line,) = axes.plot(coverage[shown], actual[shown], label=name)
        axes.plot(coverage[shown], stated[shown], ":", color=line.get_color(), label="its mean confidence")
    axes.set(xlim=(0, 100), ylim=(0, 100))
    axes.legend()
    figure.savefig(out, dpi=110)


def scorer_mismatches(data: Path, name: str) -> int:
    ours = sotakit.score(data / "baseline" / name, data / "latex" / name)
    official = (line.split(":") for line in (data / "baseline" / name / "scores.txt").read_text().split())
    return sum(ours[measure] != float(value) for measure, value in official)


def format_rows(data: Path, work: Path, bundle: Path | None) -> list[list[object]]:
    """The same papers, read from TEI and from LaTeX."""
    wanted = [folder.name for folder in (data / "tei/dev").iterdir() if folder.is_dir()]
    twins = {without_version(folder.name): folder for folder in sorted((data / "latex/twins").iterdir())}
    exact = {folder.name: folder for folder in (data / "latex/twins").iterdir()}
    for name in wanted:
        twin = exact.get(name) or twins[without_version(name)]
        shutil.copytree(twin, work / "twins" / name)
    folders = {"tei/dev": data / "tei/dev", "the same papers in LaTeX": work / "twins"}
    scores = {
        name: sotakit.score(sotakit.extract(folder, work / f"format-{folder.name}", bundle=bundle), folder)
        for name, folder in folders.items()
    }
    tei, latex = scores.values()
    shares = [f"{100 * tei[measure] / latex[measure]:.0f}%" for measure in HEADLINE[:3]]
    named = [headline(f"{name} ({found['papers']})", found) for name, found in scores.items()]
    return [*named, ["TEI as a share of LaTeX", *shares, "", "", "", ""]]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--bundle", type=Path, help="a bundle other than the shipped one")
    parser.add_argument("--plot", type=Path, help="where to draw precision against coverage")
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the runs")
    options = parser.parse_args()
    data, rows, checks, by_set = options.data, [], [], {}
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as scratch:
        for name in DEV_SETS:
            gold = data / "latex" / name
            run = sotakit.extract(gold, Path(scratch) / name, bundle=options.bundle)
            rows += [
                headline(name, sotakit.score(run, gold)),
                headline(f"{name}, `--scored-only`", sotakit.score(run, gold, scored_only=True)),
                headline(f"{name}, baseline", sotakit.score(data / "baseline" / name, gold)),
            ]
            by_set[name] = outcomes(run, gold)
            errors = [f"{calibration_error(by_set[name], floor):.3f}" for floor in (0, 0.15)]
            checks.append([name, "{} of {}".format(*misplaced(run)), *errors, scorer_mismatches(data, name)])
        rows += format_rows(data, Path(scratch), options.bundle)
    print_table(
        ["", "overall exact F1", "Score exact F1", "tuple F1", "tuple P", "tuple R", "accuracy", "failed"], rows
    )
    print_table(["", "scores not at their offsets", "ECE", "ECE from 0.15", "figures unlike scores.txt"], checks)
    if options.plot:
        plot_precision(by_set, options.plot)


if __name__ == "__main__":
    main()
