"""The task of each dataset: its benchmark's, one that the paper names, or that of the datasets beside it."""

import re
from collections import Counter, defaultdict
from heapq import nlargest

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage
from sotakit.tables.lines import Choice, Features, ScoreColumn, TableAnalysis
from sotakit.tables.system_names import scored_tables
from sotakit.tables.words import folded, pieces, stems

_PHRASE_BREAK = re.compile(
    r"(?i)[^\w\s-]|\b(?:a|an|the|of|for|in|on|with|via|and|or|by|from|our|we|is|are|as|that|this|at|using|through)\b"
    r"|\sto\s"
)
_LONGEST = 4  # words
_FROM_PAPER, _FROM_TABLE = 12, 4
_NEAR = 200  # characters
_OF_NAME = ("name_task", "seen_task", "seen_common_task", "words", "letters")


def _phrases(text: str, endings: frozenset[str]) -> list[str]:
    """The phrases that end as some task's name does."""
    found = []
    for words in map(str.split, _PHRASE_BREAK.split(text[:2500])):
        for stop in (at + 1 for at, word in enumerate(words) if word.lower() in endings):
            found += [" ".join(words[start:stop]) for start in range(max(stop - _LONGEST, 0), stop)]
    return [" ".join(word[0].upper() + word[1:] for word in phrase.split()) for phrase in found]


def _share_in(name: str, others: frozenset[str]) -> float:
    """Of the name's stems."""
    return len(stems(name) & others) / (len(stems(name)) or 1)


def _overlap(some: frozenset[str], others: frozenset[str]) -> float:
    return len(some & others) / (len(some | others) or 1)


class _Tasks:
    def __init__(self, analysis: PaperAnalysis) -> None:
        self.analysis, paper = analysis, analysis.paper
        self.lowered = paper.text[:60_000].lower().replace("-", " ")
        self._of_name: dict[str, Features] = {}
        self._likeliest: dict[tuple[str, ...], list[str]] = {}
        self._around_dataset: dict[str, tuple[frozenset[str], list[str]]] = {}
        self._with_dataset: dict[tuple[str, str], Features] = {}
        self.title_stems, self.front_stems = stems(paper.title), stems(f"{paper.title} {analysis.abstract}")
        self.by_title: dict[str, float] = defaultdict(float)  # how often each task went with the title's words
        for stem in sorted(self.title_stems):
            counts = analysis.lexicon.pairs["word task"].get(stem, {})
            total = sum(counts.values()) + 3
            for key, count in counts.items():
                self.by_title[key] += count / total
        usual = nlargest(3, self.by_title, key=self.by_title.__getitem__)
        self.of_title = [analysis.lexicon.names["task"][key][0] for key in usual]
        named = [term.text.title() for term in analysis.terms.values() if analysis.lexicon.papers("task", term.key)]
        named += [task for wanted, task in analysis.lexicon.tasks_by_stems.items() if wanted <= self.front_stems]
        self.in_paper = self.likeliest([*_phrases(f"{paper.title}. {analysis.abstract}", self.endings), *named])

    @property
    def endings(self) -> frozenset[str]:
        return self.analysis.lexicon.task_endings

    def likeliest(self, names: list[str]) -> list[str]:
        names = list({folded(name): name for name in reversed(names)}.values())
        self.analysis.learn_names(names)

        def merit(name: str) -> float:
            found = self.of_name(name)
            return found["name_task"] * (1 + found["in_title"] + found["in_abstract"]) * min(found["mentions"] + 1, 12)

        return sorted(names, key=merit, reverse=True)

    def likeliest_in(self, text: str) -> list[str]:
        phrases = tuple(_phrases(text, self.endings))
        if phrases not in self._likeliest:
            self._likeliest[phrases] = self.likeliest(list(phrases))[:_FROM_TABLE]
        return self._likeliest[phrases]

    def of_name(self, name: str) -> Features:
        if name not in self._of_name:
            key, known, lowered = folded(name), self.analysis.name_features(name), name.lower().replace("-", " ")
            mentions = self.lowered.count(lowered)
            called = (f"{lowered} task", f"task of {lowered}") if mentions else ()
            self._of_name[name] = {feature: known[feature] for feature in _OF_NAME} | {
                "by_title": self.by_title.get(key, 0),
                "stems_in_title": _share_in(name, self.title_stems),
                "stems_in_front": _share_in(name, self.front_stems),
                "in_title": key in folded(self.analysis.paper.title),
                "title_after_for": f"for{key}" in folded(self.analysis.paper.title),
                "called_task": sum(map(self.lowered.count, called)),
                "ends_title": folded(self.analysis.paper.title).endswith(key),
                "in_abstract": folded(self.analysis.abstract).count(key),
                "abstract_place": folded(self.analysis.abstract).find(key),
                "mentions": mentions,
            }
        return self._of_name[name]

    def usual(self, column: ScoreColumn) -> dict[str, Features]:
        """The tasks that the list of benchmarks and the training labels give for the column's names."""
        lexicon, found = self.analysis.lexicon, defaultdict[str, Features](dict)
        dataset = column.best("dataset")
        if task := self.analysis.benchmarks.task_of(dataset.text):
            found[task]["is_listed"] = 1
        elif task := next(filter(None, (self.analysis.benchmarks.task_of(p) for p, _ in pieces(dataset.text))), None):
            found[task]["is_listed_for_part"] = 1
        for facet in ("dataset", "metric"):
            shares = lexicon.partners(f"{facet} task", column.best(facet).key)
            for key in sorted(shares, key=lambda key: -shares[key])[:2]:
                found[lexicon.names["task"][key][0]][f"seen_with_{facet}"] = shares[key]
        return found

    def _around(self, dataset: str) -> tuple[frozenset[str], list[str]]:
        """The stems around the dataset's first mentions, and the text around more of them."""
        if dataset not in self._around_dataset:
            term, text = self.analysis.terms.get(folded(dataset)), self.analysis.paper.text
            starts = term.starts if term else []
            nearby = " ".join(text[max(at - 80, 0) : at + _NEAR] for at in starts[:4]) or dataset
            stretches = [self.lowered[max(at - _NEAR, 0) : at + _NEAR] for at in starts[:12]]
            self._around_dataset[dataset] = stems(nearby), stretches
        return self._around_dataset[dataset]

    def with_dataset(self, name: str, dataset: str) -> Features:
        if (name, dataset) not in self._with_dataset:
            (nearby, stretches), sought = self._around(dataset), name.lower().replace("-", " ")
            self._with_dataset[name, dataset] = {
                "near_dataset": sum([sought in stretch for stretch in stretches]),
                "stems_near": _share_in(name, nearby),
            }
        return self._with_dataset[name, dataset]


def _examples(analysis: PaperAnalysis) -> Examples[tuple[list[ScoreColumn], Choice]]:
    examples: Examples[tuple[list[ScoreColumn], Choice]] = Examples()
    groups: dict[tuple[TableAnalysis, str], list[ScoreColumn]] = defaultdict(list)
    for column in (column for table in scored_tables(analysis) for column in table.columns if column.choices):
        groups[column.table, column.best("dataset").key].append(column)
    if not groups:
        return examples
    tasks = _Tasks(analysis)
    usual = {group: tasks.usual(columns[0]) for group, columns in groups.items()}
    listed = [(table, name) for (table, _), found in usual.items() for name in found if "is_listed" in found[name]]
    in_paper, sizes = Counter(name for _, name in listed), Counter(table for table, _ in groups)
    in_table, ranks = Counter(listed), {name: 1 / (1 + at) for at, name in enumerate(tasks.in_paper)}
    for (table, key), columns in groups.items():
        dataset, found = columns[0].best("dataset"), usual[table, key]
        around = table.table.caption[:600], table.heading, ". ".join(header.name for header in columns[0].headers)
        names = [*found, *tasks.likeliest_in(". ".join(around)), *tasks.in_paper[:_FROM_PAPER]]
        names += [*(name for name, _ in in_paper.most_common(2)), *tasks.of_title]
        caption, heading, headers = map(folded, around)
        usual_stems = [stems(name) for name in found]
        by_key: dict[str, Features] = defaultdict(dict)
        for name, features in found.items():
            by_key[folded(name)] |= features
        shared = {
            "has_listed": any("is_listed" in features for features in found.values()),
            "is_average": key == "average",
            "table_datasets": sizes[table],
            "paper_tasks": len(in_paper),
            "dataset_probability": dataset.probability,
        }
        for name_key, name in {folded(name): name for name in reversed(names)}.items():
            own = by_key[name_key] | {
                "in_caption": name_key in caption,
                "in_heading": name_key in heading,
                "in_headers": name_key in headers,
                "paper_rank": ranks.get(name, 0),
                "listed_in_table": in_table.get((table, name), 0) / sizes[table],
                "listed_in_paper": in_paper.get(name, 0) / len(groups),
                "like_usual": max([_overlap(stems(name), other) for other in usual_stems], default=0),
            }
            parts = shared, tasks.of_name(name), tasks.with_dataset(name, dataset.text), own
            examples.add((columns, Choice(name, name_key)), *parts)
    return examples


def _apply(_: PaperAnalysis, items: list[tuple[list[ScoreColumn], Choice]], probabilities: list[Features]) -> None:
    for columns, _choice in items:
        columns[0].choices.pop("task", None)
    for (columns, choice), judged in zip(items, probabilities, strict=True):
        choice.probability = judged["right"]
        if choice.probability > columns[0].best("task").probability:
            for column in columns:
                column.choices["task"] = [choice]


TASKS = Stage("tasks", ("right",), _examples, _apply)
