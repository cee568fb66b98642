"""The ranking of one paper, stage by stage. Training runs the same stages and stops after each to fit its models."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.benchmark_features import propose
from sotakit.listing.candidates import Candidate, candidates_of
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, columns_of, take, top
from sotakit.listing.forest import Forest
from sotakit.listing.format_1 import apply_rules
from sotakit.listing.joint_features import joint_features, mention_summary
from sotakit.listing.link_features import Links, NameProbabilities, PaperPriors, link_features
from sotakit.listing.listing_features import listing_features
from sotakit.listing.mention_features import mention_features
from sotakit.listing.mentions import NumberMention
from sotakit.listing.name_constraints import is_mentioned
from sotakit.listing.name_features import Options, dataset_options, metric_options
from sotakit.listing.stated_names import StatedNames
from sotakit.names.catalogue import Triple

Forests = Mapping[str, Forest]

MODELS = ("site", "benchmark", "task", "dataset", "metric", "link", "names", "tuple", "number", "listing", "gate")
_USUAL_MENTIONS, _MOST_MENTIONS = 110, 400  # only likely mentions count beyond the usual number
_MENTION_FLOOR, _LIKELY_MENTION = 0.015, 0.05
_OWN_BONUS = 3
_SURE_TASK, _UNKNOWN_TASK = 0.3, 0.12


class Ranking:
    """Each stage uses the models of the stage before and leaves the next features in `pending`."""

    def __init__(self, analysis: ListingAnalysis) -> None:
        self.analysis = analysis
        self.pending: dict[str, Columns] = {}
        self.mentions: list[NumberMention] = []
        self.options: dict[str, Options] = {}
        self.links: Links | None = None
        self.candidates: list[Candidate] = []

    def _predict(self, forests: Forests, model: str) -> np.ndarray:
        return forests[model].predict(self.pending.get(model, {}))

    def propose(self, corpus: CorpusIndex, _: Forests) -> None:
        proposals = propose(self.analysis, corpus)
        self.benchmarks = proposals.benchmarks
        self.tasks = proposals.tasks
        self.likeness = float(np.nanmax(proposals.task_columns.get("nearest", np.zeros(1)), initial=0))
        self.pending = {
            "site": mention_features(self.analysis, corpus),
            "benchmark": proposals.benchmark_columns,
            "task": proposals.task_columns,
        }

    def offer_names(self, corpus: CorpusIndex, forests: Forests) -> None:
        benchmarks = Counter(dict(zip(self.benchmarks, self._predict(forests, "benchmark").tolist(), strict=True)))
        tasks = Counter(dict(zip(self.tasks, self._predict(forests, "task").tolist(), strict=True)))
        likeliest = [task for task, _ in tasks.most_common()]
        named = (
            t for t in likeliest if tasks[t] > _SURE_TASK or is_mentioned(self.analysis, corpus.catalogue, "task", t)
        )
        main_task = next(named, likeliest[0] if likeliest else "")
        if tasks[main_task] < _UNKNOWN_TASK and (own_words := self.analysis.tagged.main_task):
            main_task = corpus.catalogue.names["task"].usual(own_words)
        self.priors = PaperPriors(benchmarks, tasks, main_task)
        self.named_benchmarks = [
            (triple, float(probability))
            for triple, probability in benchmarks.most_common(40)
            if is_mentioned(self.analysis, corpus.catalogue, "dataset", triple[1])
        ]
        self.p_mention = probabilities = self._predict(forests, "site")
        is_own = np.array([mention.is_own and mention.cell is not None for mention in self.analysis.mentions], bool)
        kept = top(probabilities * np.where(is_own, _OWN_BONUS, 1), _MOST_MENTIONS, _MENTION_FLOOR)
        kept = kept[(np.arange(len(kept)) < _USUAL_MENTIONS) | (probabilities[kept] > _LIKELY_MENTION)]
        if self.analysis.own_benchmarks:  # the labels have told the paper's own cells from the others
            is_prose = np.array([self.analysis.mentions[place].cell is None for place in kept], bool)
            kept = kept[is_own[kept] | is_prose | (probabilities[kept] > _LIKELY_MENTION)]
        self.mentions = [self.analysis.mentions[place] for place in kept]
        self.by_mention = (
            take(mention_summary(self.pending["site"]) | {"chance": probabilities}, kept) if len(kept) else {}
        )
        self.best_mention = float(probabilities.max(initial=0))
        self.pending = {}
        if not self.mentions:
            return
        for field, place, offer in (("dataset", 1, dataset_options), ("metric", 2, metric_options)):
            prior: Counter[str] = Counter()
            for triple, probability in self.priors.benchmarks.items():
                prior[triple[place]] = max(prior[triple[place]], probability)
            if options := offer(self.analysis, corpus, self.mentions, prior, self.priors.main_task):
                self.options[field] = options
                self.pending[field] = options.columns

    def link(self, corpus: CorpusIndex, forests: Forests) -> None:
        choices = [
            NameProbabilities.of(options, self._predict(forests, field)) for field, options in self.options.items()
        ]
        self.links = link_features(self.mentions, corpus, self.priors, *choices) if len(choices) == 2 else None
        self.options, self.best_names = {}, [choice.best() for choice in choices]
        self.pending = dict.fromkeys(("link", "names"), self.links.columns) if self.links else {}

    def compare_links(self, _: CorpusIndex, forests: Forests) -> None:
        if self.links:
            p_link = self._predict(forests, "link")
            p_names = self._predict(forests, "names") if "names" in forests else np.zeros_like(p_link)
            self.links = joint_features(self.mentions, self.by_mention, self.links, p_link, p_names)
            self.pending = dict.fromkeys(("tuple", "number"), self.links.columns)

    def score_tuples(self, corpus: CorpusIndex, forests: Forests) -> None:
        if self.links:
            probabilities = self._predict(forests, "tuple"), self._predict(forests, "number")
            self.candidates = candidates_of(self.mentions, self.links, *probabilities)
            if "names" not in forests:  # a bundle of format 1
                apply_rules(self.candidates, self.best_names, StatedNames(self.analysis, self.mentions, corpus))
        self.benchmark_features = listing_features(self.candidates, self.named_benchmarks, self.priors, corpus)
        self.links, self.pending = None, {"listing": self.benchmark_features.columns}

    def summarise(self, *_: object) -> None:
        summary = {
            "best_site": self.best_mention,
            "best_tuple": max((candidate.p_tuple for candidate in self.candidates), default=0),
            "best_number": max((candidate.p_score for candidate in self.candidates), default=0),
            "best_benchmark": max(self.priors.benchmarks.values(), default=0),
            "best_named_benchmark": max((probability for _, probability in self.named_benchmarks), default=0),
            "best_task": max(self.priors.tasks.values(), default=0),
            "likeness": self.likeness,
            "own_lines": len({mention.row for mention in self.mentions if mention.cell and mention.row.is_own}),
            "own_benchmarks": len(self.analysis.own_benchmarks) if self.analysis.is_labelled else np.nan,
            "best_label": max(
                (mention.labels.probability for mention in self.mentions if mention.labels.own), default=0
            ),
            "table_count": self.analysis.table_count,
            "length": self.analysis.length,
        }
        self.pending = {"gate": columns_of([summary | self.analysis.cues])}

    def probabilities(self) -> dict[NumberMention, float]:
        """For every number of the paper, the probability that it is one of the paper's results."""
        probabilities = dict(zip(self.analysis.mentions, self.p_mention.tolist(), strict=True))
        for candidate in self.candidates:
            probabilities[candidate.mention] = max(probabilities[candidate.mention], candidate.p_score)
        return probabilities

    def benchmark_probabilities(self, forests: Forests) -> dict[Triple, float]:
        """For each benchmark in question, the probability that a curator lists it, with whatever score."""
        columns = self.benchmark_features.columns
        probabilities = (
            forests["listing"].predict(columns) if "listing" in forests else columns.get("likeliest", np.zeros(0))
        )
        return dict(zip(self.benchmark_features.triples, probabilities.tolist(), strict=True))

    def has_results(self, forests: Forests) -> float:
        if "gate" not in self.pending:
            self.summarise()
        return float(self._predict(forests, "gate")[0])


STAGES = (
    Ranking.propose,
    Ranking.offer_names,
    Ranking.link,
    Ranking.compare_links,
    Ranking.score_tuples,
    Ranking.summarise,
)


def rank(analysis: ListingAnalysis, corpus: CorpusIndex, forests: Forests) -> Ranking:
    ranking = Ranking(analysis)
    with np.errstate(over="ignore"):  # a number too large for float32 is infinite to the trees
        for stage in STAGES[:-1]:  # the gate is asked only about a paper with no sure result
            stage(ranking, corpus, forests)
    return ranking
