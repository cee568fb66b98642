"""The target and weight of each row that a ranking stage leaves pending. A weight of 0 drops the row."""

from collections.abc import Callable

import numpy as np

from sotakit.listing.link_features import Links
from sotakit.listing.stages import Ranking
from sotakit.listing.term_index import Floats
from sotakit.names.catalogue import Triple
from sotakit.names.catalogue.words import chunks, key
from sotakit.training.alignment import Gold

Labels = tuple[Floats, Floats]


def _likeness(name: str, gold: str) -> float:
    """1 for the curator's name, less for one that a reader would still accept, such as `COCO` for `COCO minival`."""
    if name == gold:
        return 1.0
    if key(name) == key(gold):
        return 0.7
    ours, theirs = set(chunks(name)), set(chunks(gold))
    is_short_form = bool(ours) and ours <= theirs and (len(ours) > 1 or chunks(name)[0] == chunks(gold)[0])
    return 0.4 if is_short_form else 0.0


def paper_weight(gold: Gold) -> float:
    """A paper with hundreds of results must not outweigh a hundred papers."""
    return min(1.0, (12 / max(len(gold.scores), 1)) ** 0.5)


def _plain(targets: list[bool] | list[float], weight: float | Floats = 1.0) -> Labels:
    array = np.array(targets, np.float32)
    return array, np.ones(len(array), np.float32) * weight


def _mention(ranking: Ranking, gold: Gold) -> Labels:
    # Where no gold score was found, the paper's results are unknown rather than absent.
    usable = bool(gold.at) or not gold.triples
    return _plain([mention in gold.at for mention in ranking.analysis.mentions], usable * paper_weight(gold))


def _benchmark(ranking: Ranking, gold: Gold) -> Labels:
    listed = set(gold.triples)
    return _plain([triple in listed for triple in ranking.benchmarks], paper_weight(gold))


def _listing(ranking: Ranking, gold: Gold) -> Labels:
    # The gate is the judge of papers without results.
    listed = set(gold.triples)
    return _plain(
        [triple in listed for triple in ranking.benchmark_features.triples], bool(listed) * paper_weight(gold)
    )


def _task(ranking: Ranking, gold: Gold) -> Labels:
    listed = {triple[0].lower() for triple in gold.triples}
    return _plain([task.lower() in listed for task in ranking.tasks], bool(listed))


def _name(field: str, place: int) -> Callable[[Ranking, Gold], Labels]:
    def labels(ranking: Ranking, gold: Gold) -> Labels:
        options = ranking.options[field]
        at = [gold.at.get(mention, []) for mention in ranking.mentions]
        targets = [
            max((_likeness(options.names[name], triple[place]) for triple in at[mention]), default=0)
            for mention, name in zip(options.mention, options.name, strict=True)
        ]
        return _plain(targets, np.array([bool(found) for found in at])[options.mention] * paper_weight(gold))

    return labels


def _triple_likeness(triple: Triple, gold: Triple) -> float:
    if triple == gold:
        return 1.0
    dataset, metric = _likeness(triple[1], gold[1]), _likeness(triple[2], gold[2])
    return 0.4 * (dataset > 0) * (1 + dataset) / 2 * (0.3 + 0.7 * metric) * (1 if triple[0] == gold[0] else 0.6)


def right_names(triple: Triple, gold: Triple) -> float:
    return sum(name.lower() == listed.lower() for name, listed in zip(triple, gold, strict=True)) / len(triple)


def _best_likeness(links: Links, at: list[list[Triple]], likeness: Callable[[Triple, Triple], float]) -> list[float]:
    """For each link, how like its triple is to the closest one that its mention is listed under."""
    pairs = zip(links.mention, links.triple, strict=True)
    return [max((likeness(links.triples[t], listed) for listed in at[mention]), default=0) for mention, t in pairs]


def _link(ranking: Ranking, gold: Gold) -> Labels:
    links = ranking.links
    assert links is not None
    at = [gold.at.get(mention, []) for mention in ranking.mentions]
    targets = _best_likeness(links, at, _triple_likeness)
    # The names of a number that is not listed are unknown, but they are not those of its listed neighbours.
    taken = {(mention.row, triple[1:]) for mention, triples in gold.best.items() if mention.cell for triple in triples}
    is_known = [
        bool(at[mention]) or (ranking.mentions[mention].row, links.triples[triple][1:]) in taken
        for mention, triple in zip(links.mention, links.triple, strict=True)
    ]
    return _plain(targets, np.array(is_known) * paper_weight(gold))


def _names(ranking: Ranking, gold: Gold) -> Labels:
    """The share of the three names that the official measure would count."""
    links = ranking.links
    assert links is not None
    at = [gold.at.get(mention, []) for mention in ranking.mentions]
    targets = _best_likeness(links, at, right_names)
    return _plain(targets, np.array([bool(found) for found in at])[links.mention] * paper_weight(gold))


def _tuple(ranking: Ranking, gold: Gold) -> Labels:
    links = ranking.links
    assert links is not None
    pairs = zip(links.mention, links.triple, strict=True)
    targets = [gold.lists(links.triples[t], ranking.mentions[mention].number.value) for mention, t in pairs]
    return _plain(targets, paper_weight(gold))


def _number(ranking: Ranking, gold: Gold) -> Labels:
    assert ranking.links is not None
    return _plain([ranking.mentions[mention] in gold.at for mention in ranking.links.mention], paper_weight(gold))


def _gate(_: Ranking, gold: Gold) -> Labels:
    return _plain([bool(gold.triples)])


LABELLERS: dict[str, Callable[[Ranking, Gold], Labels]] = {
    "site": _mention,
    "benchmark": _benchmark,
    "task": _task,
    "dataset": _name("dataset", 1),
    "metric": _name("metric", 2),
    "link": _link,
    "names": _names,
    "tuple": _tuple,
    "number": _number,
    "listing": _listing,
    "gate": _gate,
}
