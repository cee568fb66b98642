"""Features for the question: given that a number is a result, which (task, dataset, metric) is it?"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product

import numpy as np

from sotakit.listing import label_features
from sotakit.listing.agreement import Agreement
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, behind, columns_of, group_max, take, top
from sotakit.listing.mentions import LabelledNames, NumberMention, digits_of
from sotakit.listing.name_features import Options
from sotakit.listing.term_index import Floats, Ints, numbered
from sotakit.listing.terms import baseline_terms, context_terms, header_terms, value_terms
from sotakit.names.catalogue import FIELDS, Catalogue, Triple
from sotakit.names.catalogue.words import key

_KNOWN_PER_PAPER = 80
_KNOWN_PER_MENTION = 12
_UNUSED_COVERS = (
    "leaf", "heading", "words_label", "words_around", "words_caption", "pairs_label", "pairs_caption",
    "rival_words_label", "rival_words_caption", "words_near",
)  # fmt: skip
_COMPARED = (
    "benchmark_chance", "task_chance", "dataset_chance", "metric_chance", "parts_chance", "header_match",
    "context_match", "baseline_match", "value_match", "closeness", "dataset_header", "dataset_caption",
    "header_explained", "words_all", "pairs_header", "task_words_near", "task_words_caption",
    "words_labelled", "labelled_pair_match", "labelled_all_match",
)  # fmt: skip


@dataclass(slots=True)
class PaperPriors:
    """The earlier stages' probabilities for a whole paper."""

    benchmarks: Counter[Triple]
    tasks: Counter[str]
    main_task: str  # the likeliest of those that the paper names


@dataclass(slots=True)
class NameProbabilities:
    """One field's options, with the probability of each name for each mention."""

    names: list[str]
    probabilities: Floats
    covers: Columns

    @classmethod
    def of(cls, options: Options, probabilities: Floats) -> "NameProbabilities":
        matrix = np.zeros(options.covers["header"].shape, np.float32)
        matrix[options.mention, options.name] = probabilities
        return cls(options.names, matrix, options.covers)

    def likeliest(self, mention: int, *, unless: str = "") -> list[str]:
        """The one or two best names that the paper's words allow, `unless` they contain that key."""
        probabilities = self.probabilities[mention] * self.covers["allowed"][mention]
        best = [place for place in top(probabilities, 6) if not unless or unless not in key(self.names[place])][:2]
        return [self.names[place] for place in best if probabilities[place] > probabilities[best[0]] / 5]

    def best(self) -> list[tuple[str, float]]:
        """For each mention, the likeliest name that the paper's words allow, with its probability."""
        probabilities = self.probabilities * self.covers["allowed"]
        return [(self.names[row.argmax()], float(row.max())) for row in probabilities]

    def columns(self, names: list[str], prefix: str) -> Columns:
        """Mentions by `names`, with zeros for a name that was no option."""
        number = {name: place for place, name in enumerate(self.names)}
        places = np.array([number.get(name, -1) for name in names], int)
        matrices = {"chance": self.probabilities} | {n: m for n, m in self.covers.items() if n not in _UNUSED_COVERS}
        return {prefix + label: matrix[:, places] * (places >= 0) for label, matrix in matrices.items()}


@dataclass(slots=True)
class Links:
    triples: list[Triple]
    mention: Ints
    triple: Ints
    columns: Columns


def _with_labelled(triples: list[Triple], labelled: LabelledNames, catalogue: Catalogue) -> list[Triple]:
    """Every mix of the first triple's names with the labelled ones."""
    if not triples or not labelled.text:
        return triples
    choices = (
        dict.fromkeys([name, catalogue.names[field].usual(getattr(labelled, field) or name)])
        for field, name in zip(FIELDS, triples[0], strict=True)
    )
    return [*triples, *((task, dataset, metric) for task, dataset, metric in product(*choices))]


def _composed(
    corpus: CorpusIndex, priors: PaperPriors, datasets: NameProbabilities, metrics: NameProbabilities
) -> list[list[Triple]]:
    """For each mention, triples put together from its likeliest parts."""
    catalogue = corpus.catalogue
    rivals = [
        task for task, probability in priors.tasks.most_common(2) if probability > priors.tasks[priors.main_task] / 2
    ]
    likeliest = list(dict.fromkeys(filter(None, (priors.main_task, *rivals))))
    tasks_for: dict[str, list[str]] = {}
    composed = []
    for mention in range(len(datasets.probabilities)):
        triples = []
        for dataset in datasets.likeliest(mention):
            its_metrics = [
                metric if catalogue.pair_uses[None, dataset, metric] else catalogue.names["metric"].usual(metric)
                for metric in metrics.likeliest(mention, unless=key(dataset))
            ]
            if dataset not in tasks_for:
                usual = [benchmark.task for benchmark in catalogue.on_dataset.get(key(dataset), ())[:20]]
                tasks_for[dataset] = likeliest + sorted(usual, key=lambda task: -priors.tasks[task])[:1]
            triples += [(task, dataset, metric) for task in tasks_for[dataset] for metric in its_metrics]
        composed.append(triples)
    return composed


def _triple_rows(triples: list[Triple], corpus: CorpusIndex, priors: PaperPriors) -> Columns:
    catalogue = corpus.catalogue
    uses, names = catalogue.pair_uses, catalogue.names
    boards: dict[tuple[str, str], float] = defaultdict(float)
    by_task: Counter[str] = Counter()
    for (task, dataset, _), probability in priors.benchmarks.items():
        boards[task, dataset] = max(boards[task, dataset], probability)
        by_task[task] = max(by_task[task], probability)
    return columns_of(
        [
            {
                "benchmark_chance": priors.benchmarks[task, dataset, metric],
                "board_chance": boards[task, dataset],
                "task_chance": priors.tasks[task],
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


def _corpus_matches(mentions: list[NumberMention], rows: Ints, corpus: CorpusIndex) -> Columns:
    """Mentions by triples: how well headers, captions, rival numbers and the value fit what is known."""
    indexes = corpus.indexes
    score_columns, column = numbered([mention.column for mention in mentions])
    rivals = [value_terms(mention.column, digits_of(mention.number)) for mention in mentions]
    matched = indexes.values.score_rows(rivals, rows)
    values = np.abs(np.array([mention.number.value for mention in mentions], np.float32))[:, None] + 1e-4
    low, median, high = np.abs(corpus.usual[rows].T) + 1e-4
    ratio = np.log(values / median)
    rescaled = values / 100.0 ** np.clip(np.round(ratio / np.log(100)), -1, 1)
    return {
        "header_match": indexes.headers.score_rows([header_terms(item) for item in score_columns], rows)[column],
        "context_match": indexes.contexts.score_rows([context_terms(mention) for mention in mentions], rows),
        "label_match": indexes.headers.score_rows([[f"={key(text)}" for text in s.row.labels] for s in mentions], rows),
        "baseline_match": indexes.baselines.score_rows(
            [baseline_terms(s.column, digits_of(s.number)) for s in mentions], rows
        ),
        "value_match": matched / np.sqrt(corpus.known_values[rows] + 10),
        "value_share": matched / np.array([len(found) + 1 for found in rivals])[:, None],
        "ratio": ratio,
        "distance": np.abs(np.log(rescaled / median)),
        "outside": np.maximum(low - rescaled, rescaled - high) / (high - low + 0.03 * median),
    }


def _whole_agreement(mentions: list[NumberMention], triples: list[Triple], corpus: CorpusIndex) -> Columns:
    """Mentions by triples. A header's words may belong to any of the three names, and a caption may name the task."""
    agreement = Agreement(mentions, corpus)
    tasks, task = numbered([triple[0] for triple in triples])
    by_task = agreement(tasks)
    kept = ("words_caption", "words_around", "words_near", "words_label", "words_header", "rival_words_caption")
    return agreement(list(map(" ".join, triples))) | {f"task_{name}": by_task[name][:, task] for name in kept}


def _within_tables(
    columns: Columns, mentions: list[NumberMention], triples: list[Triple], mention: Ints, triple: Ints
) -> Columns:
    """What the other numbers of a table say: they tend to share its dataset, and no two columns share a benchmark."""
    context = numbered([item.context for item in mentions])[1][mention]
    dataset = numbered([names[1] for names in triples])[1][triple]
    same_triple, same_dataset = (context * len(triples) + names for names in (triple, dataset))
    rivals = behind(columns, ("parts_chance", "metric_chance", "header_explained", "closeness"), same_triple)
    shared = ("baseline_match", "value_match", "header_match", "dataset_chance")
    return {f"table_{name}": column for name, column in rivals.items()} | {
        f"table_{name}": group_max(columns[name], same_dataset) for name in shared
    }


def link_features(
    mentions: list[NumberMention],
    corpus: CorpusIndex,
    priors: PaperPriors,
    datasets: NameProbabilities,
    metrics: NameProbabilities,
) -> Links | None:
    of_parts = zip(_composed(corpus, priors, datasets, metrics), mentions, strict=True)
    composed = [_with_labelled(found, mention.labels.names, corpus.catalogue) for found, mention in of_parts]
    likely = [triple for triple, _ in priors.benchmarks.most_common(_KNOWN_PER_PAPER)]
    triples = list(dict.fromkeys(likely + [triple for found in composed for triple in found]))
    if not triples:
        return None
    number = {triple: place for place, triple in enumerate(triples)}
    rows = np.array([corpus.catalogue.number.get(triple, -1) for triple in triples])
    by_triple = _triple_rows(triples, corpus, priors) | corpus.habits(triples)
    by_triple["papers"] = np.append(corpus.papers, 0)[rows]
    by_triple["known_values"] = corpus.known_values[rows]
    pairs = _corpus_matches(mentions, rows, corpus)
    pairs |= datasets.columns([triple[1] for triple in triples], "dataset_")
    pairs |= metrics.columns([triple[2] for triple in triples], "metric_")
    pairs |= _whole_agreement(mentions, triples, corpus) | label_features.of_links(mentions, triples, rows, corpus)
    pairs["parts_chance"] = pairs["dataset_chance"] * pairs["metric_chance"] * np.sqrt(by_triple["task_chance"])

    appeal = np.sqrt(by_triple["benchmark_chance"]) * (0.05 + pairs["dataset_chance"]) * (0.05 + pairs["metric_chance"])
    appeal *= (1 + pairs["baseline_match"]) * (1 + pairs["value_match"]) * (1 + 2 * (pairs["outside"] < 1))
    is_known = rows >= 0
    # A benchmark's own headers and baselines speak for it even where the words differ.
    recognised = (pairs["baseline_match"] >= 3) | (pairs["labelled_all_match"] > 0.2)
    appeal *= is_known & ((pairs["dataset_allowed"] > 0) | recognised)
    appeal *= (pairs["metric_tolerated"] > 0) | (pairs["header_match"] > 0.5) | recognised
    appeal *= (pairs["metric_clash"] == 0) | recognised
    kept = np.zeros(appeal.shape, bool)
    for place, found in enumerate(composed):
        kept[place, top(appeal[place], _KNOWN_PER_MENTION)] = True
        kept[place, [number[triple] for triple in found]] = True
    mention, triple = np.nonzero(kept)
    if not len(mention):
        return None
    columns = {name: matrix[mention, triple] for name, matrix in pairs.items()} | take(by_triple, triple)
    columns["is_prose"] = np.array([item.cell is None for item in mentions])[mention]
    for name in ("dataset", "metric"):
        columns[f"best_{name}_chance"] = group_max(columns[f"{name}_chance"], mention)
    columns["labelled_probability"] = np.array([item.labels.probability for item in mentions])[mention]
    columns["repeat"] = np.array([item.column.repeat for item in mentions])[mention]
    columns["header_length"] = np.array([len(item.column.header) for item in mentions])[mention]
    columns["closeness"] = -np.nan_to_num(columns["distance"], nan=5)
    columns |= _within_tables(columns, mentions, triples, mention, triple)
    return Links(triples, mention, triple, columns | behind(columns, _COMPARED, mention))
