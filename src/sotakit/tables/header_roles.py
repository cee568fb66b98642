"""What each header names. It is judged with the others of its row or column, and with the headers that it crosses."""

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import sub

from sotakit.paper.grid import CITATION
from sotakit.paper.numbers import cell_values
from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage, maxima, mean, means
from sotakit.tables.layout import Header, Value
from sotakit.tables.lines import Features, TableAnalysis, find_lines
from sotakit.tables.term_roles import OURS
from sotakit.tables.words import folded, name_cues, pieces

ROLES = ("dataset", "subset", "metric", "setting", "split", "system")

_AVERAGE = re.compile(r"(?i)\b(?:avg|average|mean|overall|all|total)\b")
_SHARED = (
    *(f"header_{role}" for role in (*ROLES, "skip")),
    *("piece_known", "term_dataset", "term_metric", "term_own", "is_cited", "is_ours", "is_average", "has_arrow"),
    *("term_context_baseline", "piece_seen_baseline", "term_cited_share", "term_mentions", "is_number"),
    *("name_subset", "name_setting", "whole_mentions", "letters"),
    *("seen_common_subset", "seen_common_setting", "piece_seen_common_metric", "piece_seen_common_system", "is_part"),
)
_CROSSED = ("header_dataset", "header_metric", "header_system", "header_subset", "piece_known", "term_dataset")
_OF_OTHER_LEVELS = tuple(f"level_{name}" for name in (*_CROSSED, "is_cited", "term_own"))
_OF_PIECES = (
    *("known", "known_case", "seen_dataset", "seen_metric", "seen_baseline", "name_dataset", "name_metric"),
    *("seen_common_metric", "seen_common_system", "seen_common_skip"),
)
_OF_PHRASES = ("caption_phrase_dataset", "caption_phrase_metric", "caption_phrase_system")
_MOST_VALUES = 60  # that are looked at for one header


def _name_features(analysis: PaperAnalysis, header: Header) -> Features:
    parts = [piece for piece, _ in pieces(header.name)]
    terms = [term for piece in parts if (term := analysis.terms.get(folded(piece))) and term.roles]
    whole = analysis.terms.get(header.key)
    wholes = analysis.lexicon.pairs["part dataset"].get(header.key, ())
    of_terms = ("context_dataset", "context_metric", "context_baseline", "cited_share", "mentions", "in_abstract")
    return (
        analysis.name_features(header.name)
        | maxima("piece", [analysis.name_features(piece) for piece in parts], _OF_PIECES)
        | maxima("term", [term.roles for term in terms], ("dataset", "metric", "own"))
        | maxima("term", [term.features for term in terms], of_terms)
        | {
            "whole_mentions": len(whole.starts) if whole else 0,
            "whole_dataset": whole.roles.get("dataset", 0) if whole else 0,
            "whole_own": whole.roles.get("own", 0) if whole else 0,
            "is_part": max(
                (analysis.terms[key].roles.get("dataset", 0) for key in wholes if key in analysis.terms), default=0
            ),
            "long_metric": analysis.name_features(whole.other_form)["name_metric"] if whole else 0,
            "is_ours": bool(OURS.search(header.name)),
            "is_average": bool(_AVERAGE.search(header.name)),
        }
    )


def _read_headers(analysis: PaperAnalysis) -> None:
    headers = [header for table in analysis.tables for header in table.layout.headers]
    named = {header.name: header for header in headers}
    analysis.learn_names(
        [*named, *(part for name in named for piece_and_rest in pieces(name) for part in piece_and_rest)]
    )
    judged = analysis.lexicon.models["header"].features([name_cues(name) for name in named], "header")
    by_name = {name: found | _name_features(analysis, named[name]) for name, found in zip(named, judged, strict=True)}
    for header in headers:
        text, numbers = header.cell.text, cell_values(header.cell.text)
        header.features = by_name[header.name] | {
            "is_cited": bool(header.cell.citations or CITATION.search(text[:300])),
            "has_arrow": "↑" in text or "↓" in text,
            "has_percent": "%" in text,
            "is_bold": header.cell.bold,
            "is_tick": header.is_tick,
            "is_number": 1 + numbers[0].decimals if numbers else 0,
        }


def spread(values: list[Value]) -> float:
    """How much neighbouring numbers differ, on a log scale."""
    sizes = [value.size for value in values[:_MOST_VALUES]]
    return mean(map(abs, map(sub, sizes, sizes[1:])), -1)


def _table_features(analysis: PaperAnalysis, table: TableAnalysis, caption: Features) -> Features:
    values = table.layout.values
    rows, columns = defaultdict(list), defaultdict(list)
    for value in values:
        rows[value.position.row].append(value)
        columns[value.position.col, value.position.part].append(value)
    across, down = (mean(map(spread, lines.values())) for lines in (rows, columns))
    in_caption = [term.roles for _, term in analysis.terms_in(table.caption)]
    referring = [term.roles for sentence in table.sentences for _, term in analysis.terms_in(sentence)]
    bold = [value for value in values if value.cell.bold]
    return (
        caption
        | analysis.features
        | maxima("caption_term", in_caption, ("dataset", "metric", "own"))
        | maxima("best", [found for _, found in table.phrases.values()], _OF_PHRASES)
        | maxima("sentence_term", referring, ("dataset", "metric"))
        | {
            "caption_datasets": sum(roles.get("dataset", 0) for roles in in_caption),
            "caption_metrics": sum(roles.get("metric", 0) for roles in in_caption),
            "caption_known": sum(
                analysis.name_features(t.text)["known_case"] for _, t in analysis.terms_in(table.caption)
            ),
            "has_parts": max((share for key, share in table.parts_of.items() if key in analysis.terms), default=0),
            "caption_length": len(table.table.caption),
            "table_rows": len(rows),
            "table_columns": len(columns),
            "table_place": table.table.start / len(analysis.paper.text),
            "spread_across": across,
            "spread_down": down,
            "spread_lead": across - down,
            "decimal_share": mean(value.number.decimals > 0 for value in values[:400]),
            "bold_share": len(bold) / len(values),
            "bold_rows": len({value.position.row for value in bold}) / len(rows),
            "bold_columns": len({value.position.col for value in bold}) / len(columns),
        }
    )


def _levels(table: TableAnalysis) -> Iterator[tuple[list[Header], list[list[Header]], list[list[Header]]]]:
    """Each row or column of headers, with the others on its side of the numbers and those on the other side."""
    blocks = defaultdict(list)
    for (side, block, _), headers in table.layout.levels.items():
        blocks[block].append((side == "above", headers))
    for levels in blocks.values():
        for is_above, headers in levels:
            same = [others for above, others in levels if above == is_above and others is not headers]
            yield headers, same, [others for above, others in levels if above != is_above]


def _neighbours(header: Header) -> tuple[list[Header], list[Header]]:
    """The headers before and after it on its side, over its first number."""
    path = [other for other in header.values[0].headers if (other.side == "above") == (header.side == "above")]
    at = path.index(header) if header in path else len(path)
    return path[:at], path[at + 1 :]


def _first_examples(analysis: PaperAnalysis) -> Examples[Header]:
    examples: Examples[Header] = Examples()
    _read_headers(analysis)
    captions = analysis.lexicon.models["caption"].features([table.cues for table in analysis.tables], "caption")
    titles = list({headers[0].title for table in analysis.tables for headers in table.layout.levels.values()})
    judged = analysis.lexicon.models["title"].features([name_cues(title) for title in titles], "title")
    of_title = dict(zip(titles, judged, strict=True))
    for table, caption in zip(analysis.tables, captions, strict=True):
        table.features = _table_features(analysis, table, caption)
        in_caption = folded(table.table.caption[:1000])
        level_means = {
            id(headers): means("level", [header.features for header in headers], _SHARED)
            for headers in table.layout.levels.values()
        }
        for headers, same, crossed in _levels(table):
            level = of_title[headers[0].title] | level_means[id(headers)]
            level |= maxima("level_max", [h.features for h in headers], ("is_ours", "term_own", "term_dataset"))
            level |= maxima("same", [level_means[id(others)] for others in same], _OF_OTHER_LEVELS)
            level |= maxima("crossed", [level_means[id(others)] for others in crossed], _OF_OTHER_LEVELS)
            level |= {
                "is_above": headers[0].side == "above",
                "is_group": headers[0].side == "group",
                "level_size": len(headers),
                "level_distinct": len({header.name for header in headers}) / len(headers),
                "level_shared_start": len({header.name[:3] for header in headers}) / len(headers),
            }
            for at, header in enumerate(headers):
                before, after = _neighbours(header)
                place = maxima("before", [other.features for other in before], _CROSSED)
                place |= maxima("after", [other.features for other in after], _CROSSED)
                place |= {
                    "before": len(before),
                    "after": len(after),
                    "place": (at + 1) / len(headers),
                    "covers": len(header.values) / len(table.layout.values),
                    "span": header.cell.colspan if header.side == "above" else header.cell.rowspan,
                    "value_spread": spread(header.values),
                    "value_decimals": header.values[0].number.decimals,
                    "in_caption": len(header.name) > 2 and header.key in in_caption,
                }
                header.parts = header.features, place, level, table.features
                examples.add(header, *header.parts)
    return examples


def _second_examples(analysis: PaperAnalysis) -> Examples[Header]:
    """Adds what the first pass said of the header's level, of the other levels, and of the same name elsewhere."""
    examples: Examples[Header] = Examples()
    by_name: dict[str, dict[TableAnalysis, Header]] = defaultdict(dict)
    for table in analysis.tables:
        for header in table.layout.headers:
            by_name[header.key].setdefault(table, header)
    for table in analysis.tables:
        levels = table.layout.levels.values()
        level_means = {id(headers): means("role", [header.roles for header in headers], ROLES) for headers in levels}
        names = tuple(f"role_{role}" for role in ROLES)
        for headers, same, crossed in _levels(table):
            level = level_means[id(headers)] | maxima("same", [level_means[id(others)] for others in same], names)
            level |= maxima("crossed", [level_means[id(others)] for others in crossed], names)
            for header in headers:
                elsewhere = [other.roles for t, other in by_name[header.key].items() if t is not table][:8]
                before, after = _neighbours(header)
                own = header.roles | means("elsewhere", elsewhere, ROLES) | {"elsewhere": len(elsewhere)}
                own |= maxima("before", [other.roles for other in before], ROLES)
                own |= maxima("after", [other.roles for other in after], ROLES)
                examples.add(header, *header.parts, level, own)
    return examples


def _apply(_: PaperAnalysis, headers: list[Header], probabilities: list[Features]) -> None:
    for header, roles in zip(headers, probabilities, strict=True):
        header.roles = roles


def _apply_and_find_lines(analysis: PaperAnalysis, headers: list[Header], probabilities: list[Features]) -> None:
    _apply(analysis, headers, probabilities)
    for table in analysis.tables:
        find_lines(table)


HEADERS = Stage("headers", ROLES, _first_examples, _apply)
HEADERS_AGAIN = Stage("headers-again", ROLES, _second_examples, _apply_and_find_lines)
