"""The ranking of one paper, stage by stage. Training runs the same stages and stops after each to fit its models."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from sotakit.listing.analysis import View
from sotakit.listing.benchmark_features import propose
from sotakit.listing.candidates import Candidate, candidates_of
from sotakit.listing.corpus_index import Memory
from sotakit.listing.features import Columns, columns_of, take, top
from sotakit.listing.forest import Forest
from sotakit.listing.joint_features import joint_features, site_summary
from sotakit.listing.link_features import Beliefs, Choice, Links, link_features
from sotakit.listing.listing_features import listing_features
from sotakit.listing.mention_features import site_features
from sotakit.listing.mentions import Site
from sotakit.listing.name_constraints import is_mentioned
from sotakit.listing.name_features import Options, dataset_options, metric_options
from sotakit.listing.stated_names import StatedNames
from sotakit.names.catalogue import Triple

Forests = Mapping[str, Forest]

MODELS = ("site", "benchmark", "task", "dataset", "metric", "link", "tuple", "number", "listing", "gate")
_USUAL_SITES, _MOST_SITES = 110, 400  # only likely sites count beyond the usual number
_SITE_FLOOR, _LIKELY_SITE = 0.015, 0.05
_OWN_BONUS = 3
_SURE_TASK, _UNKNOWN_TASK = 0.3, 0.12


class Ranking:
    """Each stage uses the models of the stage before and leaves the next features in `pending`."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.pending: dict[str, Columns] = {}
        self.sites: list[Site] = []
        self.options: dict[str, Options] = {}
        self.links: Links | None = None
        self.candidates: list[Candidate] = []

    def _predict(self, forests: Forests, model: str) -> np.ndarray:
        return forests[model].chances(self.pending.get(model, {}))

    def survey(self, memory: Memory, _: Forests) -> None:
        proposals = propose(self.view, memory)
        self.benchmarks = proposals.benchmarks
        self.tasks = proposals.tasks
        self.likeness = float(np.nanmax(proposals.task_columns.get("nearest", np.zeros(1)), initial=0))
        self.pending = {
            "site": site_features(self.view, memory),
            "benchmark": proposals.benchmark_columns,
            "task": proposals.task_columns,
        }

    def name(self, memory: Memory, forests: Forests) -> None:
        benchmarks = Counter(dict(zip(self.benchmarks, self._predict(forests, "benchmark").tolist(), strict=True)))
        tasks = Counter(dict(zip(self.tasks, self._predict(forests, "task").tolist(), strict=True)))
        likeliest = [task for task, _ in tasks.most_common()]
        named = (t for t in likeliest if tasks[t] > _SURE_TASK or is_mentioned(self.view, memory.catalogue, "task", t))
        main_task = next(named, likeliest[0] if likeliest else "")
        if tasks[main_task] < _UNKNOWN_TASK and (own_words := self.view.tagged.main_task):
            main_task = memory.catalogue.names["task"].usual(own_words)
        self.beliefs = Beliefs(benchmarks, tasks, main_task)
        self.named_benchmarks = [
            (triple, float(chance))
            for triple, chance in benchmarks.most_common(40)
            if is_mentioned(self.view, memory.catalogue, "dataset", triple[1])
        ]
        self.site_chances = chances = self._predict(forests, "site")
        is_own = np.array([site.line.is_own and site.cell is not None for site in self.view.sites], bool)
        kept = top(chances * np.where(is_own, _OWN_BONUS, 1), _MOST_SITES, _SITE_FLOOR)
        kept = kept[(np.arange(len(kept)) < _USUAL_SITES) | (chances[kept] > _LIKELY_SITE)]
        self.sites = [self.view.sites[place] for place in kept]
        self.by_site = take(site_summary(self.pending["site"]) | {"chance": chances}, kept) if len(kept) else {}
        self.best_site = float(chances.max(initial=0))
        self.pending = {}
        if not self.sites:
            return
        for field, place, offer in (("dataset", 1, dataset_options), ("metric", 2, metric_options)):
            prior: Counter[str] = Counter()
            for triple, chance in self.beliefs.benchmarks.items():
                prior[triple[place]] = max(prior[triple[place]], chance)
            if options := offer(self.view, memory, self.sites, prior, self.beliefs.main_task):
                self.options[field] = options
                self.pending[field] = options.columns

    def link(self, memory: Memory, forests: Forests) -> None:
        choices = [Choice.of(options, self._predict(forests, field)) for field, options in self.options.items()]
        self.links = link_features(self.sites, memory, self.beliefs, *choices) if len(choices) == 2 else None
        self.options, self.best_names = {}, [choice.best() for choice in choices]
        self.pending = {"link": self.links.columns} if self.links else {}

    def weigh(self, _: Memory, forests: Forests) -> None:
        if self.links:
            self.links = joint_features(self.sites, self.by_site, self.links, self._predict(forests, "link"))
            self.pending = dict.fromkeys(("tuple", "number"), self.links.columns)

    def conclude(self, memory: Memory, forests: Forests) -> None:
        if self.links:
            chances = self._predict(forests, "tuple"), self._predict(forests, "number")
            stated = StatedNames(self.view, self.sites, memory)
            self.candidates = candidates_of(self.links, chances, self.best_names, stated)
        self.listings = listing_features(self.candidates, self.named_benchmarks, self.beliefs, memory)
        self.links, self.pending = None, {"listing": self.listings.columns}

    def sum_up(self, *_: object) -> None:
        summary = {
            "best_site": self.best_site,
            "best_tuple": max((candidate.listed for candidate in self.candidates), default=0),
            "best_number": max((candidate.number_listed for candidate in self.candidates), default=0),
            "best_benchmark": max(self.beliefs.benchmarks.values(), default=0),
            "best_named_benchmark": max((chance for _, chance in self.named_benchmarks), default=0),
            "best_task": max(self.beliefs.tasks.values(), default=0),
            "likeness": self.likeness,
            "own_lines": len({site.line for site in self.sites if site.cell and site.line.is_own}),
            "table_count": self.view.table_count,
            "length": self.view.length,
        }
        self.pending = {"gate": columns_of([summary | self.view.cues])}

    def chances(self) -> dict[Site, float]:
        """For every number of the paper, the chance that it is one of the paper's results."""
        chances = dict(zip(self.view.sites, self.site_chances.tolist(), strict=True))
        for candidate in self.candidates:
            chances[candidate.site] = max(chances[candidate.site], candidate.number_listed)
        return chances

    def listed(self, forests: Forests) -> dict[Triple, float]:
        """For each benchmark in question, the chance that a curator lists it, with whatever score."""
        columns = self.listings.columns
        chances = forests["listing"].chances(columns) if "listing" in forests else columns.get("likeliest", np.zeros(0))
        return dict(zip(self.listings.triples, chances.tolist(), strict=True))

    def has_results(self, forests: Forests) -> float:
        if "gate" not in self.pending:
            self.sum_up()
        return float(self._predict(forests, "gate")[0])


STAGES = (Ranking.survey, Ranking.name, Ranking.link, Ranking.weigh, Ranking.conclude, Ranking.sum_up)


def rank(view: View, memory: Memory, forests: Forests) -> Ranking:
    ranking = Ranking(view)
    for stage in STAGES[:-1]:  # the gate is asked only about a paper with no sure result
        stage(ranking, memory, forests)
    return ranking
