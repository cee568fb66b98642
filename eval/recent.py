"""How many model-labelled results of recent papers `extract` shows with a dataset and a metric that fit."""

import json
import re
import tempfile
from pathlib import Path

from common import arguments, print_table

import sotakit
from sotakit.names.catalogue.metrics import families_of
from sotakit.names.catalogue.words import key, words
from sotakit.paper.numbers import first_value


def is_akin(ours: str, theirs: str) -> bool:
    """One name holds the other, or all its words: COCO for COCO val, and never CIFAR-10 for CIFAR-100."""
    short, long = sorted((key(ours), key(theirs)), key=len)
    few, many = sorted((set(words(ours)), set(words(theirs))), key=len)
    is_initials = short == "".join(word[0] for word in words(max(ours, theirs, key=len)))
    return bool(short) and (few <= many or is_initials or bool(re.search(rf"{re.escape(short)}(?!(?<=\d)\d)", long)))


def fits(result: sotakit.Result, label: dict[str, str]) -> bool:
    is_same_metric = is_akin(result.metric, label["Metric"]) or families_of(result.metric) & families_of(
        label["Metric"]
    )
    return is_akin(result.dataset, label["Dataset"]) and bool(is_same_metric)


def outcome(label: dict[str, str], results: list[sotakit.Result]) -> tuple[str, list[sotakit.Result]]:
    value = first_value(label["Score"]).value
    stored = [result for result in results if result.score and first_value(result.score).value == value]
    shown = [result for result in stored if result.likely]
    if any(fits(result, label) for result in shown):
        return "shown, with fitting names", shown
    if any(fits(result, label) for result in stored):
        return "only stored, with fitting names", stored
    return "under other names" if stored else "not found", stored


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--entities", action="store_true")
    parser.add_argument("--misses", action="store_true", help="list each label that is not shown")
    options = parser.parse_args()
    labels = json.loads((options.data / "sources/labels.json").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch:
        answers = sotakit.extract(options.data / "sources", Path(scratch, "run"), entities=options.entities).answers
    outcomes = []
    for paper, label in ((paper, label) for paper, listed in labels.items() for label in listed):
        kind, results = outcome(label, answers[paper].results)
        outcomes.append(kind)
        if options.misses and not kind.startswith("shown"):
            names = [(result.dataset, result.metric) for result in results]
            print(paper, label["Dataset"], label["Metric"], label["Score"], kind, names, sep=" | ")
    print_table(["labelled scores", len(outcomes)], [[kind, outcomes.count(kind)] for kind in sorted(set(outcomes))])


if __name__ == "__main__":
    main()
