"""Features for the question: is this number one of the paper's own headline results?"""

import math
import re
from collections import Counter, defaultdict

import numpy as np

from sotakit.listing.analysis import View
from sotakit.listing.corpus_index import Memory
from sotakit.listing.features import Columns, columns_of, group_max, group_rank, group_sum, take
from sotakit.listing.mentions import Lane, Line, Scene, Site, digits_of
from sotakit.listing.ownership import OURS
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

    def __init__(self, view: View, memory: Memory) -> None:
        self.view, self.memory = view, memory
        self._reliabilities: dict[tuple[str, str], float] = {}

    def reliability(self, field: str, text: str) -> float:
        """The best chance of being listed among the dataset or metric names in `text`."""
        if (field, text) not in self._reliabilities:
            table = self.memory.tables["dataset" if field == "dataset" else "metric"]
            terms = [f"{field}{mark}{name}" for name in table.vocabulary & keys_in(text, 4) for mark in ":^"]
            found = self.memory.indexes.reliability.lookup(hashed(terms), 0).max() if terms else 0
            self._reliabilities[field, text] = float(found)
        return self._reliabilities[field, text]

    def prominence(self, lines: list[Line]) -> Columns:
        """How much the paper talks about the rare words of each label."""
        names = [[name for name in chunks(tidy(line.label))[:8] if not name.isdigit()] for line in lines]
        distinct = list({name: None for found in names for name in found})
        rarity = dict(zip(distinct, self.memory.indexes.rarity.lookup(hashed(distinct), 9).tolist(), strict=True))
        keys = self.view.keys
        labelled = list(zip(lines, names, strict=True))
        cited = Counter(found[0] for line, found in labelled if found and line.cited and not line.is_own)
        of_own = {name for line, found in labelled if line.is_own and len(line.label) < 40 for name in found} - {*cited}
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
                    "lead_cited_in_prose": self.view.cited_names[lead] / (keys["body"][lead] + 1),
                    "lead_cited_in_tables": cited[lead],
                    "label_kin_of_own": max((rarity[name] for name in rare if name in of_own), default=0),
                    "label_strangers": sum(name not in of_own and name in cited for name in rare),
                }
            )
        return columns_of(rows)


def _scene_row(scene: Scene, view: View, words: _Words) -> dict[str, float]:
    return {
        "is_prose": scene.table is None,
        "table_number": -1 if scene.table is None else scene.table,
        "table_count": view.table_count,
        "position": scene.start / view.length,
        "in_front": scene.start < view.front_end,
        "after_closing": (scene.start >= view.closing[0]) + (scene.start >= view.closing[1]),
        "transposed": scene.transposed,
        "references": scene.references,
        "caption_length": len(scene.caption),
        "caption_ablation": bool(_ABLATION.search(scene.caption, 0, 120)),
        "caption_comparison": bool(_COMPARISON.search(scene.caption)),
        "caption_not_results": bool(NOT_RESULTS.search(scene.caption, 0, 120)),
        "caption_metric": bool(METRIC_WORD.search(scene.caption)),
        "caption_test": bool(_TEST.search(scene.caption)) - bool(_DEV.search(scene.caption)),
        "caption_dataset": words.reliability("dataset", scene.caption[:300]),
        "heading_ablation": bool(_ABLATION.search(scene.heading)),
    }


def _line_row(line: Line, words: _Words) -> dict[str, float]:
    label = line.label
    return {
        "ours": line.ours,
        "own_name": line.own_name,
        "cited": line.cited,
        "group_own": bool(OURS.search(line.group)) or words.view.own.strength(line.group) > 0,
        "line_size": line.size,
        "label_length": len(label),
        "label_cells": len(line.labels),
        "label_plus": label.startswith("+") + ("+" in label),
        "label_without": bool(_WITHOUT.search(label)),
        "label_average": bool(_AVERAGE.search(label)),
    }


def _lane_row(lane: Lane, words: _Words) -> dict[str, float]:
    header = lane.header
    return {
        "lane_size": len(lane.entries),
        "header_length": len(header),
        "header_repeat": lane.repeat,
        "header_own": bool(OURS.search(header)) or words.view.own.strength(header) > 0,
        "header_depth": len(lane.headers),
        "header_metric": bool(METRIC_WORD.search(header)),
        "header_cost": bool(COST_WORD.search(header)),
        "header_average": bool(_AVERAGE.search(header)),
        "header_lower": bool(LOWER_IS_BETTER.search(header)),
        "header_test": bool(_TEST.search(header)) - bool(_DEV.search(header)),
        "header_dataset": words.reliability("dataset", header),
        "header_metric_listed": words.reliability("metric", header),
    }


def _site_rows(view: View) -> list[dict[str, float]]:
    digits = [digits_of(site.number) for site in view.sites]
    tables: dict[str, set[int | None]] = defaultdict(set)
    for site, found in zip(view.sites, digits, strict=True):
        if site.cell:
            tables[found].add(site.scene.table)
    rows = []
    for site, found in zip(view.sites, digits, strict=True):
        number, cell = site.number, site.cell
        quoted = view.quoted.get(found, []) if len(found) > 1 else []
        rows.append(
            {
                "size": math.copysign(math.log1p(abs(number.value)), number.value),
                "decimals": number.decimals,
                "digits": len(found),
                "percent": number.percent,
                "unit": bool(number.unit),
                "part": site.part,
                "bold": bool(cell and cell.bold),
                "marked": bool(cell and cell.marked),
                "shaded": bool(cell and cell.shaded),
                "cell_extra": len(cell.text) - len(number.text) if cell else 0,
                "quoted": len(quoted),
                "quoted_in_front": bool(quoted) and quoted[0] < view.front_end,
                "quoted_first": quoted[0] / view.length if quoted else 2,
                "in_tables": len(tables[found]),
            }
        )
    return rows


def _word_rates(sites: list[Site], memory: Memory) -> Columns:
    zones: list[list[tuple[str, str]]] = [list(rated_zones(site).items()) for site in sites]
    columns: Columns = {}
    for slot in range(4):
        texts, places = numbered([zone[slot] for zone in zones])
        terms = [rated_terms(zone, text) or ("",) for zone, text in texts]
        sizes = np.array([len(found) for found in terms])
        rates = memory.indexes.word_rates.lookup(hashed(term for found in terms for term in found), 0)
        starts = np.cumsum(sizes) - sizes
        columns[f"words{slot}_low"] = np.minimum.reduceat(rates, starts)[places]
        columns[f"words{slot}_high"] = np.maximum.reduceat(rates, starts)[places]
        columns[f"words{slot}_mean"] = (np.add.reduceat(rates, starts) / sizes)[places]
    return columns


def _standing(columns: Columns, sites: list[Site], scene: Ints, line: Ints, lane: Ints) -> Columns:
    """How each number stands against its rivals, and each line against the table's other lines."""
    values: Floats = np.array([site.number.value for site in sites], np.float32)
    from_top, from_bottom = group_rank(values, lane), group_rank(-values, lane)
    bold, own = columns["bold"], np.maximum(columns["ours"], columns["own_name"] > 0)
    lean = group_sum(bold * np.sign(from_top - from_bottom), lane)
    lower = np.where(lean == 0, columns["header_lower"] > 0, lean > 0)
    merit = np.where(lower, -values, values)
    rank = np.where(lower, from_bottom, from_top)
    _, segment = numbered([(id(site.lane), site.line.segment, site.line.group) for site in sites])
    _, stretch = numbered([(id(site.scene), site.line.segment) for site in sites])
    _, same_header = numbered([key(site.lane.header) or id(site.lane) for site in sites])
    _, same_label = numbered([key(site.line.label) or id(site.line) for site in sites])
    _, same_number = numbered([digits_of(site.number) for site in sites])
    is_long = columns["digits"] > 2
    own_elsewhere = (group_sum(own, same_number) - own) * is_long
    first_line = -group_max(-line, scene)
    line_count = group_max(line, scene) - first_line + 1
    per_line, per_scene = columns["line_size"], group_sum(np.ones(len(sites)), scene)
    relative = rank / np.maximum(columns["lane_size"] - 1, 1)
    line_merit = -group_sum(relative, line) / per_line
    prominence = columns["label_in_body"]
    return {
        "from_top": from_top,
        "from_bottom": from_bottom,
        "rank": rank,
        "rank_relative": relative,
        "rank_in_segment": group_rank(merit, segment),
        "rank_among_like": group_rank(merit, lane * 2 + own.astype(int)),
        "rank_among_uncited": group_rank(merit, lane * 2 + columns["cited"].astype(int)),
        "rank_in_paper": group_rank(merit, same_header),
        "line_count": line_count,
        "line_number": line - first_line,
        "lines_below": group_max(line, scene) - line,
        "lines_below_in_stretch": group_max(line, stretch) - line,
        "stretches_below": group_max(stretch, scene) - stretch,
        "lanes_after": group_max(lane, scene) - lane,
        "line_merit": line_merit,
        "line_merit_behind": group_max(line_merit, scene) - line_merit,
        "line_best": group_sum(rank == 0, line) / per_line,
        "line_bold": group_sum(bold, line) / per_line,
        "line_marked": group_sum(columns["marked"], line) / per_line,
        "line_quoted": group_sum((columns["quoted"] > 0) & (columns["digits"] > 2), line) / per_line,
        "line_in_front": group_max(columns["quoted_in_front"], line),
        "line_repeated": group_sum(columns["in_tables"] > 1, line) / per_line,
        "label_recurs": group_sum(1 / per_line, same_label),
        "label_prominence": prominence / (group_max(prominence, scene) + 1),
        "own_elsewhere": own_elsewhere,
        "cited_elsewhere": (group_sum(columns["cited"], same_number) - columns["cited"]) * is_long,
        "bold_elsewhere": (group_sum(bold, same_number) - bold) * is_long,
        "line_own_elsewhere": group_sum(own_elsewhere > 0, line) / per_line,
        "label_best": group_sum(rank == 0, same_label) / group_sum(np.ones(len(sites)), same_label),
        "lane_bold": group_sum(bold, lane),
        "lane_own": group_sum(own, lane),
        "lane_cited": group_sum(columns["cited"], lane),
        "lane_quoted": group_sum(columns["quoted"] > 0, lane),
        "scene_bold": group_sum(bold, scene) / per_scene,
        "scene_shaded": group_sum(columns["shaded"], scene) / per_scene,
        "scene_own": group_sum(own, scene) / per_scene,
        "scene_cited": group_sum(columns["cited"], scene) / per_scene,
        "scene_decimals": group_sum(columns["decimals"] > 0, scene) / per_scene,
        "scene_averages": group_sum(columns["header_average"], scene) / per_scene,
        "scene_in_front": group_max(columns["quoted_in_front"], scene),
        "paper_own_lines": np.full(len(sites), (own / per_line).sum()),
    }


def site_features(view: View, memory: Memory) -> Columns:
    sites = view.sites
    if not sites:
        return {}
    words = _Words(view, memory)
    scenes, scene = numbered([site.scene for site in sites])
    lines, line = numbered([site.line for site in sites])
    lanes, lane = numbered([site.lane for site in sites])
    columns = (
        columns_of(_site_rows(view))
        | take(columns_of([_scene_row(item, view, words) for item in scenes]), scene)
        | take(columns_of([_line_row(item, words) for item in lines]) | words.prominence(lines), line)
        | take(columns_of([_lane_row(item, words) for item in lanes]), lane)
        | _word_rates(sites, memory)
    )
    return columns | _standing(columns, sites, scene, line, lane)
