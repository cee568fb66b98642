"""Whose each row is: the paper's main system, a variant of it, or a baseline."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from rapidfuzz.distance import Indel, Prefix

from sotakit.paper.numbers import find_numbers
from sotakit.tables.agreement import distinctive, significant_digits
from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.columns import number_features
from sotakit.tables.examples import Examples, Stage, maxima, mean, means, prefixed
from sotakit.tables.layout import Value
from sotakit.tables.lines import Features, SystemRow, TableAnalysis
from sotakit.tables.term_roles import OURS
from sotakit.tables.words import folded, pieces

ROLES = ("scores", "own", "main")

ADDS = re.compile(r"(?i)\+|w/(?!o)|with\b")
REMOVES = re.compile(r"(?i)[-–−] ?\w|w/o|wo\b|without\b|no\b")
_OF_HEADERS = (
    *("header_own", "header_variant", "header_skip", "is_cited", "is_bold", "is_tick", "is_ours", "term_own"),
    *("whole_own", "piece_seen_baseline", "term_cited_share", "term_context_baseline", "term_in_abstract"),
    *("whole_mentions", "is_average", "piece_seen_common_system", "seen_common_system"),
)
_COMPARED = (
    "own_name",
    "ours",
    "best",
    "bold",
    "shaded",
    "label_is_cited",
    "label_header_own",
    "quoted",
    "shares_title",
    "title_words",
    "label_is_bold",
    "own_name_likeness",
    "title_likeness",
)
_OF_TERM = ("in_headings", "in_related", "in_closing", "in_title", "first_mention", "context_own", "context_baseline")
_WORD_BREAK, _LEAD_END = re.compile(r"[\s-]"), re.compile(r"[\s(-]")
_DECIMAL = re.compile(r"\d\.\d")


def _quoted(analysis: PaperAnalysis) -> dict[str, tuple[bool, bool]]:
    """The numbers of the prose, each with whether it is in the abstract and whether `our` stands before it."""
    paper, found = analysis.paper, dict[str, tuple[bool, bool]]()
    bounds = zip([0, *(t.end for t in paper.tables)], [*(t.start for t in paper.tables), len(paper.text)], strict=True)
    for start, end in bounds:
        for match in _DECIMAL.finditer(paper.text, start, end):
            at = match.start()
            is_ours = bool(OURS.search(paper.text, max(at - 120, 0), at))
            for number in find_numbers(paper.text[max(at - 4, 0) : at + 7]):
                digits = significant_digits(number.text)
                in_front, was_ours = found.get(digits, (False, False))
                found[digits] = in_front or at < analysis.front[1], was_ours or is_ours
    return found


def _ranks(table: TableAnalysis) -> dict[Value, float]:
    """From 0 for a column's worst number to 1 for its best, going by its arrow, its bold or else higher is better."""
    ranks: dict[Value, float] = {}
    for column in table.columns:
        numbers = sorted(value.number.value for value in column.values)
        if column.holds_scores < 0.5 or numbers[0] == numbers[-1]:
            continue
        bold = [value.number.value for value in column.values if value.cell.bold]
        is_lower = any("↓" in header.cell.text for header in column.headers) or (
            numbers[0] in bold and numbers[-1] not in bold
        )
        place = {number: at / (len(numbers) - 1) for at, number in enumerate(numbers)} | {numbers[0]: 0}
        ranks |= {value: abs(is_lower - place[value.number.value]) for value in column.values}
    return ranks


@lru_cache(maxsize=1000)
def _title_features(title: str, label: str) -> Features:
    key, lead, whole = folded(label), _lead(label), folded(title)
    titled = {*map(folded, _WORD_BREAK.split(title)), whole}
    return {
        "title_likeness": Indel.normalized_similarity(key, whole),
        "label_in_title": len(key) > 2 and key in whole,
        "lead_in_title": len(lead) > 2 and lead in whole,
        "shares_title": max(Prefix.similarity(key, word) for word in titled) / max(len(key), 1),
        "title_words": mean(folded(word) in titled for word in _WORD_BREAK.split(label)),
    }


def _lead(label: str) -> str:
    return folded(_LEAD_END.split(label, 1)[0])


def _row_features(
    analysis: PaperAnalysis, row: SystemRow, ranks: dict[Value, float], quoted: dict[str, tuple[bool, bool]]
) -> Features:
    labels = [header for header in row.headers if header.side != "group"]
    groups = [header for header in row.headers if header.side == "group"]
    text, label = folded(" ".join(header.name for header in labels)), row.label
    own = [term for term in analysis.likeliest.get("own", []) if len(term.key) > 1 and term.key in text]
    ranked = [ranks[value] for value in row.values if value in ranks]
    in_prose = [quoted[digits] for value in row.values if (digits := distinctive(value)) in quoted]
    main = [max(row.headers, key=lambda header: header.roles["system"])] if row.headers else []
    key, lead = folded(label), _lead(label)
    named = [term.features for piece, _ in pieces(label) if (term := analysis.terms.get(folded(piece)))]
    best = analysis.likeliest["own"][0].key if analysis.likeliest["own"] else ""
    return (
        number_features(row.values)
        | _title_features(analysis.paper.title, label)
        | maxima("label", [header.features for header in labels], _OF_HEADERS)
        | maxima("main", [header.features for header in main], ("header_own", "is_cited", "seen_baseline", "letters"))
        | maxima("named", named, _OF_TERM)
        | maxima("group", [header.features for header in groups], ("header_own", "is_ours", "term_own", "header_skip"))
        | {
            "system": max((header.roles["system"] for header in row.headers), default=0),
            "ours": any(header.features["is_ours"] for header in row.headers),
            "own_name": max((term.roles["own"] for term in own), default=0),
            "own_name_share": max((len(term.key) / len(key or text) for term in own), default=0),
            "own_name_start": Prefix.similarity(key, best),
            "own_name_likeness": Indel.normalized_similarity(key, best),
            "adds": any(ADDS.match(header.name) for header in labels),
            "removes": any(REMOVES.match(header.name) for header in labels),
            "has_plus": "+" in text,
            "has_without": any("w/o" in header.name or "without" in header.name for header in labels),
            "ticks": sum(header.is_tick for header in labels),
            "label_length": len(text),
            "label_in_abstract": len(key) > 2 and key in folded(analysis.abstract),
            "lead_in_abstract": len(lead) > 2 and lead in folded(analysis.abstract),
            "label_in_caption": len(key) > 2 and key in folded(row.table.table.caption[:1000]),
            "lead_seen_baseline": analysis.lexicon.papers("baseline", lead),
            "label_shaded": any(header.cell.shaded for header in labels),
            "rank": mean(ranked, -1),
            "best": mean(rank == 1 for rank in ranked),
            "quoted": len(in_prose),
            "quoted_in_front": sum(in_front for in_front, _ in in_prose),
            "quoted_as_ours": sum(is_ours for _, is_ours in in_prose),
        }
    )


def _place_features(rows: list[SystemRow], at: int, sizes: Counter[int]) -> Features:
    segment = rows[at].values[0].segment
    before, after = rows[max(at - 1, 0) : at], rows[at + 1 : at + 2]
    found = {
        "row_place": (at + 1) / len(rows),
        "rows_before": at,
        "rows_after": len(rows) - at - 1,
        "starts_segment": not any(row.values[0].segment == segment for row in before),
        "ends_segment": not any(row.values[0].segment == segment for row in after),
        "segment_size": sizes[segment],
        "is_last_segment": segment == rows[-1].values[0].segment,
        "segments": len(sizes),
    }
    found |= maxima("previous", [row.features for row in before], (*_COMPARED, "adds", "rank"))
    return found | maxima("next", [row.features for row in after], (*_COMPARED, "adds", "removes", "rank"))


def _first_examples(analysis: PaperAnalysis) -> Examples[SystemRow]:
    examples: Examples[SystemRow] = Examples()
    quoted = _quoted(analysis)
    for table in analysis.tables:
        ranks = _ranks(table)
        for row in table.rows:
            row.features = _row_features(analysis, row, ranks, quoted)
        described = [row.features for row in table.rows]
        table.features |= maxima("rows_most", described, _COMPARED)
        table.features |= means("rows_mean", described, (*_COMPARED, "adds", "removes", "label_piece_seen_baseline"))
    in_tables = Counter(key for table in analysis.tables for key in {folded(row.label) for row in table.rows})
    paper = maxima("paper", [table.features for table in analysis.tables], ("rows_most_own_name", "rows_most_ours"))
    for table in analysis.tables:
        table.features |= paper
        sizes = Counter(row.values[0].segment for row in table.rows)
        for at, row in enumerate(table.rows):
            row.features |= _place_features(table.rows, at, sizes)
            row.features |= {f"{n}_lead": row.features[n] - table.features[f"rows_most_{n}"] for n in _COMPARED}
            row.features["label_tables"] = in_tables[folded(row.label)] / len(analysis.tables)
            examples.add(row, row.features, table.features)
    return examples


def _same_numbers(analysis: PaperAnalysis) -> dict[SystemRow, list[SystemRow]]:
    """For each row, those of other tables that repeat most of its numbers."""
    printing: dict[str, list[SystemRow]] = defaultdict(list)
    numbers = {
        row: dict.fromkeys(filter(None, map(distinctive, row.values))) for t in analysis.tables for row in t.rows
    }
    for row, found in numbers.items():
        for digits in found:
            printing[digits].append(row)
    same = {}
    for row, found in numbers.items():
        shared = Counter(other for digits in found for other in printing[digits][:20] if other.table is not row.table)
        same[row] = [other for other, n in shared.items() if 2 * n > min(len(found), len(numbers[other]))]
    return same


def _second_examples(analysis: PaperAnalysis) -> Examples[SystemRow]:
    examples: Examples[SystemRow] = Examples()
    by_label: dict[str, list[SystemRow]] = defaultdict(list)
    by_lead: dict[str, list[SystemRow]] = defaultdict(list)
    for row in (row for table in analysis.tables for row in table.rows):
        by_label[folded(row.label)].append(row)
        by_lead[folded(row.label)[:5]].append(row)
    same_numbers = _same_numbers(analysis)
    paper = maxima("paper_first", [row.roles for table in analysis.tables for row in table.rows], ROLES)
    for table in analysis.tables:
        first = [row.roles for row in table.rows]
        shared = paper | maxima("table_most", first, ROLES) | means("table_mean", first, ROLES)
        shared |= prefixed("kind", table.kinds) | {"table_sum_main": sum(roles["main"] for roles in first)}
        for at, row in enumerate(table.rows):
            key, segment = folded(row.label), row.values[0].segment
            related = {
                "label": [other for other in by_label[key][:30] if other is not row],
                "label_main": [o for o in by_label[key][:30] if o.table is not table and o.table.kinds["main"] > 0.5],
                "lead": [other for other in by_lead[key[:5]][:30] if other is not row],
                "numbers": same_numbers[row],
                "previous": table.rows[max(at - 1, 0) : at],
                "next": table.rows[at + 1 : at + 2],
                "segment": [
                    o for o in table.rows[max(at - 8, 0) : at + 9] if o is not row and o.values[0].segment == segment
                ],
            }
            own = prefixed("first", row.roles)
            own |= {f"first_{role}_lead": row.roles[role] - shared[f"table_most_{role}"] for role in ROLES}
            for name, rows in related.items():
                for role in ROLES[1:]:
                    own[f"{name}_first_{role}"] = sum([o.roles[role] for o in rows]) / len(rows) if rows else -1
            examples.add(row, row.features, table.features, shared, own)
    return examples


def _apply(_: PaperAnalysis, rows: list[SystemRow], probabilities: list[Features]) -> None:
    for row, roles in zip(rows, probabilities, strict=True):
        row.roles = roles


ROWS = Stage("rows", ROLES, _first_examples, _apply)
ROWS_AGAIN = Stage("rows-again", ROLES, _second_examples, _apply)
