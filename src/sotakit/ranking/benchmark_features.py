"""Features for the question: which tasks and catalogue benchmarks would a curator list for this paper?"""

import re
from dataclasses import dataclass

import numpy as np

from sotakit.catalogue import FIELDS, Field
from sotakit.catalogue.words import key
from sotakit.ranking.features import Columns, behind, columns_of, group_max, group_sum, numbered, take, top
from sotakit.ranking.index import Floats, Ints, hashed
from sotakit.ranking.memory import Memory
from sotakit.ranking.terms import baseline_terms, header_terms, topic_terms, value_terms
from sotakit.ranking.view import ZONES, View

_NEIGHBOURS = 40
_LANES = 120
_PHRASE = r"((?:[\w-]+ ){0,3}?[\w-]{3,}(?:ion|ing|ment|sis|val|ery|nce))\b(?! ?[\w-]{3,}(?:ion|ing|sis|val)\b)"
_TASK_IN_TITLE = re.compile(rf"\b(?:for|in|on|towards?) {_PHRASE}", re.IGNORECASE)
_TASK_IN_PROSE = re.compile(rf"\b(?:task|problem) of {_PHRASE}|^{_PHRASE} (?:\(\w+\) )?(?:is|aims)\b", re.IGNORECASE)
_FUNCTION_WORD = re.compile(r"\b(?:the|an?|and|of|with|via|using|by|to|from|for|in|on)\b", re.IGNORECASE)


def _mentions(view: View, memory: Memory, field: Field) -> Columns:
    """For every name of a field: how often, and how completely, each zone of the paper has it."""
    table = memory.tables[field]
    columns: Columns = {"uses": table.uses, "reliability": table.reliability}
    columns["lead_reliability"] = table.lead_reliability
    for zone in ZONES:
        fewer, more = sorted((table.vocabulary, view.keys[zone].keys()), key=len)
        found = sorted(filter(more.__contains__, fewer))
        terms, counts = hashed(found), np.array([view.keys[zone][name] for name in found], np.float32)
        columns[f"{zone}_count"] = whole = table.whole.score(terms, counts)
        columns[f"{zone}_cover"] = np.maximum(table.parts.score(terms), whole > 0)
        if field == "dataset":
            columns[f"{zone}_lead"] = table.lead.score(terms, counts)
    return columns


def _neighbour_votes(view: View, memory: Memory) -> tuple[Columns, Columns]:
    """What curators listed for the most similar training papers, by benchmark and by task."""
    indexes = memory.indexes
    counts = topic_terms(view)
    terms = hashed(counts)
    weights = np.fromiter(counts.values(), np.float32) * indexes.rarity.lookup(terms, 0)
    similarity = indexes.topics.score(terms, weights / (np.linalg.norm(weights) + 1e-9))
    nearest = top(similarity, _NEIGHBOURS)
    tasks = memory.tables["task"]
    by_benchmark = {name: np.zeros(len(memory.papers), np.float32) for name in ("votes", "close_votes", "nearest")}
    by_task = {name: np.zeros(len(tasks.names), np.float32) for name in by_benchmark}
    closeness = similarity[nearest]
    shares, close_shares = closeness**2 / np.sum(closeness**2), closeness**6 / np.sum(closeness**6 + 1e-30)
    for place, paper in enumerate(nearest):
        listed = indexes.listed.rows_of(int(paper))
        for votes, rows in ((by_benchmark, listed), (by_task, np.unique(tasks.of_benchmark[listed]))):
            votes["votes"][rows] += shares[place]
            votes["close_votes"][rows] += close_shares[place]
            votes["nearest"][rows] = np.maximum(votes["nearest"][rows], closeness[place])
    return by_benchmark, by_task


def _column_matches(view: View, memory: Memory) -> Columns:
    """For every benchmark, the best match of any one column to the numbers and headers known for it."""
    indexes = memory.indexes
    lanes = list(dict.fromkeys(site.lane for site in view.sites if site.cell))[:_LANES]
    values, baselines, headers, joint = np.zeros((4, len(memory.papers)), np.float32)
    crowd = np.sqrt(memory.known_values[:-1] + 10)
    for lane in lanes:
        by_value = indexes.values.score(hashed(value_terms(lane))) / crowd
        by_header = indexes.headers.score(hashed(header_terms(lane)))
        by_baseline = indexes.baselines.score(hashed(baseline_terms(lane)))
        np.maximum(values, by_value, out=values)
        np.maximum(baselines, by_baseline, out=baselines)
        np.maximum(headers, by_header, out=headers)
        np.maximum(joint, by_header * by_value, out=joint)
    return {"column_values": values, "column_baselines": baselines, "column_headers": headers, "column_joint": joint}


def _new_tasks(view: View, memory: Memory) -> list[str]:
    """Phrases that name a task in the title or abstract, for tasks that the catalogue lacks."""
    phrases = _TASK_IN_TITLE.findall(view.texts["title"][:300])
    phrases += [first or second for first, second in _TASK_IN_PROSE.findall(view.texts["abstract"][:3000])]
    names = {key(phrase): phrase for phrase in phrases if " " in phrase and not _FUNCTION_WORD.search(phrase)}
    known = memory.catalogue.names["task"].by_key
    return [
        " ".join(w[0].upper() + w[1:] for w in name.split()) for found, name in names.items() if found not in known
    ][:4]


@dataclass(slots=True)
class Proposals:
    benchmarks: Ints
    benchmark_columns: Columns
    tasks: list[str]
    task_columns: Columns


def _peak(values: Floats, groups: Ints, size: int) -> Floats:
    peaks = np.zeros(size, np.float32)
    np.maximum.at(peaks, groups, values)
    return peaks


def propose(view: View, memory: Memory) -> Proposals:
    mentions = {field: _mentions(view, memory, field) for field in FIELDS}
    of = {field: memory.tables[field].of_benchmark for field in FIELDS}
    signals, task_votes = _neighbour_votes(view, memory)
    signals |= _column_matches(view, memory) | {"papers": memory.papers}
    task, dataset, metric = (mentions[field] for field in FIELDS)
    task_fit = task_votes["votes"] + 0.3 * (task["title_cover"] ** 2 + task["abstract_cover"] ** 2)
    task_fit += 0.1 * np.log1p(task["body_count"])
    in_tables = np.maximum(dataset["captions_cover"], dataset["labels_cover"])
    dataset_fit = np.log1p(dataset["body_lead"] + dataset["body_count"]) * (dataset["body_cover"] ** 2 + in_tables**2)
    dataset_fit *= np.nan_to_num(np.fmax(dataset["reliability"], dataset["lead_reliability"]), nan=0.2)
    fit = dataset_fit[of["dataset"]] * (0.03 + task_fit[of["task"]]) * (0.3 + metric["body_cover"][of["metric"]])
    signals["fit"] = fit = fit * np.log(2 + memory.papers)
    chosen = np.unique(
        np.concatenate(
            [
                top(fit, 130),
                top(signals["votes"] * (0.1 + dataset["body_cover"][of["dataset"]]), 100),
                top(signals["column_baselines"], 40),
            ]
        )
    )
    columns = take(signals, chosen)
    for field in FIELDS:
        columns |= take(mentions[field], of[field][chosen], f"{field}_")
    columns |= take(task_votes, of["task"][chosen], "task_")
    if len(chosen):
        _, board = numbered(list(zip(of["task"][chosen], of["dataset"][chosen], strict=True)))
        columns |= {f"board_{name}": group_max(columns[name], board) for name in signals}
        columns["board_share"] = columns["papers"] / columns["board_papers"]
        columns["board_baselines_sum"] = group_sum(columns["column_baselines"], board)
        columns["dataset_share"] = columns["papers"] / group_max(columns["papers"], of["dataset"][chosen])
        compared = ("votes", "nearest", "fit", "column_baselines", "task_votes", "dataset_body_lead")
        columns |= behind(columns, compared, np.zeros(len(chosen), int))
        columns["task_votes_rival"] = group_max(columns["task_votes"], of["dataset"][chosen]) - columns["task_votes"]

    size = len(task_fit)
    task_signals = task | task_votes | {"fit": task_fit}
    task_signals |= {f"best_{name}": _peak(signals[name], of["task"], size) for name in ("fit", "column_baselines")}
    tasks = np.unique(np.concatenate([top(task_fit, 25), top(task_signals["best_fit"], 8)]))
    return Proposals(chosen, columns, *_with_new_tasks(view, memory, tasks, take(task_signals, tasks)))


def _with_new_tasks(view: View, memory: Memory, tasks: Ints, columns: Columns) -> tuple[list[str], Columns]:
    new = _new_tasks(view, memory)
    names = [memory.tables["task"].names[task] for task in tasks] + new
    if new:
        counts = columns_of([{f"{zone}_count": view.keys[zone][key(name)] for zone in ZONES} for name in new])
        blank = np.full(len(new), np.nan, np.float32)
        columns = {name: np.concatenate([column, counts.get(name, blank)]) for name, column in columns.items()}
    if names:
        columns["words"] = np.array([len(name.split()) for name in names])
        compared = ("votes", "close_votes", "nearest", "best_fit", "body_count", "title_count")
        columns |= behind(columns, compared, np.zeros(len(names), int))
        titled = [key(name) for name, count in zip(names, columns["title_count"], strict=True) if count]
        columns["inside_longer"] = np.array([sum(key(name) in other for other in titled) for name in names])
    return names, columns
