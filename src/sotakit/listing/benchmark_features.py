"""Features for the question: which tasks and catalogue benchmarks would a curator list for this paper?"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sotakit.listing import label_features
from sotakit.listing.analysis import ZONES, ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, behind, columns_of, group_max, group_sum, take, top
from sotakit.listing.term_index import Floats, Ints, hashed, numbered
from sotakit.listing.terms import baseline_terms, header_terms, topic_terms, value_terms
from sotakit.names.catalogue import FIELDS, Field, Triple
from sotakit.names.catalogue.words import key, words

_NEIGHBOURS = 40
_COLUMNS = 120
_NEW_TASKS = 8
_WORDS_IN_A_ROW = re.compile(r"[\w-]+(?: [\w-]+)*")
_FUNCTION_WORD = re.compile(
    r"(?i)the|an?|and|or|of|with|via|using|by|to|from|for|in|on|towards?|is|are|as|our|this|that|we|its"
)


def _mentions(
    analysis: ListingAnalysis, corpus: CorpusIndex, field: Field, present: dict[str, frozenset[str]]
) -> Columns:
    """For every name of a field: how often, and how completely, each zone of the paper has it."""
    table = corpus.tables[field]
    columns: Columns = {"uses": table.uses, "reliability": table.reliability}
    columns["lead_reliability"] = table.lead_reliability
    for zone in ZONES:
        found = sorted(present[zone] & table.vocabulary)
        terms, counts = hashed(found), np.array([analysis.keys[zone][name] for name in found], np.float32)
        columns[f"{zone}_count"] = whole = table.whole.score(terms, counts)
        columns[f"{zone}_cover"] = np.maximum(table.parts.score(terms), whole > 0)
        if field == "dataset":
            columns[f"{zone}_lead"] = table.lead.score(terms, counts)
    return columns


def _neighbour_votes(analysis: ListingAnalysis, corpus: CorpusIndex) -> tuple[Columns, Columns]:
    """What curators listed for the most similar training papers, by benchmark and by task."""
    indexes = corpus.indexes
    counts = topic_terms(analysis)
    terms = hashed(counts)
    weights = np.fromiter(counts.values(), np.float32) * indexes.rarity.lookup(terms, 0)
    similarity = indexes.topics.score(terms, weights / (np.linalg.norm(weights) + 1e-9))
    nearest = top(similarity, _NEIGHBOURS)
    tasks = corpus.tables["task"]
    by_benchmark = {name: np.zeros(len(corpus.papers), np.float32) for name in ("votes", "close_votes", "nearest")}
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


def _column_matches(analysis: ListingAnalysis, corpus: CorpusIndex) -> Columns:
    """For every benchmark, the best match of any one column to the numbers and headers known for it."""
    indexes = corpus.indexes
    score_columns = list(dict.fromkeys(mention.column for mention in analysis.mentions if mention.cell))[:_COLUMNS]
    values, baselines, headers, joint = np.zeros((4, len(corpus.papers)), np.float32)
    column, row, by_value = indexes.values.matches(list(map(value_terms, score_columns)))
    by_value /= np.sqrt(corpus.known_values[row] + 10)
    np.maximum.at(values, row, by_value)
    np.maximum.at(baselines, *indexes.baselines.matches(list(map(baseline_terms, score_columns)))[1:])
    distinct, header = numbered(list(map(header_terms, score_columns)))
    for place, terms in enumerate(distinct):
        by_header = indexes.headers.score(hashed(terms))
        np.maximum(headers, by_header, out=headers)
        under = np.flatnonzero(header[column] == place)
        np.maximum.at(joint, row[under], by_header[row[under]] * by_value[under])
    return {"column_values": values, "column_baselines": baselines, "column_headers": headers, "column_joint": joint}


def _task_phrases(text: str, heads: Counter[str]) -> Iterator[list[str]]:
    """Runs of two to four words that end as the names of tasks do."""
    for run in map(str.split, _WORDS_IN_A_ROW.findall(text)):
        for end, word in enumerate(run, 1):
            if heads[word.lower()] > 1 or word.lower().endswith(("tion", "ing")):
                phrases = (run[start:end] for start in range(max(0, end - 4), end - 1))
                yield from (phrase for phrase in phrases if not any(map(_FUNCTION_WORD.fullmatch, phrase)))


def _new_tasks(analysis: ListingAnalysis, corpus: CorpusIndex) -> list[str]:
    """Phrases of the title or abstract that may name a task which the catalogue lacks."""
    front = f"{analysis.texts['title'][:300]} . {analysis.texts['abstract'][:3000]}"
    phrases = (" ".join(w[0].upper() + w[1:] for w in found) for found in _task_phrases(front, corpus.task_heads))
    known = corpus.catalogue.names["task"]
    names = {key(name): name for name in phrases if not known.spellings(name)}
    counts = {found: analysis.keys["body"][found] + 5 * analysis.keys["title"][found] for found in names}
    phrased = [names[found] for found, count in Counter(counts).most_common(_NEW_TASKS) if count > 2]
    labelled = (task for task in label_features.own_tasks(analysis)[:3] if not known.spellings(task))
    return list({key(name): name for name in (*phrased, *labelled)}.values())


def _task_wording(name: str, analysis: ListingAnalysis, corpus: CorpusIndex) -> dict[str, float]:
    whole, parts, title, body = key(name), words(name), analysis.keys["title"], analysis.keys["body"]
    return {
        "head_uses": corpus.task_heads[parts[-1]] if parts else 0,
        "first_word_weight": corpus.name_word_weights[corpus.name_words.get(parts[0], -1)] if parts else 0,
        "ending_is_task": bool(corpus.catalogue.names["task"].spellings(" ".join(name.split()[1:]))),
        "title_words": sum(part in title for part in parts) / max(len(parts), 1),
        "words_not_in_front": sum(part not in title and part not in analysis.keys["abstract"] for part in parts),
        "purpose_in_title": any(word + whole in title for word in ("for", "in", "on", "to", "towards")),
        "ends_title": key(analysis.texts["title"]).endswith(whole),
        "called_task": body[whole + "task"] + body[whole + "problem"] + body["of" + whole] + body["for" + whole],
        "called_method": body["our" + whole] + body["proposed" + whole] + body[whole + "module"] + body["a" + whole],
        "own_name": analysis.own.strength(name),
    }


@dataclass(slots=True)
class Proposals:
    benchmarks: list[Triple]
    benchmark_columns: Columns
    tasks: list[str]
    task_columns: Columns


def _peak(values: Floats, groups: Ints, size: int) -> Floats:
    peaks = np.zeros(size, np.float32)
    np.maximum.at(peaks, groups, values)
    return peaks


def propose(analysis: ListingAnalysis, corpus: CorpusIndex) -> Proposals:
    present = {zone: corpus.vocabulary.intersection(analysis.keys[zone]) for zone in ZONES}
    mentions = {field: _mentions(analysis, corpus, field, present) for field in FIELDS}
    of = {field: corpus.tables[field].of_benchmark for field in FIELDS}
    signals, task_votes = _neighbour_votes(analysis, corpus)
    signals |= _column_matches(analysis, corpus) | label_features.of_benchmarks(analysis, corpus)
    signals["papers"] = corpus.papers
    task, dataset, metric = (mentions[field] for field in FIELDS)
    task_fit = task_votes["votes"] + 0.3 * (task["title_cover"] ** 2 + task["abstract_cover"] ** 2)
    task_fit += 0.1 * np.log1p(task["body_count"]) + 0.3 * (task["main_results_count"] > 0)
    in_tables = np.maximum(dataset["captions_cover"], dataset["labels_cover"])
    dataset_fit = np.log1p(dataset["body_lead"] + dataset["body_count"]) * (dataset["body_cover"] ** 2 + in_tables**2)
    dataset_fit *= np.nan_to_num(np.fmax(dataset["reliability"], dataset["lead_reliability"]), nan=0.2)
    fit = dataset_fit[of["dataset"]] * (0.03 + task_fit[of["task"]]) * (0.3 + metric["body_cover"][of["metric"]])
    signals["fit"] = fit = fit * np.log(2 + corpus.papers)
    chosen = np.unique(
        np.concatenate(
            [
                top(fit, 130),
                top(signals["votes"] * (0.1 + dataset["body_cover"][of["dataset"]]), 100),
                top(signals["column_baselines"], 40),
                top(signals["labelled_pair_match"], 30),
            ]
        )
    )
    triples = [corpus.catalogue.benchmarks[number].triple for number in chosen.tolist()]
    columns = take(signals, chosen) | corpus.habits(triples)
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
    for name in ("fit", "column_baselines", "labelled_dataset_match", "labelled_pair_match"):
        task_signals[f"best_{name}"] = _peak(signals[name], of["task"], size)
    tasks = np.unique(np.concatenate([top(task_fit, 25), top(task_signals["best_fit"], 8)]))
    return Proposals(triples, columns, *_with_new_tasks(analysis, corpus, tasks, take(task_signals, tasks)))


def _with_new_tasks(
    analysis: ListingAnalysis, corpus: CorpusIndex, tasks: Ints, columns: Columns
) -> tuple[list[str], Columns]:
    new = _new_tasks(analysis, corpus)
    names = [corpus.tables["task"].names[task] for task in tasks] + new
    if new:
        counts = columns_of([{f"{zone}_count": analysis.keys[zone][key(name)] for zone in ZONES} for name in new])
        blank = np.full(len(new), np.nan, np.float32)
        columns = {name: np.concatenate([column, counts.get(name, blank)]) for name, column in columns.items()}
    if names:
        columns["words"] = np.array([len(name.split()) for name in names])
        columns |= columns_of([_task_wording(name, analysis, corpus) for name in names])
        compared = ("votes", "close_votes", "nearest", "best_fit", "body_count", "title_count")
        columns |= behind(columns, compared, np.zeros(len(names), int))
        titled = [key(name) for name, count in zip(names, columns["title_count"], strict=True) if count]
        columns["inside_longer"] = np.array([sum(key(name) in other for other in titled) for name in names])
    return names, columns
