"""Labelled folders as training examples."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.readers import PaperInput, discover
from sotakit.readers.annotations import Entry, read_annotations, without_version
from sotakit.tables.gold import Record

FOLDS = 10
FEWEST_PAPERS = 24


@dataclass(slots=True)
class Example:
    source: PaperInput
    entries: list[Entry]
    fold: int  # all versions and formats of a paper share it
    is_repeat: bool  # the paper came before, in another format, and has taught the catalogue already
    cells: tuple[Record, ...] = ()  # the labels of its tables' numbers


def _respell(examples: list[Example]) -> None:
    """Names that differ only in case or spacing take their commonest spelling, as the scorer sees no difference."""
    spellings: list[dict[str, Counter[str]]] = [defaultdict(Counter) for _ in range(3)]
    for example in examples:
        for entry in example.entries:
            for found, name in zip(spellings, entry, strict=False):
                found[name.strip().lower()][name.strip()] += 1
    usual = [{name: counts.most_common(1)[0][0] for name, counts in found.items()} for found in spellings]
    for example in examples:
        named = [entry for entry in example.entries if all(name.strip() for name in entry[:3])]
        example.entries = [
            Entry._make([*(usual[place][entry[place].strip().lower()] for place in range(3)), entry.score])
            for entry in named
        ]


def load_examples(folders: Sequence[Path], fewest: int = FEWEST_PAPERS) -> list[Example]:
    found = []
    for folder in folders:
        gold = read_annotations(folder)
        found += [(source, gold[source.id].entries) for source in discover([folder]) if source.id in gold]
    # Ids only deal the papers into folds; no model sees one.
    papers = sorted(
        {without_version(source.id) for source, _ in found}, key=lambda name: (zlib.crc32(name.encode()), name)
    )
    folds = {paper: place % FOLDS for place, paper in enumerate(papers)}
    seen: set[str] = set()
    examples = []
    for source, entries in found:
        paper = without_version(source.id)
        examples.append(Example(source, entries, folds[paper], paper in seen))
        seen.add(paper)
    _respell(examples)
    with_results = sum(bool(example.entries) and not example.is_repeat for example in examples)
    if with_results < fewest:
        raise SotakitError(
            f"{', '.join(map(str, folders))}: only {with_results} papers have results in their annotations. "
            f"Training needs at least {fewest}, laid out as <id>/paper.tex beside <id>/annotations.json."
        )
    return examples
