"""Features for the question: is this number one of the paper's own headline results?"""

import math
import re
from collections import Counter, defaultdict

import numpy as np

from sotakit.listing import label_features
from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns, columns_of, group_max, group_rank, group_sum, take
from sotakit.listing.mentions import NumberMention, ScoreColumn, SystemRow, TableContext, digits_of
from sotakit.listing.own_names import OURS
from sotakit.listing.term_index import Floats, Ints, hashed, numbered
from sotakit.listing.terms import rated_terms, rated_zones
from sotakit.names.catalogue.metrics import COST_WORD, LOWER_IS_BETTER, METRIC_WORD
from sotakit.names.catalogue.words import chunks, key, keys_in, tidy

_ABLATION = re.compile(r"ablat|effect|impact|influence|varying|different|analysis|sensitiv", re.IGNORECASE)
_COMPARISON = re.compile(r"state.of.the.art|sota|compar|previous|existing|main results", re.IGNORECASE)
NOT_RESULTS = re.compile(
    r"statistics|hyper.?param|configuration|architectures? (?:of|details)|settings? (?:for|of)", re.I
)
_AVERAGE = re.compile(r"\b(?:avg|average|mean|overall|all|total)\b", re.IGNORECASE)
_WITHOUT = re.compile(r"^[-−–]|\bw/o\b|\bwithout\b|\bno\b|\bbaseline\b|\bonly\b", re.IGNORECASE)
_TEST, _DEV = re.compile(r"\btest", re.IGNORECASE), re.compile(r"\b(?:dev|val)", re.IGNORECASE)


class _Words:
    """What the catalogue and the rest of the paper say about a short text."""

    def __init__(self, analysis: ListingAnalysis, corpus: CorpusIndex) -> None:
        self.analysis, self.corpus = analysis, corpus
        self._reliabilities: dict[tuple[str, str], float] = {}

    def reliability(self, field: str, text: str) -> float:
        """The best probability of being listed among the dataset or metric names in `text`."""
        if (field, text) not in self._reliabilities:
            table = self.corpus.tables["dataset" if field == "dataset" else "metric"]
            terms = [f"{field}{mark}{name}" for name in table.vocabulary & keys_in(text, 4) for mark in ":^"]
            found = self.corpus.indexes.reliability.lookup(hashed(terms), 0).max() if terms else 0
            self._reliabilities[field, text] = float(found)
        return self._reliabilities[field, text]

    def prominence(self, system_rows: list[SystemRow]) -> Columns:
        """How much the paper talks about the rare words of each label."""
        names = [[name for name in chunks(tidy(row.label))[:8] if not name.isdigit()] for row in system_rows]
        distinct = list({name: None for found in names for name in found})
        rarity = dict(zip(distinct, self.corpus.indexes.rarity.lookup(hashed(distinct), 9).tolist(), strict=True))
        keys = self.analysis.keys
        labelled = list(zip(system_rows, names, strict=True))
        cited = Counter(found[0] for row, found in labelled if found and row.is_someone_elses)
        of_own = {name for row, found in labelled if row.is_own and len(row.label) < 40 for name in found} - {*cited}
        rows = []
        for found in names:
            rare = [name for name in found if rarity[name] > 2.5]
            lead = found[0] if found else ""
            rows.append(
                {
                    "label_in_title": max((rarity[name] for name in rare if name in keys["title"]), default=0),
                    "label_in_abstract": max((keys["abstract"][name] * rarity[name] for name in rare), default=0),
                    "label_in_body": max((keys["body"][name] for name in rare), default=0),
                    "label_in_headings": max((keys["headings"][name] for name in rare), default=0),
                    "label_in_captions": max((keys["captions"][name] for name in rare), default=0),
                    "label_possessed": max(
                        (keys["body"]["our" + n] + keys["body"]["proposed" + n] for n in rare), default=0
                    ),
                    "lead_in_body": keys["body"][lead],
                    "lead_rarity": rarity.get(lead, 0),
                    "lead_cited_in_prose": self.analysis.cited_names[lead] / (keys["body"][lead] + 1),
                    "lead_cited_in_tables": cited[lead],
                    "label_kin_of_own": max((rarity[name] for name in rare if name in of_own), default=0),
                    "label_strangers": sum(name not in of_own and name in cited for name in rare),
                }
            )
        return columns_of(rows)


def _context_features(context: TableContext, analysis: ListingAnalysis, words: _Words) -> dict[str, float]:
    return {
        "is_prose": context.table is None,
        "table_number": -1 if context.table is None else context.table,
        "table_count": analysis.table_count,
        "position": context.start / analysis.length,
        "in_front": context.start < analysis.front_end,
        "after_closing": (context.start >= analysis.closing[0]) + (context.start >= analysis.closing[1]),
        "transposed": context.transposed,
        "references": context.references,
        "caption_length": len(context.caption),
        "caption_ablation": bool(_ABLATION.search(context.caption, 0, 120)),
        "caption_comparison": bool(_COMPARISON.search(context.caption)),
        "caption_not_results": bool(NOT_RESULTS.search(context.caption, 0, 120)),
        "caption_metric": bool(METRIC_WORD.search(context.caption)),
        "caption_test": bool(_TEST.search(context.caption)) - bool(_DEV.search(context.caption)),
        "caption_dataset": words.reliability("dataset", context.caption[:300]),
        "heading_ablation": bool(_ABLATION.search(context.heading)),
    }


def _row_features(row: SystemRow, words: _Words) -> dict[str, float]:
    label = row.label
    return {
        "ours": row.ours,
        "own_name": row.own_name,
        "cited": row.cited,
        "group_own": bool(OURS.search(row.group)) or words.analysis.own.strength(row.group) > 0,
        "line_size": row.size,
        "label_length": len(label),
        "label_cells": len(row.labels),
        "label_plus": label.startswith("+") + ("+" in label),
        "label_without": bool(_WITHOUT.search(label)),
        "label_average": bool(_AVERAGE.search(label)),
    }


def _column_features(column: ScoreColumn, words: _Words) -> dict[str, float]:
    header = column.header
    return {
        "lane_size": len(column.entries),
        "header_length": len(header),
        "header_repeat": column.repeat,
        "header_own": bool(OURS.search(header)) or words.analysis.own.strength(header) > 0,
        "header_depth": len(column.headers),
        "header_metric": bool(METRIC_WORD.search(header)),
        "header_cost": bool(COST_WORD.search(header)),
        "header_average": bool(_AVERAGE.search(header)),
        "header_lower": bool(LOWER_IS_BETTER.search(header)),
        "header_test": bool(_TEST.search(header)) - bool(_DEV.search(header)),
        "header_dataset": words.reliability("dataset", header),
        "header_metric_listed": words.reliability("metric", header),
    }


def _number_features(analysis: ListingAnalysis) -> list[dict[str, float]]:
    digits = [digits_of(mention.number) for mention in analysis.mentions]
    tables: dict[str, set[int | None]] = defaultdict(set)
    for mention, found in zip(analysis.mentions, digits, strict=True):
        if mention.cell:
            tables[found].add(mention.context.table)
    rows = []
    for mention, found in zip(analysis.mentions, digits, strict=True):
        number, cell = mention.number, mention.cell
        quoted = analysis.quoted.get(found, []) if len(found) > 1 else []
        rows.append(
            {
                "size": math.copysign(math.log1p(abs(number.value)), number.value),
                "decimals": number.decimals,
                "digits": len(found),
                "percent": number.percent,
                "unit": bool(number.unit),
                "part": mention.part,
                "bold": bool(cell and cell.bold),
                "marked": bool(cell and cell.marked),
                "shaded": bool(cell and cell.shaded),
                "cell_extra": len(cell.text) - len(number.text) if cell else 0,
                "quoted": len(quoted),
                "quoted_in_front": bool(quoted) and quoted[0] < analysis.front_end,
                "quoted_first": quoted[0] / analysis.length if quoted else 2,
                "in_tables": len(tables[found]),
            }
        )
    return rows


def _word_rates(mentions: list[NumberMention], corpus: CorpusIndex) -> Columns:
    zones: list[list[tuple[str, str]]] = [list(rated_zones(mention).items()) for mention in mentions]
    columns: Columns = {}
    for slot in range(4):
        texts, places = numbered([zone[slot] for zone in zones])
        terms = [rated_terms(zone, text) or ("",) for zone, text in texts]
        sizes = np.array([len(found) for found in terms])
        rates = corpus.indexes.word_rates.lookup(hashed(term for found in terms for term in found), 0)
        starts = np.cumsum(sizes) - sizes
        columns[f"words{slot}_low"] = np.minimum.reduceat(rates, starts)[places]
        columns[f"words{slot}_high"] = np.maximum.reduceat(rates, starts)[places]
        columns[f"words{slot}_mean"] = (np.add.reduceat(rates, starts) / sizes)[places]
    return columns


def _standing(columns: Columns, mentions: list[NumberMention], context: Ints, row: Ints, column: Ints) -> Columns:
    """How each number stands against its rivals, and each row against the table's other rows."""
    values: Floats = np.array([mention.number.value for mention in mentions], np.float32)
    from_top, from_bottom = group_rank(values, column), group_rank(-values, column)
    bold, own = columns["bold"], np.maximum(columns["ours"], columns["own_name"] > 0)
    lean = group_sum(bold * np.sign(from_top - from_bottom), column)
    lower = np.where(lean == 0, columns["header_lower"] > 0, lean > 0)
    merit = np.where(lower, -values, values)
    rank = np.where(lower, from_bottom, from_top)
    _, segment = numbered([(id(mention.column), mention.row.segment, mention.row.group) for mention in mentions])
    _, stretch = numbered([(id(mention.context), mention.row.segment) for mention in mentions])
    _, same_header = numbered([key(mention.column.header) or id(mention.column) for mention in mentions])
    _, same_label = numbered([key(mention.row.label) or id(mention.row) for mention in mentions])
    _, same_number = numbered([digits_of(mention.number) for mention in mentions])
    is_long = columns["digits"] > 2
    own_elsewhere = (group_sum(own, same_number) - own) * is_long
    first_row = -group_max(-row, context)
    row_count = group_max(row, context) - first_row + 1
    per_row, per_context = columns["line_size"], group_sum(np.ones(len(mentions)), context)
    relative = rank / np.maximum(columns["lane_size"] - 1, 1)
    row_merit = -group_sum(relative, row) / per_row
    prominence = columns["label_in_body"]
    return {
        "merit": merit,
        "from_top": from_top,
        "from_bottom": from_bottom,
        "rank": rank,
        "rank_relative": relative,
        "rank_in_segment": group_rank(merit, segment),
        "rank_among_like": group_rank(merit, column * 2 + own.astype(int)),
        "rank_among_uncited": group_rank(merit, column * 2 + columns["cited"].astype(int)),
        "rank_in_paper": group_rank(merit, same_header),
        "line_count": row_count,
        "line_number": row - first_row,
        "lines_below": group_max(row, context) - row,
        "lines_below_in_stretch": group_max(row, stretch) - row,
        "stretches_below": group_max(stretch, context) - stretch,
        "lanes_after": group_max(column, context) - column,
        "line_merit": row_merit,
        "line_merit_behind": group_max(row_merit, context) - row_merit,
        "line_best": group_sum(rank == 0, row) / per_row,
        "line_bold": group_sum(bold, row) / per_row,
        "line_marked": group_sum(columns["marked"], row) / per_row,
        "line_quoted": group_sum((columns["quoted"] > 0) & (columns["digits"] > 2), row) / per_row,
        "line_in_front": group_max(columns["quoted_in_front"], row),
        "line_repeated": group_sum(columns["in_tables"] > 1, row) / per_row,
        "label_recurs": group_sum(1 / per_row, same_label),
        "label_prominence": prominence / (group_max(prominence, context) + 1),
        "own_elsewhere": own_elsewhere,
        "cited_elsewhere": (group_sum(columns["cited"], same_number) - columns["cited"]) * is_long,
        "bold_elsewhere": (group_sum(bold, same_number) - bold) * is_long,
        "line_own_elsewhere": group_sum(own_elsewhere > 0, row) / per_row,
        "label_best": group_sum(rank == 0, same_label) / group_sum(np.ones(len(mentions)), same_label),
        "lane_bold": group_sum(bold, column),
        "lane_own": group_sum(own, column),
        "lane_cited": group_sum(columns["cited"], column),
        "lane_quoted": group_sum(columns["quoted"] > 0, column),
        "scene_bold": group_sum(bold, context) / per_context,
        "scene_shaded": group_sum(columns["shaded"], context) / per_context,
        "scene_own": group_sum(own, context) / per_context,
        "scene_cited": group_sum(columns["cited"], context) / per_context,
        "scene_decimals": group_sum(columns["decimals"] > 0, context) / per_context,
        "scene_averages": group_sum(columns["header_average"], context) / per_context,
        "scene_in_front": group_max(columns["quoted_in_front"], context),
        "paper_own_lines": np.full(len(mentions), (own / per_row).sum()),
    }


def mention_features(analysis: ListingAnalysis, corpus: CorpusIndex) -> Columns:
    mentions = analysis.mentions
    if not mentions:
        return {}
    words = _Words(analysis, corpus)
    contexts, context = numbered([mention.context for mention in mentions])
    rows, row = numbered([mention.row for mention in mentions])
    score_columns, column = numbered([mention.column for mention in mentions])
    columns = (
        columns_of(_number_features(analysis))
        | take(columns_of([_context_features(item, analysis, words) for item in contexts]), context)
        | take(columns_of([_row_features(item, words) for item in rows]) | words.prominence(rows), row)
        | take(columns_of([_column_features(item, words) for item in score_columns]), column)
        | _word_rates(mentions, corpus)
    )
    columns |= _standing(columns, mentions, context, row, column)
    return columns | label_features.of_mentions(analysis, corpus, columns.pop("merit"), context, row)
