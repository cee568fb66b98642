"""Features for the last question: against all its rivals in the paper, would a curator list this very tuple?"""

import numpy as np

from sotakit.listing.features import Columns, group_max, group_rank, group_sum, take
from sotakit.listing.link_features import Links
from sotakit.listing.mentions import NumberMention, digits_of
from sotakit.listing.term_index import Floats, numbered
from sotakit.names.catalogue.words import key

_LINKS_PER_MENTION, _NAMED_PER_MENTION = 3, 2
_MENTION_COLUMNS = (
    "ours", "own_name", "cited", "bold", "rank", "rank_among_like", "rank_in_paper", "lines_below", "line_size",
    "lane_size", "lane_own", "scene_cited", "caption_ablation", "after_closing", "quoted", "quoted_in_front", "digits",
    "decimals", "in_tables", "header_cost", "header_average", "header_metric", "line_merit_behind", "line_bold",
    "label_kin_of_own", "own_elsewhere", "line_count", "rank_among_uncited", "header_test", "caption_test",
    "table_number", "table_count", "label_without", "label_recurs", "paper_own_lines", "line_best",
    "lead_cited_in_prose", "header_own",
)  # fmt: skip


def mention_summary(columns: Columns) -> Columns:
    """The few mention features that the last stage looks at again."""
    return {name: column for name, column in columns.items() if name in _MENTION_COLUMNS or "labelled" in name}


def joint_features(
    mentions: list[NumberMention], by_mention: Columns, links: Links, p_link: Floats, p_names: Floats
) -> Links:
    """`p_names` is the expected share of right names. On a new benchmark, where every link is unlikely, it leads."""
    rank = group_rank(p_link, links.mention)
    best = group_max(p_link, links.mention)
    has_best_names = (group_rank(p_names, links.mention) < _NAMED_PER_MENTION) & (p_names > 0)
    kept = np.flatnonzero((rank < _LINKS_PER_MENTION) & (p_link >= best / 5) | has_best_names)
    mention, triple, link = links.mention[kept], links.triple[kept], p_link[kept]
    columns = take(links.columns, kept) | take(by_mention, mention, "site_")
    joint = link * columns["site_chance"]
    columns |= {"link_chance": link, "link_rank": rank[kept], "link_behind": best[kept] - link, "joint": joint}
    columns |= {"names_chance": p_names[kept], "names_behind": (group_max(p_names, links.mention) - p_names)[kept]}
    pairs = [(mentions[at], links.triples[which]) for at, which in zip(mention, triple, strict=True)]
    groups = {
        "triple": triple,
        "tuple": numbered([(names, digits_of(place.number)) for place, names in pairs])[1],
        "number": numbered([digits_of(place.number) for place, _ in pairs])[1],
        "board": numbered([names[:2] for _, names in pairs])[1],
        "board_line": numbered([(names[:2], place.row) for place, names in pairs])[1],
        "triple_line": numbered([(names, place.row) for place, names in pairs])[1],
        "triple_lane": numbered([(names, place.column) for place, names in pairs])[1],
        "line": numbered([place.row for place, _ in pairs])[1],
        "label": numbered([key(place.row.label) or place.row for place, _ in pairs])[1],
        "system": numbered([key(place.labels.system) or place.row for place, _ in pairs])[1],
        "labelled": numbered([place.labels.names if place.labels.role else place for place, _ in pairs])[1],
        "lane": numbered([place.column for place, _ in pairs])[1],
        "task": numbered([names[0] for _, names in pairs])[1],
        "dataset": numbered([names[1] for _, names in pairs])[1],
        "dataset_scene": numbered([(names[1], place.context) for place, names in pairs])[1],
        "site": mention,
        "scene": numbered([place.context for place, _ in pairs])[1],
        "paper": np.zeros(len(kept), int),
    }
    for name, group in groups.items():
        columns[f"{name}_others"] = group_sum(joint, group) - joint
        columns[f"{name}_relative"] = joint / (group_max(joint, group) + 1e-9)
    for name in ("line", "label", "system", "board_line", "scene"):
        size = group_sum(link, groups[name]) + 0.1
        columns[f"{name}_mean"] = group_sum(joint, groups[name]) / size
        columns[f"{name}_known"] = group_sum(link * columns["benchmark_chance"], groups[name]) / size
    for name in ("triple_lane", "triple"):
        columns[f"{name}_site_behind"] = group_max(columns["site_chance"], groups[name]) - columns["site_chance"]
        columns[f"{name}_line_behind"] = group_max(columns["line_mean"], groups[name]) - columns["line_mean"]
    columns["triple_rank"] = group_rank(joint, triple)
    columns["triple_link_behind"] = group_max(link, triple) - link
    columns["line_link_behind"] = group_max(link, groups["triple_line"]) - link
    columns["paper_best"] = group_max(joint, groups["paper"])
    columns["paper_best_benchmark"] = group_max(columns["benchmark_chance"], groups["paper"])
    columns["site_rank_in_paper_chance"] = group_rank(columns["site_chance"], groups["paper"])
    values = np.array([place.number.value for place, _ in pairs], np.float32)
    strong = joint >= group_max(joint, triple) / 3
    columns["value_from_top"] = group_rank(values, triple * 2 + strong)
    columns["value_from_bottom"] = group_rank(-values, triple * 2 + strong)
    return Links(links.triples, mention, triple, columns)
