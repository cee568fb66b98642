"""Each row's system, named by some of its labels, by the row that it adds to, or by the paper's own name for it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage, prefixed
from sotakit.tables.layout import Header
from sotakit.tables.lines import Choice, Features, SystemRow, TableAnalysis
from sotakit.tables.ownership import ADDS, REMOVES
from sotakit.tables.terms import Term
from sotakit.tables.words import folded

_OURS_MARK = re.compile(r"(?i)\s?[(\[]\s*(?:ours?|proposed|this (?:work|paper))(?: method| model)?\s*[)\]]")
_OURS_WORD = re.compile(r"(?i)\b(?:ours?|(?:the )?proposed|this (?:work|paper))(?: (?:method|model|approach))?\b")
_WORD = re.compile(r"\w+")
_MOST_LABELS = 4
_SURE_NAME = 0.4
LEAST_SCORES = 0.2  # a table or row that is less likely to hold scores gets no names


def own_name(analysis: PaperAnalysis) -> Term | None:
    return next(iter(analysis.likeliest.get("own", ())), None)


def _without_ours(name: str, own: Term | None) -> str:
    """`Ours` becomes the paper's name for its system, where that is clear."""
    name = _OURS_MARK.sub("", name).strip() or name.strip("()[] ")
    if own is None or own.roles["own"] < _SURE_NAME:
        return name
    replacement = "" if own.key in folded(name) else own.text
    return " ".join(_OURS_WORD.sub(lambda _: replacement, name, count=1).split()).strip(" -:,")


def _in_brackets(name: str) -> str:
    return name[name.index("(") + 1 : -1] if "(" in name and name.endswith(")") else name


def _qualified(name: str, by: str) -> str:
    """With one pair of brackets, whatever the two had."""
    by = by.replace(" (", ", ").replace("(", ", ").replace(")", "").strip(", ")
    return f"{name[:-1]}, {by})" if name.endswith(")") else f"{name} ({by})"


def _joined(headers: tuple[Header, ...], own: Term | None) -> str:
    """The likeliest label leads, unless the labels continue one another."""
    names = [_without_ours(header.name, own) for header in headers]
    if len(headers) > 1:  # of a group's title such as `Open model (Llama-3-8B)`, the name in brackets
        names = [
            _in_brackets(name) if header.side == "group" else name for header, name in zip(headers, names, strict=True)
        ]
    if all(header.is_tick for header in headers):
        return " + ".join(names)
    if len(names) == 1 or headers[-1].side == "above" or any(ADDS.match(name) for name in names[1:]):
        return " ".join(names)
    lead = max(range(len(headers)), key=lambda at: headers[at].roles["system"])
    return _qualified(names[lead], ", ".join(name for at, name in enumerate(names) if at != lead))


def _label_sets(row: SystemRow) -> Iterator[tuple[Header, ...]]:
    worded = [header for header in row.headers if header.name and not header.is_tick]
    likely = sorted(worded, key=lambda header: -header.roles["system"])[:_MOST_LABELS]
    kept = [header for at, header in enumerate(likely) if not at or header.roles["system"] > 0.03]
    # The group `Heron` adds nothing to the row `Heron-7B`.
    keys = [header.key for header in kept]
    kept = [h for h, key in zip(kept, keys, strict=True) if not any(len(key) > 3 and key in k != key for k in keys)]
    ticks = tuple(header for header in row.headers if header.is_tick and header.name)
    for size in range(1, min(len(kept), 3) + 1):
        yield from (tuple(sorted(chosen, key=row.headers.index)) for chosen in combinations(kept, size))
    if ticks:
        yield ticks
        yield (*likely[:1], *ticks)


def _as_system(table: TableAnalysis, term: Term) -> float:
    return table.phrases.get(term.key, ("", {}))[1].get("caption_phrase_system", 0)


def _label_features(row: SystemRow, headers: tuple[Header, ...], used: dict[Header | None, float]) -> Features:
    """Of the headers that make up a name, and of the row's others."""
    left_out = [header for header in row.headers if header not in headers]
    of_taken = _combined([_as_taken(header, used.get(header, 0)) for header in headers])
    of_left = _combined([_as_left_out(header) for header in left_out])
    return of_taken | of_left | {"labels": len(headers), "both_sides": len({h.side == "above" for h in headers})}


def _as_taken(header: Header, used: float) -> Features:
    roles, features, place, level = header.roles, *header.parts[:3]
    return {
        "taken_system": roles["system"],
        "taken_setting": roles["setting"],
        "taken_dataset": roles["dataset"],
        "taken_subset": roles["subset"],
        "with_group": header.side == "group",
        "with_ticks": header.is_tick,
        "with_number": bool(features["is_number"]),
        "label_is_system": features["name_system"],
        "label_seen": features["piece_seen_baseline"],
        "is_variant": features["header_variant"],
        "most_used": used,
        "most_covers": place["covers"],
        "most_skip": features["header_skip"],
        "least_system": roles["system"],
        "least_is_system": features["name_system"],
        "least_common": features["piece_seen_common_system"],
        "least_level_size": level["level_size"],
        "least_title": level["title_system"],
        "least_level": level["level_header_system"],
    }


def _as_left_out(header: Header) -> Features:
    return {
        "left_out_system": header.roles["system"],
        "left_out_setting": header.roles["setting"],
        "left_out_is_system": header.features["name_system"] * header.roles["system"],
        "left_out_common": header.features["piece_seen_common_system"],
        "left_out_ours": header.features["is_ours"] + header.features["whole_own"],
    }


def _combined(of_headers: list[Features]) -> Features:
    """Each feature's greatest value, or its least where it is called so."""
    found = of_headers[0] if of_headers else {}
    for features in of_headers[1:]:
        for name, value in features.items():
            extreme = min if name.startswith("least_") else max
            found[name] = extreme(found[name], value)
    return found


def _choices(
    analysis: PaperAnalysis, row: SystemRow, parent: str, in_caption: list[Term], used: dict[Header | None, float]
) -> dict[str, Features]:
    """`used` has the probability that a header gives some column its dataset or metric."""
    own, found = own_name(analysis), dict[str, Features]()
    for headers in _label_sets(row):
        name, features = _joined(headers, own), _label_features(row, headers, used)
        features["name_adds"] = bool(ADDS.match(name)) + 2 * bool(REMOVES.match(name))
        found.setdefault(name, features)
        if parent and features["name_adds"]:
            found.setdefault(f"{parent} {name}", features | {"with_parent": 1})
        if own and row.roles["own"] > 0.3 and own.key not in folded(name):
            named = f"{own.text} {name}" if features["name_adds"] else _qualified(own.text, name)
            found.setdefault(named, features | {"with_own_name": own.roles["own"]})
    if own:
        found.setdefault(own.text, {"with_own_name": own.roles["own"]})
    plainest = next(iter(found.items()), None) if row.features["system"] > 0.1 else None
    for term in in_caption:
        of_term = {"from_caption": analysis.name_features(term.text)["name_system"], "caption_own": term.roles["own"]}
        of_term["caption_phrase"] = _as_system(row.table, term)
        if row.features["system"] < 0.7:
            found.setdefault(term.text, of_term)
        if plainest and of_term["from_caption"] > 0.3 and term.key not in folded(plainest[0]):
            found.setdefault(_qualified(plainest[0], term.text), plainest[1] | of_term)
    for header in (header for header in row.headers if header.cell.citations and not header.name):
        found.setdefault(header.cell.text, {"is_citation": 1})
    found.pop("", None)
    return found


def _examples(analysis: PaperAnalysis) -> Examples[tuple[SystemRow, Choice]]:
    examples: Examples[tuple[SystemRow, Choice]] = Examples()
    for table in scored_tables(analysis):
        terms = {term: None for _, term in analysis.terms_in(table.caption) if term.roles}
        likeness = {term: analysis.name_features(term.text)["name_system"] + _as_system(table, term) for term in terms}
        in_caption = sorted(terms, key=lambda term: -likeness[term])[:2]
        named = [column.best(facet) for column in table.columns for facet in ("dataset", "metric")]
        used = {choice.header: choice.probability for choice in named}
        choices, parent = {}, ""
        for row in table.rows:
            choices[row] = _choices(analysis, row, parent, in_caption, used)
            if not ADDS.match(row.label) and not REMOVES.match(row.label):
                parent = _without_ours(row.label, own_name(analysis))
        # Rows that compete in one column need names that tell them apart.
        column_of = {value: column for column in table.columns for value in column.values}
        repeats = Counter((column_of[row.values[-1]], name) for row, names in choices.items() for name in names)
        in_table = Counter(name for names in choices.values() for name in names)
        for row, names in choices.items():
            if row.roles["scores"] < LEAST_SCORES:
                continue
            fewest = min((in_table[name] for name in names), default=0)
            shared = prefixed("row", row.roles) | prefixed("kind", table.kinds)
            shared |= {name: row.features[name] for name in ("system", "ours", "own_name", "label_is_cited")}
            shared |= {"row_labels": len(row.headers), "is_transposed": table.is_transposed}
            for name, features in names.items():
                key = folded(name)
                own: Features = {
                    "repeats": repeats[column_of[row.values[-1]], name],
                    "name_words": len(_WORD.findall(name)),
                    "rows_alike": in_table[name],
                    "rows_alike_lead": in_table[name] - fewest,
                    "mentions": len(analysis.terms[key].starts) if key in analysis.terms else 0,
                }
                examples.add((row, Choice(name, key)), shared, features, own)
    return examples


def scored_tables(analysis: PaperAnalysis) -> list[TableAnalysis]:
    return [table for table in analysis.tables if table.kinds["scores"] >= LEAST_SCORES]


def _apply(_: PaperAnalysis, items: list[tuple[SystemRow, Choice]], probabilities: list[Features]) -> None:
    found: dict[SystemRow, list[Choice]] = defaultdict(list)
    for (row, choice), judged in zip(items, probabilities, strict=True):
        choice.probability = judged["right"]
        found[row].append(choice)
    for row, choices in found.items():
        row.choices = sorted(choices, key=lambda choice: -choice.probability)


SYSTEMS = Stage("systems", ("right",), _examples, _apply)
