"""A run or a submission as a comparison sees it: what it said of each paper, and what that took."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.experiments.gold import Answers, Gold
from sotakit.paper import Answer
from sotakit.runs import Run
from sotakit.scoring.selection import Selection

Tally = dict[str, float]

_LONGEST_TITLE = 200


@dataclass(frozen=True, slots=True)
class Repeat:
    """One run or submission. It keeps no results, since a sweep may hold hundreds of these."""

    path: Path
    settings: dict[str, Any]
    answers: Answers
    tallies: dict[str, Tally] | None  # by the gold's ids; None for a submission, which tells nothing of its making
    own_ids: dict[str, str] = field(default_factory=dict)  # a run's id for each of the gold's
    counted: dict[tuple[str, bool], Any] = field(default_factory=dict, init=False, compare=False)  # see `counts_for`


@dataclass(frozen=True, slots=True)
class System:
    """A system. With several attempts, which are its repeats, each paper counts with their mean."""

    name: str
    repeats: list[Repeat]

    @property
    def papers(self) -> set[str]:
        return set.intersection(*(set(repeat.answers) for repeat in self.repeats))


def _calls_by_paper(run: Run) -> dict[str, Tally]:
    """A reply from the cache counts as if it had been paid for, or the later of two runs would look free."""
    tallies: dict[str, Tally] = defaultdict(lambda: defaultdict(float))
    for call in run.calls():
        if reply := call["reply"]:
            tally, prices = tallies[call["paper"]], (call["cost"], call.get("saved", 0))
            tally["calls"] += 1
            tally["unpriced_calls"] += None in prices
            tally["cost"] += sum(filter(None, prices))
            tally["model_seconds"] += reply["seconds"]
            for name in ("prompt_tokens", "reply_tokens"):
                tally[name] += reply[name] or 0
    return tallies


def _groundings(answer: Answer, selection: Selection) -> Tally:
    """Of the scores that an extractor stated. All of an LLM's count, even those that grounding then withheld."""
    stated = [result for result in answer.results if result.claimed and result.claimed["score"] and not result.votes]
    stated += [result for result in selection.results(answer) if result.score and (result.votes or not result.claimed)]
    counts = Counter(result.grounding for result in stated)
    return {"scores": len(stated), "not_in_paper": counts["missing"], "elsewhere": counts["elsewhere"]}


def repeat_at(path: Path, gold: Gold, selection: Selection) -> Repeat:
    answers, own_ids, run = gold.answers_at(path, selection)
    if run is None:
        return Repeat(path, {}, answers, None)
    calls, seconds = _calls_by_paper(run), run.info["usage"]["seconds"] / len(run.answers)
    tallies = {
        paper: {**calls.get(own, {}), **_groundings(run.answers[own], selection), "seconds": seconds}
        for paper, own in own_ids.items()
    }
    return Repeat(path, run.info["settings"], answers, tallies, own_ids)


def titles_of(papers: Iterable[str], systems: Sequence[System]) -> dict[str, str]:
    """From the first run that has a copy of each paper. A submission has none."""
    wanted, titles = set(papers), dict[str, str]()
    for repeat in (system.repeats[0] for system in systems):
        if missing := (wanted - titles.keys()) & repeat.own_ids.keys():
            run = Run(repeat.path)
            for paper in missing:
                with suppress(SotakitError):
                    titles[paper] = run.paper(repeat.own_ids[paper]).title[:_LONGEST_TITLE]
    return titles


def distinct_names(paths: Sequence[Path]) -> list[str]:
    """The shortest ends of the paths that tell them apart. A path given twice is numbered."""
    parts = [Path(os.path.abspath(path)).parts for path in paths]
    seen: Counter[str] = Counter()
    names = []
    for own in parts:
        depths = range(1, len(own) + 1)
        depth = next(n for n in depths if n == len(own) or all(o == own or o[-n:] != own[-n:] for o in parts))
        name = "/".join(own[-depth:])
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def usage_of(system: System, papers: Sequence[str]) -> dict[str, float | None]:
    """What one attempt took on these papers."""
    repeats = system.repeats
    total: Tally = defaultdict(float)
    for tallies in filter(None, (repeat.tallies for repeat in repeats)):
        for name, value in (item for paper in papers for item in tallies.get(paper, {}).items()):
            total[name] += value / len(repeats)
    is_known = repeats[0].tallies is not None
    digits = {"calls": 1, "prompt_tokens": 1, "reply_tokens": 1, "seconds": 1, "model_seconds": 1, "cost": 6}
    usage: dict[str, float | None] = {name: round(total[name], n) if is_known else None for name, n in digits.items()}
    if total["unpriced_calls"]:
        usage["cost"] = None
    unsure = {"ungrounded": total["not_in_paper"] + total["elsewhere"], "not_in_paper": total["not_in_paper"]}
    usage |= {name: round(100 * n / total["scores"], 2) if total["scores"] else None for name, n in unsure.items()}
    failed = sum(repeat.answers[paper] is None for repeat in repeats for paper in papers)
    return {"failed": round(failed / len(repeats), 2), **usage}
