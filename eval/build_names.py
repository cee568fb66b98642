"""Rebuilds models/names/benchmarks.json from known.txt, public lists, the training labels and the shipped catalogue.

Usage: build_names.py DATA. It reads DATA/names, DATA/recent/train and a sample of DATA/latex/train, and no dev set.
"""

import csv
import gzip
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from common import lines_of

from sotakit.names.catalogue.words import abbreviates
from sotakit.names.directions import by_name
from sotakit.names.identity import dataset_key, forms, metric_key, task_key
from sotakit.names.lists import grouped_names
from sotakit.resources import shipped

CATALOGUE_PAPERS = 4  # on one leaderboard, for a dataset to count as well used
WORD_SAMPLE = 800  # papers

TASK_OF_CATEGORY = {
    "math": "Mathematical Reasoning",
    "code": "Code Generation",
    "long context": "Long-Context Understanding",
    "long_context": "Long-Context Understanding",
    "instruction following": "Instruction Following",
    "safety": "Safety Evaluation",
    "knowledge / medicine": "Medical Question Answering",
    "reasoning": "Reasoning",
    "mcq": "Visual Question Answering",
    "vqa": "Visual Question Answering",
    "video-mcq": "Video Question Answering",
    "video-vqa": "Video Question Answering",
    "retrieval": "Information Retrieval",
    "sts": "Semantic Textual Similarity",
}
MTEB_METRICS = {"ndcg_at_10": "nDCG@10", "cosine_spearman": "Spearman Correlation"}
# A split, a setting or a metric in the name makes it one way to report a benchmark.
NOT_A_BENCHMARK = re.compile(
    r"[(),:/<>@→_%=?]| [-+] |\b(?:vs|to|and|with|w|of)\b|(?:test|val|dev|train|mini)$|shot|-way|sigma"
    r"|upscaling|average|avg"
    r"|\b(?:test|val|dev|minival|split|steps|unsupervised|supervised|cot|chat|internal|study|evaluation|only)\b",
    re.IGNORECASE,
)


@dataclass
class Entry:
    lists: dict[str, set[str]] = field(default_factory=dict)  # by spelling, the name first
    task: tuple[str | None, list[str], int] = (None, [], 0)
    metrics: tuple[list[str], list[str], int] = ((), [], 0)


def looks_like_a_name(name: str) -> bool:
    words = name.split()
    is_phrase = any(word.isalpha() and word.islower() for word in words[1:])
    return len(words) <= 4 and len(dataset_key(name)) > 2 and not is_phrase and not NOT_A_BENCHMARK.search(name)


def rows_of(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), delimiter="\t"))


def known() -> Iterator[tuple[list[str], str, list[str]]]:
    for heading, names in grouped_names("known.txt"):
        task, _, metrics = heading.partition(": ")
        yield names, task, metrics.split(", ")


def public(folder: Path) -> Iterator[tuple[str, str, str, str | None, bool]]:
    """The list, a name, its category and metric, and whether the name is fit to be a new entry's."""
    compass = (folder / "opencompass.yml").read_text(encoding="utf-8")
    for name, category in re.findall(r"name: (.+)\n\s+category: (.+)", compass):
        yield "opencompass", name.rpartition(" / ")[2], category, None, True
    for row in rows_of(folder / "llm-stats.tsv"):
        categories = row["categories"].split(";")
        yield "llm-stats", row["name"], categories[0] if len(categories) == 1 else "", None, " " not in row["name"]
    for row in rows_of(folder / "vlmevalkit.tsv"):
        yield "vlmevalkit", re.sub(r"(?i)(?:_(?:test|val|dev|mini|all))+$", "", row["name"]), row["task"], None, True
    for row in rows_of(folder / "mteb.tsv"):
        is_derived = re.search(r"Retrieval|^Nano|^CQA|[-.]|HardNeg", row["name"])
        is_fit = row["task"] in ("Retrieval", "STS") and not is_derived
        yield (
            "mteb",
            row["name"],
            row["task"] if is_fit else "",
            MTEB_METRICS.get(row["metric"]) if is_fit else None,
            is_fit,
        )
    for harness in ("lm-evaluation-harness", "lmms-eval"):  # their ids are no spellings, so they only confirm
        for family in sorted({row["family"] for row in rows_of(folder / f"{harness}.tsv")}):
            yield harness, family, "", None, False


def labelled(folder: Path) -> Iterator[tuple[str, tuple[str, ...], str | None, str]]:
    """Each paper with the spellings of a dataset, its task and a metric."""
    for file in sorted(folder.glob("*.jsonl")):
        for paper in lines_of(file):
            cells = (cell for cell in paper["cells"] if cell["kind"] != "other")
            facts = ((tuple(c["dataset"]), c.get("task", [None])[0], c["metric"][0]) for c in cells)
            yield from ((paper["paper"], *fact) for fact in dict.fromkeys(facts))


def ordinary_words(folder: Path, names: list[str]) -> set[str]:
    """The keys that the tagger's vocabulary has as words, or that papers often write in lower case."""
    vocabulary = json.loads(shipped("models", "entities", "tokenizer.json").read_bytes())["model"]["vocab"]
    papers: Counter[str] = Counter()
    files = sorted(path for path in folder.rglob("*.tex"))
    for file in files[:: len(files) // WORD_SAMPLE]:
        papers.update({word.rstrip(".,") for word in set(file.read_text("utf-8", "replace").split())})
    keys = {name: dataset_key(name) for name in names}
    common = {key for name, key in keys.items() if key != name and papers[key] >= max(2, papers[name] / 3)}
    return {key for key in keys.values() if key.isalpha() and (key in common or key in vocabulary)}


def is_acronym(one: str, other: str) -> bool:
    """Labels also give a family's name (`Waymo`) or a part's (`Beauty`) as a spelling, and those are no aliases."""
    short, long = sorted((dataset_key(one), dataset_key(other)), key=len)
    has_same_numbers = re.findall(r"[\d+]+", short) == re.findall(r"[\d+]+", long)
    return abbreviates(short, long) and has_same_numbers and short not in long and 2 < len(short) <= len(long) / 2


class Builder:
    def __init__(self) -> None:
        self.by_key: dict[str, Entry] = {}
        self.papers: dict[str, set[str]] = defaultdict(set)  # whose labels hold each key

    def entry(self, name: str, source: str | None, may_be_new: bool) -> Entry | None:
        key = dataset_key(name)
        if key not in self.by_key and may_be_new:
            self.by_key[key] = Entry({name: set()})
        entry = self.by_key.get(key)
        for spelling, lists in entry.lists.items() if entry and source else ():
            if dataset_key(spelling) == key:
                lists.add(source)
        return entry

    def add_known(self) -> None:
        for names, task, metrics in known():
            entry = Entry({name: {"known"} for name in names}, (task, ["known"], 0), (metrics, ["known"], 0))
            for name in names:
                if self.by_key.setdefault(dataset_key(name), entry) is not entry:
                    raise SystemExit(f"known.txt has {name} twice")

    def add_catalogue(self) -> None:
        boards = defaultdict(list)
        catalogue = json.loads(gzip.decompress(shipped("models", "tables", "catalogue.json.gz").read_bytes()))
        for task, dataset, metric, papers, *_ in sorted(catalogue["benchmarks"], key=lambda row: -row[3]):
            boards[dataset_key(dataset)].append((task, dataset, metric, papers))
        for rows in boards.values():
            task, dataset, _, papers = rows[0]
            name = forms(dataset)[-1]
            entry = self.entry(name, "catalogue", papers >= CATALOGUE_PAPERS and looks_like_a_name(name))
            if entry and not entry.task[0]:
                metrics = {metric_key(m): m for t, _, m, n in rows if t == task and n >= papers / 2}
                entry.task = forms(task)[0], ["catalogue"], 0
                entry.metrics = list(metrics.values())[:3], ["catalogue"], 0

    def add_public(self, folder: Path) -> None:
        for source, name, category, metric, is_fit in public(folder):
            entry = self.entry(name, source, is_fit and looks_like_a_name(name) and not name.islower())
            if entry and not entry.task[0] and category.lower() in TASK_OF_CATEGORY:
                entry.task = TASK_OF_CATEGORY[category.lower()], [source], 0
            if entry and not entry.metrics[0] and metric:
                entry.metrics = [metric], [source], 0

    def add_labels(self, folder: Path) -> None:
        facts = list(labelled(folder))
        tasks, metrics = defaultdict(lambda: defaultdict(set)), defaultdict(lambda: defaultdict(set))
        wording: dict[str, str] = {}
        for paper, names, task, metric in facts:
            for name in names:
                self.papers[dataset_key(name)].add(paper)
            if entry := self.entry(names[0], None, looks_like_a_name(names[0])):
                if task:
                    tasks[id(entry)][wording.setdefault(task_key(task), task)].add(paper)
                if metric != "?":
                    metrics[id(entry)][wording.setdefault(f"metric {metric_key(metric)}", metric)].add(paper)
        for entry in self.entries():
            if (by_task := tasks[id(entry)]) and not entry.task[0]:
                task = max(by_task, key=lambda task: len(by_task[task]))
                entry.task = task, [], len(by_task[task])
            if (by_metric := metrics[id(entry)]) and not entry.metrics[0]:
                most = max(map(len, by_metric.values()))
                entry.metrics = [metric for metric, papers in by_metric.items() if len(papers) == most][:3], [], most
        self._add_acronyms([names for _, names, _, _ in facts])

    def _add_acronyms(self, spellings: list[tuple[str, ...]]) -> None:
        meanings = defaultdict(set)
        for name, *others in spellings:
            for other in others:
                meanings[other].add(dataset_key(name))
        for other, (key, *rivals) in meanings.items():
            entry = self.by_key.get(key)
            is_new = entry and not rivals and dataset_key(other) not in self.by_key and not re.search(r"[().]", other)
            if is_new and is_acronym(other, next(iter(entry.lists))):
                entry.lists[other] = set()
                self.by_key[dataset_key(other)] = entry

    def entries(self) -> list[Entry]:
        return list({id(entry): entry for entry in self.by_key.values()}.values())

    def to_json(self, words: set[str]) -> str:
        """One benchmark a line. A source is an index into the list of sources."""
        sources: dict[tuple[tuple[str, ...], int], int] = {}

        def index(lists: set[str] | list[str], papers: int) -> int:
            return sources.setdefault((tuple(sorted(lists)), papers), len(sources))

        rows = []
        for entry in sorted(self.entries(), key=lambda entry: next(iter(entry.lists)).casefold()):
            name, lists = next(iter(entry.lists.items()))
            is_plain = (
                all(part.istitle() or part.islower() for part in name.split()) and name.replace(" ", "").isalpha()
            )
            if "known" not in lists and is_plain and dataset_key(name) in words:
                continue
            spellings = {s: index(lists, len(self.papers[dataset_key(s)])) for s, lists in entry.lists.items()}
            (task, *task_source), (metrics, *metrics_source) = entry.task, entry.metrics
            direction = by_name(metrics[0]) if metrics else None
            lower = None if direction is None else direction == "lower"
            rows.append([spellings, task, index(*task_source), metrics, index(*metrics_source), lower])
        used = words & {dataset_key(spelling) for row in rows for spelling in row[0]}
        lines = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
        head = f'"sources": {json.dumps(list(sources))},\n"words": {json.dumps(sorted(used))}'
        return f'{{{head},\n"benchmarks": [\n{lines}\n]}}\n'


def main() -> None:
    data, builder = Path(sys.argv[1]), Builder()
    builder.add_known()
    builder.add_catalogue()
    builder.add_public(data / "names")
    builder.add_labels(data / "recent" / "train")
    words = ordinary_words(data / "latex" / "train", [name for entry in builder.entries() for name in entry.lists])
    shipped("models", "names", "benchmarks.json").write_text(builder.to_json(words), encoding="utf-8")


if __name__ == "__main__":
    main()
