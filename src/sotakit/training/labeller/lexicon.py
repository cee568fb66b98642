"""Builds the labeller's lexicon from labelled papers: counts of names, and the linear models of their words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from statistics import median

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import expit

from sotakit.names.benchmarks import Benchmarks
from sotakit.names.lists import grouped_names
from sotakit.paper.result_table import UNKNOWN, numbers_of
from sotakit.tables.examples import mean
from sotakit.tables.layout import Layout
from sotakit.tables.lexicon import WORD_MODELS, Lexicon
from sotakit.tables.lines import Features
from sotakit.tables.term_roles import worth_judging
from sotakit.tables.words import WordModel, cue_entries, folded, name_cues, pieces, stems
from sotakit.training.labeller.papers import TrainingPaper
from sotakit.training.labeller.targets import header_target, term_keys

Example = tuple[Sequence[str], Features]  # cues, and the outputs that they should give
Facts = set[tuple[str, str, str]]

_FACETS = ("dataset", "metric", "task", "subset", "setting")
_FACET_PAIRS = ("dataset metric", "dataset task", "metric task")
_PAIRS = (*_FACET_PAIRS, "header dataset", "header metric", "part dataset", "word task", "short metric")
_PENALTY = {"name": 1.0, "header": 1.0, "title": 2.0, "context": 2.0, "caption": 0.7, "phrase": 1.0, "abstract": 0.5}
_PARTS_OF = "parts of "
_STEPS = 40
_MOST_OF_A_KIND = 40  # examples of one paper, so that one long table does not speak for all


@cache
def _glossary() -> list[tuple[str, list[str]]]:
    return list(grouped_names("glossary.txt"))


def facts_of(paper: TrainingPaper) -> tuple[Facts, Facts, dict[str, float]]:
    """A paper's names with their spellings, its pairs of names, and the usual size of each metric's scores."""
    names: Facts = set()
    pairs: Facts = set()
    sizes: dict[str, list[float]] = defaultdict(list)
    for label in paper.scores:
        named = {facet: [name for name in getattr(label, facet) if name != UNKNOWN] for facet in _FACETS}
        names.update((facet, folded(name), name) for facet, spellings in named.items() for name in spellings)
        names.update(("baseline", folded(name), name) for name in label.system if label.own == "no")
        for pair in _FACET_PAIRS:
            first, second = pair.split()
            pairs.update((pair, folded(name), folded(other)) for name in named[first] for other in named[second][:1])
        pairs.update(
            ("part dataset", folded(part), folded(name)) for part in named["subset"] for name in named["dataset"]
        )
        pairs.update(
            ("word task", stem, folded(name)) for stem in stems(paper.paper.title) for name in named["task"][:1]
        )
    for index, labels in paper.labels.items():
        for position, _, number in numbers_of(paper.paper.tables[index]):
            for name in labels[position].metric if position in labels else ():
                sizes[folded(name)].append(float(np.log(abs(number.value) + 1e-3)))
        for header in Layout(paper.paper.tables[index]).headers:
            scores = [labels[v.position] for v in header.values if v.position in labels and labels[v.position].metric]
            for facet in ("dataset", "metric"):
                meant = {getattr(label, facet)[0] for label in scores} - {UNKNOWN}
                if len(meant) == 1 and len(header.values) < len(labels):
                    pairs.add((f"header {facet}", folded(header.name), folded(meant.pop())))
    return names, pairs, {metric: median(found) for metric, found in sizes.items()}


def counted(facts: Iterable[tuple[Facts, Facts, dict[str, float]]], benchmarks: Benchmarks) -> Lexicon:
    """As yet without its models."""
    papers: Counter[tuple[str, str]] = Counter()
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    together: Counter[tuple[str, str, str]] = Counter()
    sizes = defaultdict(list)
    for names, pairs, usual in facts:
        papers.update(sorted({(facet, key) for facet, key, _ in names if key}))
        for facet, key, spelling in sorted(names):
            spellings[facet, key][spelling] += 1
        together.update(sorted(pairs))
        for metric, size in usual.items():
            sizes[metric].append(size)
    known: dict[str, dict[str, tuple[str, int]]] = {facet: {} for facet in (*_FACETS, "baseline")}
    for (facet, key), count in papers.items():
        known[facet][key] = spellings[facet, key].most_common(1)[0][0], count
    partners: dict[str, dict[str, dict[str, int]]] = {pair: defaultdict(dict) for pair in _PAIRS}
    for (pair, key, other), count in together.items():
        if key and other and (count > 1 or not pair.startswith("header")):
            partners[pair][key][other] = count
    for heading, spellings_ in _glossary():
        usual_name = spellings_[0]
        for key in filter(None, map(folded, spellings_)):
            if heading.startswith(_PARTS_OF):
                partners["part dataset"][key].setdefault(folded(heading.removeprefix(_PARTS_OF)), 1)
                continue
            known.setdefault(f"common_{heading}", {}).setdefault(key, (usual_name, 1))
            if heading == "metric" and key != folded(usual_name):
                partners["short metric"][key][folded(usual_name)] = 1
    known["common_task"] = {folded(entry.task): (entry.task, 1) for entry in benchmarks.entries if entry.task}
    ranges = {metric: (round(min(s), 2), round(median(s), 2), round(max(s), 2)) for metric, s in sizes.items()}
    return Lexicon(known, {pair: dict(found) for pair, found in partners.items()}, ranges, {})


def _spread_out(examples: Sequence[Example], most: int) -> Sequence[Example]:
    return examples[:: -(-len(examples) // most) or 1]


def _name_examples(paper: TrainingPaper, terms: Iterable[str]) -> Iterator[Example]:
    facets: dict[str, Features] = defaultdict(dict)
    for label in paper.scores:
        for facet in WORD_MODELS["name"]:
            for name in getattr(label, facet):
                facets[name][facet] = 1
    for facet in WORD_MODELS["name"]:
        named = [(name_cues(name), found) for name, found in facets.items() if next(iter(found)) == facet]
        yield from _spread_out(named, _MOST_OF_A_KIND)
    keys = set(map(folded, facets))
    in_headers = (piece for t in paper.analysis.tables for h in t.layout.headers for piece, _ in pieces(h.name)[:3])
    for others in (terms, in_headers):
        unnamed: list[Example] = [(name_cues(name), {}) for name in dict.fromkeys(others) if folded(name) not in keys]
        yield from _spread_out(unnamed, _MOST_OF_A_KIND // 2)


def _header_examples(paper: TrainingPaper) -> tuple[list[Example], list[Example]]:
    """Of headers, and of the titles of their rows and columns."""
    by_name: dict[str, list[Features]] = defaultdict(list)
    by_title: dict[str, list[Features]] = defaultdict(list)
    for table in paper.analysis.tables:
        for header in table.layout.headers:
            if target := header_target(paper, table, header):
                scores = paper.scores_of(table, header.values)
                target["own"] = target["system"] * mean(label.own != "no" for label in scores)
                target["variant"] = target["system"] * mean(label.own == "variant" for label in scores)
                by_name[header.name].append(target)
                by_title[header.title].append(target)
            elif paper.labels_of(table, header.values) and (
                header.side == "above" or paper.kinds[table.index] != "other"
            ):
                by_name[header.name].append({"skip": 1})
    headers, titles = (
        [
            (name_cues(name), {output: mean(t.get(output, 0) for t in targets) for output in WORD_MODELS[model]})
            for name, targets in found.items()
        ]
        for model, found in (("header", by_name), ("title", by_title))
    )
    return list(_spread_out(headers, 4 * _MOST_OF_A_KIND)), list(titles)


def _phrase_examples(paper: TrainingPaper) -> Iterator[Example]:
    for table in paper.analysis.tables[:12]:
        if scores := {id(x): x for x in paper.labels.get(table.index, {}).values() if x.kind != "other"}.values():
            keys = {facet: {folded(n) for x in scores for n in getattr(x, facet)} for facet in WORD_MODELS["phrase"]}
            keys["system"] = {folded(piece) for x in scores for name in x.system for piece, _ in pieces(name)}
            phrases = paper.analysis.phrases_about(table)
            examples = [(p.cues, {facet: 1.0 for facet in keys if p.key in keys[facet]}) for p in phrases]
            yield from (example for example in examples if example[1])
            yield from [example for example in examples if not example[1]][table.index % 4 :: 4]


def word_examples(paper: TrainingPaper) -> dict[str, list[Example]]:
    analysis, keys = paper.analysis, term_keys(paper)
    terms = list(worth_judging(analysis)) if analysis.tables else []
    contexts = [(t.cues, {role: float(t.key in found) for role, found in keys.items()}) for t in terms]
    named = [example for example in contexts if any(example[1].values())]
    others = [example for example in contexts if not any(example[1].values())]
    headers, titles = _header_examples(paper)
    has_own, title = any(label.own != "no" for label in paper.scores), folded(paper.paper.title)
    return {
        "name": list(_name_examples(paper, (term.text for term in terms))),
        "header": headers,
        "title": titles,
        "context": named + list(_spread_out(others, 2 * _MOST_OF_A_KIND)),
        "caption": [(t.cues, {paper.kinds[t.index]: 1}) for t in analysis.tables if t.index in paper.kinds],
        "phrase": list(_phrase_examples(paper)),
        "abstract": [
            (analysis.cues, {"own": has_own, "dataset": any(len(key) > 2 and key in title for key in keys["dataset"])})
        ],
    }


def listed_examples(benchmarks: Benchmarks, model: str) -> list[Example]:
    """What the list of known benchmarks and the glossary teach a model of names or of headers."""
    facets: dict[str, Features] = defaultdict(dict)
    for entry in benchmarks.entries:
        named = {"dataset": entry.names, "metric": entry.metrics, "task": [entry.task] if entry.task else []}
        for facet, names in named.items():
            for name in names:
                facets[name][facet] = 1
    for heading, names in _glossary():
        for name in names:
            facets[name]["subset" if heading.startswith(_PARTS_OF) else heading] = 1
    if model == "header":  # as a header, a name has one meaning at a time
        meant = {name: found for name, found in facets.items() if "task" not in found}
        return [(name_cues(name), dict.fromkeys(found, 1 / len(found))) for name, found in meant.items()]
    return [(name_cues(name), found) for name, found in facets.items()] if model == "name" else []


class WordFitting:
    """Fits one word model on all papers, or on those outside a fold. A cue must stand in two papers."""

    def __init__(self, model: str, by_paper: Sequence[tuple[int, Sequence[Example]]]) -> None:
        self.model, self.outputs = model, WORD_MODELS[model]
        self.papers: dict[int, Counter[str]] = defaultdict(Counter)
        for fold, examples in by_paper:
            self.papers[fold].update({cue for cues, _ in examples for cue in cues})
        self.cues = sorted(cue for cue, count in sum(self.papers.values(), Counter()).items() if count > 1)
        examples = [example for _, found in by_paper for example in found]
        self.folds = np.array([fold for fold, found in by_paper for _ in found], int)
        rows, columns, values = cue_entries([cues for cues, _ in examples], {c: n for n, c in enumerate(self.cues)})
        self.matrix = csr_matrix((values, (rows, columns)), (len(examples), len(self.cues)))
        targets = [[target.get(output, 0) for output in self.outputs] for _, target in examples]
        self.targets = np.array(targets, np.float32).reshape(-1, len(self.outputs))

    def without(self, fold: int | None) -> WordModel:
        counts = sum((found for other, found in self.papers.items() if other != fold), Counter[str]())
        kept = [at for at, cue in enumerate(self.cues) if counts[cue] > 1]
        matrix, targets = self.matrix[self.folds != fold][:, kept], self.targets[self.folds != fold]
        # Frequent cues take smaller steps, without which the search needs ten times as many.
        scale = 1 / np.sqrt(np.asarray(matrix.power(2).sum(0)).T / 20 + _PENALTY[self.model]).astype(np.float32)
        transposed = matrix.T.tocsr()

        def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = flat.reshape(len(kept), -1).astype(np.float32) * scale
            odds = matrix @ weights
            value = (np.logaddexp(0, odds) - targets * odds).sum() + _PENALTY[self.model] * (weights**2).sum() / 2
            slope = (transposed @ (expit(odds) - targets) + _PENALTY[self.model] * weights) * scale
            return float(value), slope.ravel().astype(float)

        weights = np.zeros((len(kept), len(self.outputs)))
        if kept:
            options = {"maxiter": _STEPS, "maxcor": 5}
            weights = minimize(loss, weights.ravel(), jac=True, method="L-BFGS-B", options=options).x
        stored = (weights.reshape(len(kept), len(self.outputs)) * scale).astype(np.float16).astype(np.float32)
        return WordModel(self.outputs, {self.cues[at]: row for row, at in enumerate(kept)}, stored)
