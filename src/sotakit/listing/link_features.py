"""Features for the question: given that a number is a result, which (task, dataset, metric) is it?"""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from sotakit.listing.agreement import Agreement
from sotakit.listing.corpus_index import Memory
from sotakit.listing.features import Columns, behind, columns_of, group_max, take, top
from sotakit.listing.mentions import Site, digits_of
from sotakit.listing.name_features import Options
from sotakit.listing.term_index import Floats, Ints, numbered
from sotakit.listing.terms import baseline_terms, context_terms, header_terms, value_terms
from sotakit.names.catalogue import Triple
from sotakit.names.catalogue.words import key

_KNOWN_PER_PAPER = 80
_KNOWN_PER_SITE = 12
_UNUSED_COVERS = (
    "leaf", "heading", "words_label", "words_around", "words_caption", "pairs_label", "pairs_caption",
    "rival_words_label", "rival_words_caption", "words_near",
)  # fmt: skip
_COMPARED = (
    "benchmark_chance", "task_chance", "dataset_chance", "metric_chance", "parts_chance", "header_match",
    "context_match", "baseline_match", "value_match", "closeness", "dataset_header", "dataset_caption",
    "header_explained", "words_all", "pairs_header", "task_words_near", "task_words_caption",
)  # fmt: skip


@dataclass(slots=True)
class Beliefs:
    """The earlier stages' chances for a whole paper."""

    benchmarks: Counter[Triple]
    tasks: Counter[str]
    main_task: str  # the likeliest of those that the paper names


@dataclass(slots=True)
class Choice:
    """One field's options, with the chance of each name for each site."""

    names: list[str]
    chances: Floats
    covers: Columns

    @classmethod
    def of(cls, options: Options, chances: Floats) -> "Choice":
        matrix = np.zeros(options.covers["header"].shape, np.float32)
        matrix[options.site, options.name] = chances
        return cls(options.names, matrix, options.covers)

    def likeliest(self, site: int, *, unless: str = "") -> list[str]:
        """The one or two best names that the paper's words allow, `unless` they contain that key."""
        chances = self.chances[site] * self.covers["allowed"][site]
        best = [place for place in top(chances, 6) if not unless or unless not in key(self.names[place])][:2]
        return [self.names[place] for place in best if chances[place] > chances[best[0]] / 5]

    def best(self) -> list[tuple[str, float]]:
        """For each site, the likeliest name that the paper's words allow, with its chance."""
        chances = self.chances * self.covers["allowed"]
        return [(self.names[row.argmax()], float(row.max())) for row in chances]

    def columns(self, names: list[str], prefix: str) -> Columns:
        """Sites by `names`, with zeros for a name that was no option."""
        number = {name: place for place, name in enumerate(self.names)}
        places = np.array([number.get(name, -1) for name in names], int)
        matrices = {"chance": self.chances} | {n: m for n, m in self.covers.items() if n not in _UNUSED_COVERS}
        return {prefix + label: matrix[:, places] * (places >= 0) for label, matrix in matrices.items()}


@dataclass(slots=True)
class Links:
    triples: list[Triple]
    site: Ints
    triple: Ints
    columns: Columns


def _composed(memory: Memory, beliefs: Beliefs, datasets: Choice, metrics: Choice) -> list[list[Triple]]:
    """For each site, triples put together from its likeliest parts."""
    catalogue = memory.catalogue
    rivals = [task for task, chance in beliefs.tasks.most_common(2) if chance > beliefs.tasks[beliefs.main_task] / 2]
    likeliest = list(dict.fromkeys(filter(None, (beliefs.main_task, *rivals))))
    tasks_for: dict[str, list[str]] = {}
    composed = []
    for site in range(len(datasets.chances)):
        triples = []
        for dataset in datasets.likeliest(site):
            site_metrics = [
                metric if catalogue.pair_uses[None, dataset, metric] else catalogue.names["metric"].usual(metric)
                for metric in metrics.likeliest(site, unless=key(dataset))
            ]
            if dataset not in tasks_for:
                usual = [benchmark.task for benchmark in catalogue.on_dataset.get(key(dataset), ())[:20]]
                tasks_for[dataset] = likeliest + sorted(usual, key=lambda task: -beliefs.tasks[task])[:1]
            triples += [(task, dataset, metric) for task in tasks_for[dataset] for metric in site_metrics]
        composed.append(triples)
    return composed


def _triple_rows(triples: list[Triple], memory: Memory, beliefs: Beliefs) -> Columns:
    catalogue = memory.catalogue
    uses, names = catalogue.pair_uses, catalogue.names
    boards: dict[tuple[str, str], float] = defaultdict(float)
    by_task: Counter[str] = Counter()
    for (task, dataset, _), chance in beliefs.benchmarks.items():
        boards[task, dataset] = max(boards[task, dataset], chance)
        by_task[task] = max(by_task[task], chance)
    return columns_of(
        [
            {
                "benchmark_chance": beliefs.benchmarks[task, dataset, metric],
                "board_chance": boards[task, dataset],
                "task_chance": beliefs.tasks[task],
                "task_benchmarks": by_task[task],
                "task_uses": names["task"].uses[task],
                "dataset_uses": names["dataset"].uses[dataset],
                "metric_uses": names["metric"].uses[metric],
                "task_with_dataset": uses[task, dataset, None],
                "task_with_metric": uses[task, None, metric],
                "dataset_with_metric": uses[None, dataset, metric],
                "task_given_dataset": uses[task, dataset, None] / (1 + names["dataset"].uses[dataset]),
                "metric_given_task": uses[task, None, metric] / (1 + names["task"].uses[task]),
            }
            for task, dataset, metric in triples
        ]
    )


def _memory_matches(sites: list[Site], rows: Ints, memory: Memory) -> Columns:
    """Sites by triples: how well headers, captions, rival numbers and the value fit what is known."""
    indexes = memory.indexes
    lanes, lane = numbered([site.lane for site in sites])
    rivals = [value_terms(site.lane, digits_of(site.number)) for site in sites]
    matched = indexes.values.score_rows(rivals, rows)
    values = np.abs(np.array([site.number.value for site in sites], np.float32))[:, None] + 1e-4
    low, median, high = np.abs(memory.usual[rows].T) + 1e-4
    ratio = np.log(values / median)
    rescaled = values / 100.0 ** np.clip(np.round(ratio / np.log(100)), -1, 1)
    return {
        "header_match": indexes.headers.score_rows([header_terms(item) for item in lanes], rows)[lane],
        "context_match": indexes.contexts.score_rows([context_terms(site) for site in sites], rows),
        "label_match": indexes.headers.score_rows([[f"={key(text)}" for text in s.line.labels] for s in sites], rows),
        "baseline_match": indexes.baselines.score_rows(
            [baseline_terms(s.lane, digits_of(s.number)) for s in sites], rows
        ),
        "value_match": matched / np.sqrt(memory.known_values[rows] + 10),
        "value_share": matched / np.array([len(found) + 1 for found in rivals])[:, None],
        "ratio": ratio,
        "distance": np.abs(np.log(rescaled / median)),
        "outside": np.maximum(low - rescaled, rescaled - high) / (high - low + 0.03 * median),
    }


def _whole_agreement(sites: list[Site], triples: list[Triple], memory: Memory) -> Columns:
    """Sites by triples. A header's words may belong to any of the three names, and a caption may name the task."""
    agreement = Agreement(sites, memory)
    tasks, task = numbered([triple[0] for triple in triples])
    by_task = agreement(tasks)
    kept = ("words_caption", "words_around", "words_near", "words_label", "words_header", "rival_words_caption")
    return agreement(list(map(" ".join, triples))) | {f"task_{name}": by_task[name][:, task] for name in kept}


def _within_tables(columns: Columns, sites: list[Site], triples: list[Triple], site: Ints, triple: Ints) -> Columns:
    """What the other numbers of a table say: they tend to share its dataset, and no two columns share a benchmark."""
    scene = numbered([item.scene for item in sites])[1][site]
    dataset = numbered([names[1] for names in triples])[1][triple]
    same_triple, same_dataset = (scene * len(triples) + names for names in (triple, dataset))
    rivals = behind(columns, ("parts_chance", "metric_chance", "header_explained", "closeness"), same_triple)
    shared = ("baseline_match", "value_match", "header_match", "dataset_chance")
    return {f"table_{name}": column for name, column in rivals.items()} | {
        f"table_{name}": group_max(columns[name], same_dataset) for name in shared
    }


def link_features(
    sites: list[Site], memory: Memory, beliefs: Beliefs, datasets: Choice, metrics: Choice
) -> Links | None:
    composed = _composed(memory, beliefs, datasets, metrics)
    likely = [triple for triple, _ in beliefs.benchmarks.most_common(_KNOWN_PER_PAPER)]
    triples = list(dict.fromkeys(likely + [triple for found in composed for triple in found]))
    if not triples:
        return None
    number = {triple: place for place, triple in enumerate(triples)}
    rows = np.array([memory.catalogue.number.get(triple, -1) for triple in triples])
    by_triple = _triple_rows(triples, memory, beliefs) | memory.habits(triples)
    by_triple["papers"] = np.append(memory.papers, 0)[rows]
    by_triple["known_values"] = memory.known_values[rows]
    pairs = _memory_matches(sites, rows, memory)
    pairs |= datasets.columns([triple[1] for triple in triples], "dataset_")
    pairs |= metrics.columns([triple[2] for triple in triples], "metric_")
    pairs |= _whole_agreement(sites, triples, memory)
    pairs["parts_chance"] = pairs["dataset_chance"] * pairs["metric_chance"] * np.sqrt(by_triple["task_chance"])

    appeal = np.sqrt(by_triple["benchmark_chance"]) * (0.05 + pairs["dataset_chance"]) * (0.05 + pairs["metric_chance"])
    appeal *= (1 + pairs["baseline_match"]) * (1 + pairs["value_match"]) * (1 + 2 * (pairs["outside"] < 1))
    is_known = rows >= 0
    # A benchmark's own headers and baselines speak for it even where the words differ.
    recognised = pairs["baseline_match"] >= 3
    appeal *= is_known & ((pairs["dataset_allowed"] > 0) | recognised)
    appeal *= (pairs["metric_tolerated"] > 0) | (pairs["header_match"] > 0.5) | recognised
    appeal *= (pairs["metric_clash"] == 0) | recognised
    kept = np.zeros(appeal.shape, bool)
    for place, found in enumerate(composed):
        kept[place, top(appeal[place], _KNOWN_PER_SITE)] = True
        kept[place, [number[triple] for triple in found]] = True
    site, triple = np.nonzero(kept)
    if not len(site):
        return None
    columns = {name: matrix[site, triple] for name, matrix in pairs.items()} | take(by_triple, triple)
    columns["is_prose"] = np.array([item.cell is None for item in sites])[site]
    columns["repeat"] = np.array([item.lane.repeat for item in sites])[site]
    columns["header_length"] = np.array([len(item.lane.header) for item in sites])[site]
    columns["closeness"] = -np.nan_to_num(columns["distance"], nan=5)
    columns |= _within_tables(columns, sites, triples, site, triple)
    return Links(triples, site, triple, columns | behind(columns, _COMPARED, site))
