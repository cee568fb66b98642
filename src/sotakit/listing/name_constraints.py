"""Which names the paper's own words allow for a number.

The trees learn what curators tend to list, and would gladly file a new dataset's
score under a famous one. These rules keep them to what the paper says.
"""

import re
from functools import lru_cache
from string import digits

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.features import Columns
from sotakit.listing.mentions import NumberMention
from sotakit.listing.term_index import numbered
from sotakit.names.catalogue import Catalogue, Field
from sotakit.names.catalogue.metrics import COST_WORD, families_of
from sotakit.names.catalogue.words import chunks, key

Flags = NDArray[np.bool_]

WHOLE = 1.25  # a cover above this means that the whole name stands there
_PART = 0.25
_AKIN = 85
_EDITION = re.compile(r"[-_ ](?:test|val|validation|dev|1k|v?\d+(?:\.\d)?)\b", re.IGNORECASE)


def _has(analysis: ListingAnalysis, term: str) -> bool:
    return any(term in keys for keys in analysis.keys.values())


def other_forms(catalogue: Catalogue, field: Field, name: str) -> list[str]:
    """The keys under which papers write a name: its aliases and, for a dataset, its initials and its start."""
    stem = name.partition(" (")[0]
    forms = [key(stem), *map(key, catalogue.aliases_of(field, name))]
    if field == "dataset" and (parts := chunks(stem)):
        initials = "".join(part[0] for part in parts)
        forms += [
            parts[0],
            "".join(parts[:2]),
            *(form for form in (parts[0].rstrip(digits), initials) if len(form) > 2),
        ]
    return list(dict.fromkeys(forms))


def is_mentioned(analysis: ListingAnalysis, catalogue: Catalogue, field: Field, name: str) -> bool:
    if any(_has(analysis, form) for form in (key(name), *other_forms(catalogue, field, name))):
        return True
    found = sum(share for part, share in catalogue.names[field].weighted_chunks(name) if _has(analysis, part))
    return found >= (0.5 if field == "dataset" else 0.75)


def _extended(names: list[str], covers: Columns) -> Flags:
    """Where a name stands only as the start of a longer one: MMLU in a header that reads MMLU-Pro."""
    keys = np.array([key(name) for name in names])
    longer = (np.char.startswith(keys[:, None], keys) & (keys[:, None] != keys)).astype(np.float32)
    extended: Flags = (covers["leaf_likeness"] == 1).astype(np.float32) @ longer > 0
    return extended


def _forms_of(written: str, names: list[str], catalogue: Catalogue) -> list[bool]:
    """Which names a header can stand for: `COCO` for `COCO minival`, but `MMLU-Pro` not for `MMLU`."""
    forms = {key(written), key(_EDITION.sub("", written))} - {""}
    return [
        any(form in key(name) for form in forms) or not forms.isdisjoint(other_forms(catalogue, "dataset", name))
        for name in names
    ]


def headed_support(headed: list[str | None], names: list[str], catalogue: Catalogue) -> Flags:
    """Mentions by names. Where a mention's header is certainly a dataset, only forms of that name are allowed."""
    forms = {written: _forms_of(written, names, catalogue) for written in set(headed) if written}
    return np.array([forms[written] if written else [False] * len(names) for written in headed])


def shortened(covers: Columns, by_name: Columns, zone: str) -> Flags:
    """Mentions by names. Where a likely name, and not the start of one, stands abbreviated: PTB for Penn Treebank."""
    flags: Flags = (covers[f"short_{zone}"] > 0) & (covers[zone] <= _PART) & (by_name["prior"] > 0.1)
    return flags


def dataset_support(names: list[str], covers: Columns, by_name: Columns) -> Columns:
    """Mentions by names. A dataset named in a number's header, or else its caption, shuts out those named elsewhere."""
    reliability = np.nan_to_num(by_name["reliability"])
    is_sure = (reliability > 0.2) | (by_name["prior"] > 0.3) | (by_name["called_dataset"] > 1)
    is_sure |= (by_name["called_dataset"] > 0) & (by_name["name_like"] > 0)
    is_sure &= (by_name["metric_word"] == 0) & (by_name["as_task"] == 0) & (by_name["lower_case"] == 0)
    keys = [key(name) for name in names]
    # MSCOCO and COCO, or ScanNet and ScanNetV2, may well be one dataset.
    akin = process.cdist(keys, keys, scorer=fuzz.partial_ratio) >= _AKIN
    akin &= np.array([len(found) > 3 for found in keys])[:, None] & np.array([len(found) > 3 for found in keys])
    akin = akin.astype(np.float32)  # products of booleans are slow
    sure = {zone: (covers[zone] > WHOLE) & is_sure for zone in ("header", "label", "caption")}
    found = {zone: (covers[zone] > _PART) | (sure[zone] @ akin > 0) for zone in sure}
    short = {zone: shortened(covers, by_name, zone) for zone in ("header", "caption")}
    found |= {zone: found[zone] | flags for zone, flags in short.items()}
    in_header, in_caption = sure["header"].any(1, keepdims=True), sure["caption"].any(1, keepdims=True)
    beside = found["header"] | found["label"]
    agrees = np.where(in_header, beside, np.where(in_caption, beside | found["caption"], True))
    is_written = is_sure & (by_name["body_count"] + by_name["captions_count"] + by_name["labels_count"] > 0)
    return {
        "allowed": agrees & ((by_name["mentioned"] > 0) | (is_written @ akin > 0) | short["header"] | short["caption"]),
        "extended": _extended(names, covers),
        "named_in_header": np.broadcast_to(in_header, agrees.shape),
        "named_in_caption": np.broadcast_to(in_caption, agrees.shape),
    }


def metric_support(
    mentions: list[NumberMention], names: list[str], covers: Columns, pairs: Columns, by_name: Columns
) -> Columns:
    """Mentions by names. `allowed` holds for any dataset, `tolerated` only on a benchmark of the catalogue."""
    headers = [mention.column.header if mention.cell else "" for mention in mentions]
    is_cost = np.array([bool(COST_WORD.search(h) or s.number.unit) for h, s in zip(headers, mentions, strict=True)])
    is_named = is_cost | np.array([bool(families_of(header)) for header in headers])
    is_open = ~is_named[:, None] & (by_name["cost_word"] == 0)
    literal = (covers["header"] > WHOLE) | (pairs["learned_leaf"] > 0.15)
    in_paper = by_name["body_count"] + by_name["captions_count"] + by_name["labels_count"] > 0
    akin = (covers["header"] > _PART) | (pairs["learned"] > 0.05) | (covers["leaf_likeness"] > 0.7)
    akin |= (covers["words_implied"] > 0.6) | (covers["short_header"] > 0)
    # R@5 is not R@10, however alike they are.
    ranks = [_settings_in(name) for name in names]
    leaves, leaf = numbered(
        [_settings_in(s.column.leaf if s.cell and families_of(s.column.leaf) else "") for s in mentions]
    )
    clash = np.array([[bool(found and own and found.isdisjoint(own)) for own in ranks] for found in leaves])[leaf]
    in_paper &= (by_name["metric_word"] > 0) | (by_name["uses"] >= 20)
    allowed = literal | (is_open & (in_paper | (pairs["wording"] > 0))) | (akin & (pairs["wording"] > 0))
    has_words = np.array([any(map(str.isalpha, header)) for header in headers])
    clash |= (has_words & ~is_cost)[:, None] & (by_name["cost_word"] > 0) & ~literal
    families = [families_of(name) for name in names]
    kinds, kind = numbered(list(map(families_of, headers)))
    related = np.array([[not own or not own.isdisjoint(found) for own in families] for found in kinds])[kind]
    related &= is_cost[:, None] == (by_name["cost_word"] > 0)
    return {"clash": clash, "allowed": allowed & ~clash, "tolerated": (allowed | akin | is_open | related) & ~clash}


@lru_cache(maxsize=10_000)
def _settings_in(metric: str) -> frozenset[float]:
    """The cut-offs that a metric's name states, on one scale: AP50 and AP@0.5 have the same."""
    numbers = map(float, re.findall(r"[0-9]*\.?[0-9]+", metric[:80]))
    return frozenset(round(100 * number if number < 1 else number, 3) for number in numbers)
