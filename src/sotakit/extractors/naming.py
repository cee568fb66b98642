"""Gives a claim the catalogue's names where they fit, and leaves its own words where none does."""

import re
from dataclasses import replace
from functools import lru_cache

from sotakit.catalogue import Catalogue, Field
from sotakit.catalogue.words import key
from sotakit.extractors.claim import Claim

_FILLER = re.compile(r"^the | (?:data ?set|benchmark|corpus|task|score)$|\s?\(%\)|\s?[↑↓]", re.IGNORECASE)
_ACRONYM = re.compile(r"(.+?) \(([^()]+)\)")


@lru_cache(maxsize=5_000)
def loose_keys(name: str) -> frozenset[str]:
    """`Word Error Rate (WER)` answers to either half, but `CoNLL 2003 (German)` only to the whole."""
    keys = {key(name), key(_FILLER.sub("", name))}
    if match := _ACRONYM.fullmatch(name):
        initials = "".join(word[0] for word in re.split(r"[\s-]+", match[1]) if word)
        if key(initials) == key(match[2]):
            keys |= {key(match[1]), key(match[2])}
    return frozenset(keys - {""})


class Namer:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._loose: dict[Field, dict[str, str]] = {}

    def _known(self, field: Field, name: str) -> str:
        names = self.catalogue.names[field]
        if name in names.number:
            return name
        if spellings := names.spellings(name):
            return spellings[0]
        if field not in self._loose:
            self._loose[field] = {found: known for known in reversed(names.names) for found in loose_keys(known)}
        loose = self._loose[field]
        return next(
            (loose[found] for found in sorted(loose_keys(name), key=lambda k: (-len(k), k)) if found in loose), name
        )

    def __call__(self, claim: Claim) -> Claim:
        task, dataset, metric = (" ".join(name.split()) for name in (claim.task, claim.dataset, claim.metric))
        if (task, dataset, metric) not in self.catalogue.number:
            task, dataset = self._known("task", task), self._known("dataset", dataset)
            task, dataset, metric = self._on_board(task, dataset, metric) or (
                task,
                dataset,
                self._known("metric", metric),
            )
        return replace(claim, task=task, dataset=dataset, metric=metric)

    def _on_board(self, task: str, dataset: str, metric: str) -> tuple[str, str, str] | None:
        """The spelling that this task's leaderboard on this dataset uses for the metric."""
        board = [entry for entry in self.catalogue.on_dataset.get(key(dataset), ()) if entry.task == task]
        wanted = loose_keys(metric)
        for entry in board:
            if wanted & loose_keys(entry.metric):
                return entry.triple
        for entry in board:
            if wanted.intersection(map(key, self.catalogue.other_spellings("metric", entry.metric))):
                return entry.triple
        return None
