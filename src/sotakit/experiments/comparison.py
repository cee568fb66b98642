"""Compares systems on the papers that they share. docs/experiments.md describes the result and the method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sotakit.definitions import nearest
from sotakit.errors import SotakitError
from sotakit.experiments.gold import Gold, read_gold, seen_and_unseen
from sotakit.experiments.systems import System, distinct_names, repeat_at, titles_of, usage_of
from sotakit.names.catalogue import Catalogue
from sotakit.readers.table_labels import is_jsonl
from sotakit.scoring.measures import Counts, Measures, measure_names, measures_of
from sotakit.scoring.selection import Selection
from sotakit.scoring.significance import LEVEL, bootstrap, holm, interval, paired_p_values
from sotakit.scoring.table_measures import WIDTH, table_measures_of

Record = dict[str, Any]

FEWEST_RESAMPLES, MOST_RESAMPLES = 100, 100_000
_PAPERS_LISTED = 5
_ANY_SCORE, _ANY_DIFFERENCE = (0.0, 100.0), (-100.0, 100.0)  # one paper tells nothing of how papers vary
_SHOWN_SETTINGS = ("extractor", "model", "context", "prompt")


@dataclass(frozen=True, slots=True)
class Statistics:
    measure: str
    resamples: int = 1000
    seed: int = 0
    rouge: bool = False
    of_tables: bool = False  # whether the gold is table labels

    @classmethod
    def for_gold(
        cls, gold: Path, measure: str | None, resamples: int = 1000, seed: int = 0, *, rouge: bool = False
    ) -> "Statistics":
        usual = "own_f1_by_paper" if is_jsonl(gold) else "OVERALL_EXACT_f1"
        return cls(usual if measure is None else measure, resamples, seed, rouge, is_jsonl(gold))

    @property
    def measures(self) -> Measures:
        return table_measures_of if self.of_tables else measures_of

    def value(self, counts: Counts) -> float:
        """The leading measure of counts by paper."""
        return float(self.measures(counts.sum(0))[self.measure])

    def draws(self, systems: Sequence[Counts]) -> list[dict[str, Counts]]:
        return bootstrap(systems, self.resamples, self.seed, self.measures)

    def p_values(self, baseline: Counts, systems: Sequence[Counts]) -> list[dict[str, float]]:
        return paired_p_values(baseline, systems, self.resamples, self.seed, self.measures)

    def _check_measure(self) -> None:
        if self.of_tables:
            if self.measure not in (names := list(table_measures_of(np.zeros(WIDTH)))):
                raise SotakitError(f"{self.measure!r} is no measure of table labels. Give one of {', '.join(names)}.")
            if self.rouge:
                raise SotakitError("table labels have no text for ROUGE. Leave out --rouge.")
        elif self.measure not in (names := measure_names(rouge=self.rouge)):
            if self.measure in measure_names(rouge=True):
                raise SotakitError(f"the measure {self.measure} needs ROUGE. Add --rouge.")
            raise SotakitError(
                f"{self.measure!r} is not a measure{nearest(self.measure, names)}. "
                "Give one of the names in `sotakit score --json`, such as TUPLE_f1."
            )

    def __post_init__(self) -> None:
        self._check_measure()
        if not FEWEST_RESAMPLES <= self.resamples <= MOST_RESAMPLES:
            raise SotakitError(f"--resamples is {self.resamples}. Give {FEWEST_RESAMPLES} to {MOST_RESAMPLES:,}.")
        if self.seed < 0:
            raise SotakitError(f"--seed is {self.seed}. Give 0 or more.")


def counts_for(system: System, gold: Gold, papers: Sequence[str], *, rouge: bool) -> Counts:
    """An attempt meets only one gold, so each of its papers is paired with that once."""
    each = []
    for repeat in system.repeats:
        new = [paper for paper in papers if (paper, rouge) not in repeat.counted]
        counts = gold.counts(repeat.answers, new, rouge=rouge)
        repeat.counted.update(zip([(paper, rouge) for paper in new], counts, strict=True))
        each.append([repeat.counted[paper, rouge] for paper in papers])
    mean: Counts = np.mean(each, axis=0)
    return mean


class _Comparison:
    def __init__(self, systems: list[System], gold: Gold, papers: list[str], statistics: Statistics) -> None:
        self.systems, self.gold, self.papers, self.statistics = systems, gold, papers, statistics
        self.counts = [counts_for(system, gold, papers, rouge=statistics.rouge) for system in systems]
        self.draws = statistics.draws(self.counts)

    def estimates(self, counts: Counts, draws: dict[str, Counts]) -> Record:
        found = {}
        for name, value in self.statistics.measures(counts.sum(0)).items():
            low, high = interval(draws[name]) if len(counts) > 1 else _ANY_SCORE
            found[name] = {"value": round(float(value), 2), "low": low, "high": high}
        return found

    def on_part(self, rows: list[int]) -> list[Record | None]:
        if not rows:
            return [None] * len(self.counts)
        parts = [counts[rows] for counts in self.counts]
        return list(map(self.estimates, parts, self.statistics.draws(parts)))

    def tests(self, base: int) -> dict[int, Record]:
        """Each measure is corrected for the number of systems that are tested against the baseline."""
        others = [place for place in range(len(self.counts)) if place != base]
        if not others:
            return {}
        systems = [self.counts[place] for place in others]
        p_values = self.statistics.p_values(self.counts[base], systems)
        values = [self.statistics.measures(counts.sum(0)) for counts in self.counts]
        found: dict[int, Record] = {place: {} for place in others}
        for name in values[base]:
            raw = [by_measure[name] for by_measure in p_values]
            for place, p, corrected in zip(others, raw, holm(raw), strict=True):
                gaps = self.draws[place][name] - self.draws[base][name]
                low, high = interval(gaps) if len(self.papers) > 1 else _ANY_DIFFERENCE
                found[place][name] = {
                    "difference": round(float(values[place][name] - values[base][name]), 2),
                    "low": low,
                    "high": high,
                    "p": round(p, 5),
                    "p_holm": round(corrected, 5),
                    "significant": corrected < LEVEL,
                }
        return found

    def errors(self, system: System) -> dict[str, float]:
        total: Counter[str] = Counter()
        for repeat in system.repeats:
            for paper in self.papers:
                total.update(self.gold.errors(paper, repeat.answers[paper]))
        return {kind: round(float(count) / len(system.repeats), 1) for kind, count in total.items()}

    def _said(self, place: int, paper: str) -> Record:
        return self.gold.outcome(paper, self.systems[place].repeats[0].answers[paper])

    def differing(self, place: int, base: int) -> Record:
        """A gap weighs more on a paper with more tuples, as it does in the totals."""
        ours, theirs = (
            self.gold.by_paper(self.counts[at], self.papers, self.statistics.measure) for at in (place, base)
        )
        sizes = np.array([self.gold.size(paper) for paper in self.papers])
        gaps = (ours - theirs) * np.maximum(sizes, 1)
        order = [row for row in np.argsort(-np.abs(gaps), kind="stable").tolist() if abs(gaps[row]) > 1e-9]

        def largest(rows: list[int]) -> list[Record]:
            return [
                {
                    "paper": self.papers[row],
                    "gold_tuples": int(sizes[row]),
                    "run": {"value": round(float(ours[row]), 2), **self._said(place, self.papers[row])},
                    "baseline": {"value": round(float(theirs[row]), 2), **self._said(base, self.papers[row])},
                }
                for row in rows[:_PAPERS_LISTED]
            ]

        sides = {"wins": [row for row in order if gaps[row] > 0], "losses": [row for row in order if gaps[row] < 0]}
        by_side = {side: {"papers": len(rows), "largest": largest(rows)} for side, rows in sides.items()}
        return {"differing_papers": largest(order), **by_side}


def _add_titles(runs: list[Record], systems: list[System]) -> None:
    listed = [paper for run in runs for side in ("wins", "losses") for paper in run[side]["largest"]]
    titles = titles_of((paper["paper"] for paper in listed), systems)
    for paper in listed:
        paper["title"] = titles.get(paper["paper"]) or None


def compare(
    systems: list[System],
    gold: Gold,
    papers: list[str],
    catalogue: Catalogue,
    statistics: Statistics,
    base: int = 0,
) -> Record:
    comparison = _Comparison(systems, gold, papers, statistics)
    splits = seen_and_unseen(gold, papers, catalogue)
    on_split = {name: comparison.on_part(rows) for name, rows in splits.items()}
    tests = comparison.tests(base)
    runs = [
        {
            "name": system.name,
            "paths": [str(repeat.path) for repeat in system.repeats],
            "settings": {name: system.repeats[0].settings.get(name) for name in _SHOWN_SETTINGS},
            "papers": len(system.papers),
            "measures": comparison.estimates(comparison.counts[place], comparison.draws[place]),
            "against_baseline": tests.get(place),
            **{name: found[place] for name, found in on_split.items()},
            "usage": usage_of(system, papers),
            "errors": comparison.errors(system),
            **comparison.differing(place, base),
            **gold.further(comparison.counts[place].sum(0)),
        }
        for place, system in enumerate(systems)
    ]
    _add_titles(runs, systems)
    notes = ["One paper tells nothing of others, so every interval spans the whole scale."] if len(papers) == 1 else []
    about: Record = {"papers": len(papers), "gold_papers": len(gold.papers)}
    about |= {f"{name}_papers": len(rows) for name, rows in splits.items()}
    about["gold"] = "tables" if statistics.of_tables else "tuples"
    method = {"measure": statistics.measure, "resamples": statistics.resamples, "seed": statistics.seed}
    return about | method | {"baseline": systems[base].name, "notes": notes, "runs": runs}


def _shared_papers(systems: list[System], notes: list[str]) -> list[str]:
    shared = set.intersection(*(system.papers for system in systems))
    sizes = ", ".join(f"{system.name} has {len(system.papers):,}" for system in systems)
    if not shared:
        raise SotakitError(f"the runs share no paper that has gold ({sizes}). Compare runs over the same papers.")
    if any(system.papers != shared for system in systems):
        notes.append(f"The runs cover different papers ({sizes}), and are compared on the {len(shared):,} they share.")
    return sorted(shared)


def _place_of(baseline: Path | None, paths: list[Path], names: list[str]) -> int:
    if baseline is None:
        return 0
    for place, (path, name) in enumerate(zip(paths, names, strict=True)):
        if baseline.resolve() == path.resolve() or baseline.as_posix() == name:
            return place
    raise SotakitError(f"--baseline {baseline} is none of the runs. Give one of {', '.join(names)}.")


def compare_paths(
    paths: list[Path],
    gold_path: Path,
    baseline: Path | None,
    selection: Selection,
    catalogue: Catalogue,
    statistics: Statistics,
) -> Record:
    if not paths:
        raise SotakitError("there is nothing to compare. Give runs or submissions.")
    names = distinct_names(paths)
    base, gold = _place_of(baseline, paths, names), read_gold(gold_path)
    systems = [System(name, [repeat_at(path, gold, selection)]) for name, path in zip(names, paths, strict=True)]
    notes: list[str] = []
    papers = _shared_papers(systems, notes)
    for system in systems:
        if statistics.of_tables and (failed := usage_of(system, papers)["failed"]):
            notes.append(f"{system.name} failed on or lacks {failed:,.0f} labelled paper(s), which count as missed.")
    if selection.raw:
        notes.append("Prompted runs are scored on their raw claims.")
    if selection.min_confidence is not None and any(c.repeats[0].tallies is None for c in systems):
        notes.append("Submissions have no confidences, so the threshold applies to runs alone.")
    compared = compare(systems, gold, papers, catalogue, statistics, base)
    return compared | {"notes": notes + compared["notes"]}
