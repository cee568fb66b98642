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


class _Tasks:
    def __init__(self, analysis: PaperAnalysis) -> None:
        self.analysis, paper = analysis, analysis.paper
        self.lowered = paper.text[:60_000].lower().replace("-", " ")
        self._of_name: dict[str, Features] = {}
        self._likeliest: dict[tuple[str, ...], list[str]] = {}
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

    def stems_near(self, dataset: Choice) -> frozenset[str]:
        term, text = self.analysis.terms.get(dataset.key), self.analysis.paper.text
        return stems(" ".join(text[max(at - 80, 0) : at + _NEAR] for at in term.starts[:4]) if term else dataset.text)

    def near(self, name: str, dataset: Choice) -> float:
        term, sought = self.analysis.terms.get(dataset.key), name.lower().replace("-", " ")
        return sum(sought in self.lowered[max(at - _NEAR, 0) : at + _NEAR] for at in term.starts[:12]) if term else 0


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
    in_table = Counter(listed)
    for (table, key), columns in groups.items():
        dataset, found = columns[0].best("dataset"), usual[table, key]
        around = {"caption": table.table.caption[:600], "heading": table.heading}
        around["headers"] = ". ".join(header.name for header in columns[0].headers)
        names = [*found, *tasks.likeliest_in(". ".join(around.values())), *tasks.in_paper[:_FROM_PAPER]]
        names += [*(name for name, _ in in_paper.most_common(2)), *tasks.of_title]
        nearby = tasks.stems_near(dataset)
        shared = {
            "has_listed": any("is_listed" in features for features in found.values()),
            "is_average": key == "average",
            "table_datasets": sizes[table],
            "paper_tasks": len(in_paper),
            "dataset_probability": dataset.probability,
        }
        for name_key, name in {folded(name): name for name in reversed(names)}.items():
            own = {f"in_{place}": name_key in folded(text) for place, text in around.items()} | {
                "paper_rank": 1 / (1 + tasks.in_paper.index(name)) if name in tasks.in_paper else 0,
                "listed_in_table": in_table[table, name] / sizes[table],
                "listed_in_paper": in_paper[name] / len(groups),
                "near_dataset": tasks.near(name, dataset),
                "stems_near": _share_in(name, nearby),
                "like_usual": max(
                    (len(stems(name) & stems(other)) / (len(stems(name) | stems(other)) or 1) for other in found),
                    default=0,
                ),
            }
            own |= {k: v for other, features in found.items() if folded(other) == name_key for k, v in features.items()}
            examples.add((columns, Choice(name, name_key)), shared, tasks.of_name(name), own)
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
