"""Where the embedded extractor loses gold tuples, and what its decisions are worth, on papers held out of fitting.

The slice is ranked as in training: by a catalogue built without each paper's fold, in which some datasets are hidden,
and by trees fitted on the other half of the slice. Those trees have seen fewer papers than the shipped ones.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from accuracy import HEADLINE
from common import arguments, print_table

from sotakit.executors import available_cores
from sotakit.extractors.decisions import decide
from sotakit.extractors.model import TablesModel
from sotakit.extractors.naming import Namer
from sotakit.extractors.submitting import mark_submitted
from sotakit.files import decode
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.mentions import digits_of
from sotakit.listing.stages import STAGES
from sotakit.paper import Answer, Paper, find_numbers
from sotakit.paper.numbers import first_value
from sotakit.readers.annotations import Annotation, Entry
from sotakit.scoring.measures import whole_tuples
from sotakit.scoring.scorer import measure
from sotakit.scoring.selection import Selection
from sotakit.training.calibration import calibrate
from sotakit.training.corpus import load_examples
from sotakit.training.cross_fitting import CrossFitting, TrainingPaper

RULE = TablesModel.of().bundle.rules["trees"]
STEPS = {
    "absent": "gold not in the paper: no number with its digits is in the file",
    "reader": "reader: the number is in the file, and not in the parsed text",
    "layout": "layout: it is in the text, and is no cell's or sentence's score",
    "gate": "gate: the paper is taken to have no results",
    "row": "own row: the number is not kept as a result",
    "selection": "selection: it is kept, and not submitted",
    "link": "link: it is submitted under other names than its benchmark's, which the catalogue has",
    "name": "name: the same, for a benchmark that the catalogue lacks",
    "form": "number form: the names are right, and the scale is not",
    "right": "right",
}


@dataclass
class Case:
    trained_on: TrainingPaper
    paper: Paper
    namer: Namer
    answer: Answer


def cases(fitting: CrossFitting) -> Iterator[Case]:
    calibration = calibrate(fitting.papers(), fitting.half_forests)
    for trained_on in fitting.papers():
        grounder = fitting.grounder(trained_on)
        results = grounder.ground(decide(trained_on.ranking, fitting.half_forests[trained_on.half], calibration))
        mark_submitted(results, RULE)
        paper = grounder.places.paper
        answer = Answer(paper.id, "results" if results else "unanswerable", results=results)
        yield Case(trained_on, paper, grounder.namer, answer)


def digits(score: str | None) -> str | None:
    number = first_value(score or "")
    return digits_of(number) if number else None


def losses(case: Case) -> Iterator[str]:
    """For each gold tuple with a number, the last step that still had it is followed by the one that lost it."""
    example, submitted = case.trained_on.example, Selection().annotation(case.answer).entries
    main = example.source.path
    source = " ".join(decode(file.read_bytes()) for file in ([main] if main.is_file() else main.rglob("*.tex")))
    in_file, in_text = ({digits_of(number) for number in find_numbers(text)} for text in (source, case.paper.text))
    in_mentions = {digits_of(mention.number) for mention in ListingAnalysis(case.paper).mentions}
    for entry in dict.fromkeys(example.entries):
        if not whole_tuples([entry]):
            continue
        wanted = digits(entry.score)
        same_number = [other for other in submitted if digits(other.score) == wanted]
        reached = {
            "right": bool(whole_tuples([entry]) & whole_tuples(submitted)),
            "form": any(str(other[:3]).lower() == str(entry[:3]).lower() for other in same_number),
            "link" if entry[:3] in case.namer.catalogue.number else "name": bool(same_number),
            "selection": any(digits(result.score) == wanted for result in case.answer.results),
            "row" if case.answer.results else "gate": wanted in in_mentions,
            "layout": wanted in in_text,
            "reader": wanted in in_file,
            "absent": True,
        }
        yield next(step for step, is_reached in reached.items() if is_reached)


def with_results(case: Case, keep: Callable[..., bool]) -> Annotation:
    kept = [replace(result) for result in case.answer.results if keep(result)]
    mark_submitted(kept, RULE)
    return Selection().annotation(replace(case.answer, results=kept))


def is_known(case: Case, result: Entry) -> bool:
    return (result.task, result.dataset, result.metric) in case.namer.catalogue.number


ABLATIONS: dict[str, Callable[[Case], Annotation]] = {
    "as submitted": lambda case: Selection().annotation(case.answer),
    "scores as printed, not in their usual form": lambda case: Selection(as_printed=True).annotation(case.answer),
    "every stored result, with no selection": lambda case: Selection(min_confidence=0).annotation(case.answer),
    "no results without a score": lambda case: Selection(scored_only=True).annotation(case.answer),
    "no triples composed of parts or new names": lambda case: with_results(case, partial(is_known, case)),
    "no scores from sentences": lambda case: with_results(case, lambda r: not r.evidence or r.evidence.row is not None),
}


def report(fitting: CrossFitting) -> None:
    counts: Counter[str] = Counter()
    pairs: dict[str, list[tuple[Annotation, Annotation | None]]] = {name: [] for name in ABLATIONS}
    for case in cases(fitting):
        counts.update(losses(case))
        entries = case.trained_on.example.entries
        for name, ablation in ABLATIONS.items():
            pairs[name].append((Annotation("", entries, bool(entries)), ablation(case)))
    rows = [[text, counts[step], f"{100 * counts[step] / counts.total():.1f}"] for step, text in STEPS.items()]
    print_table(["lost at", "gold tuples", "%"], rows)
    scores = {name: measure(found, rouge=False) for name, found in pairs.items()}
    print_table(["", *HEADLINE[:3]], [[name, *(f"{s[m]:.1f}" for m in HEADLINE[:3])] for name, s in scores.items()])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--papers", type=int, default=1500, help="the size of the slice")
    parser.add_argument("--jobs", type=int, default=available_cores())
    options = parser.parse_args()
    fitting = CrossFitting(options.jobs, partial(print, file=sys.stderr))
    fitting.read(load_examples([options.data / "latex/train"]), options.papers)
    for stage in range(len(STAGES)):
        fitting.run_stage(stage, halves_only=True)
    report(fitting)


if __name__ == "__main__":
    main()
