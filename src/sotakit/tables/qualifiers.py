"""Each column's subset, split and setting: what its headers and caption say besides its dataset and metric."""

import re
from collections import Counter
from collections.abc import Iterator

from sotakit.names.identity import KEYS
from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage
from sotakit.tables.lines import Choice, Features, ScoreColumn, TableAnalysis
from sotakit.tables.system_names import scored_tables
from sotakit.tables.words import folded, pieces

FACETS = ("subset", "split", "setting")

_STATED = {
    "split": re.compile(r"(?i)\b(?:test[- ](?:dev|std|standard)|minival|val(?:idation)?|dev(?:elopment)?|test)\b(?!-)"),
    "setting": re.compile(
        r"(?i)\b(?:\d+[- ]way,? )?(?:\d+|zero|one|few|five)[- ]shot\b|\b(?:CoT|chain-of-thought|closed-book)\b"
        r"|\b(?:linear (?:probing|evaluation)|human evaluation|single[- ]scale|multi[- ]scale)\b|[×x][2348]\b"
    ),
}
_SHOTS = re.compile(r"(?i)\bshots?\b")
_BEFORE_SPLIT_WORD = re.compile(r"(?i) (?:sets?|splits?|data)")
_LEAST = 0.3  # for the three facets together


def _unused(column: ScoreColumn) -> Iterator[tuple[Choice, Features]]:
    """The headers, and the parts of headers, that name neither the dataset nor the metric."""
    named = [column.best("dataset"), column.best("metric")]
    for header in column.headers:
        name, uses = header.name, [choice for choice in named if choice.header is header]
        if uses:
            rests = {folded(piece): rest for piece, rest in pieces(name)}
            name = min((rests.get(choice.key, choice.rest) for choice in uses), key=len)
        for choice in named:
            name = next((rest for piece, rest in pieces(name) if folded(piece) == choice.key), name)
        if len(uses) == 2 and folded(name) in folded(uses[1].text):
            continue
        if (key := folded(name)) and not any(key in choice.key and header.roles["subset"] < 0.3 for choice in named):
            features = {f"role_{role}": value for role, value in header.roles.items()}
            features |= {
                "is_rest": name != header.name,
                "is_above": (header.side == "above") != column.table.is_transposed,
                "is_group": header.side == "group",
                "is_average": header.features["is_average"],
                "level_size": header.parts[2]["level_size"],
                "covers": header.parts[1]["covers"],
            }
            yield Choice(name, key, header), features


def _stated(analysis: PaperAnalysis, table: TableAnalysis) -> list[tuple[str, Features]]:
    found: dict[str, tuple[str, Features]] = {}
    sources = {"caption": [table.caption], "sentence": table.sentences, "paragraph": table.paragraphs[:1]}
    for source, stretches in sources.items():
        text = " ".join(analysis.paper.text[start:end][:1000] for start, end in stretches)
        for facet, pattern in _STATED.items():
            matches = list(pattern.finditer(text))[:4]
            for match in matches:
                features: Features = {
                    f"{facet}_in_{source}": len({folded(other[0]) for other in matches}),
                    "stated_at": match.start(),
                    "before_set": bool(_BEFORE_SPLIT_WORD.match(text, match.end())),
                }
                name = match[0] if match[0] == "CoT" else match[0].lower()
                found.setdefault(folded(name), (name, features))
    return list(found.values())


def _examples(analysis: PaperAnalysis) -> Examples[tuple[ScoreColumn, Choice]]:
    examples: Examples[tuple[ScoreColumn, Choice]] = Examples()
    for table in scored_tables(analysis):
        columns = [column for column in table.columns if column.choices]
        unused = {column: list(_unused(column)) for column in columns}
        analysis.learn_names([choice.text for found in unused.values() for choice, _ in found])
        pair = {column: (column.best("dataset").key, column.best("metric").key) for column in columns}
        alike = Counter(pair.values())
        with_name = Counter((pair[column], choice.key) for column in columns for choice, _ in unused[column])
        stated = _stated(analysis, table)
        for column in columns:
            shared = {f"most_{facet}": column.features[f"most_{facet}"] for facet in FACETS}
            shared |= {"alike": alike[pair[column]], "unused": len(unused[column]), "main": table.kinds["main"]}
            shared |= {"table_pairs": len(alike), "stated": len(stated)}
            for facet in ("dataset", "metric"):
                best = column.best(facet)
                shared |= {f"{facet}_probability": best.probability, f"{facet}_in_header": best.header is not None}
            for choice, features in unused[column]:
                features["tells_apart"] = 1 - with_name[pair[column], choice.key] / alike[pair[column]]
                examples.add((column, choice), shared, features, analysis.name_features(choice.text))
            for name, features in stated:
                if not any(folded(name) in choice.key for choice, _ in unused[column]):
                    examples.add((column, Choice(name, folded(name))), shared, features, analysis.name_features(name))
    return examples


def _question(facet: str, name: str) -> str:
    """What a qualifier answers. A column has one split, and one number of shots."""
    if facet == "split":
        return "split"
    return "shots" if _SHOTS.search(name) else f"{facet} {KEYS[facet](name)}"


def _apply(_: PaperAnalysis, items: list[tuple[ScoreColumn, Choice]], probabilities: list[Features]) -> None:
    """Headers go first. The words about a table add only what they leave open, and then the likeliest."""
    answered: dict[ScoreColumn, set[str]] = {column: set() for column, _choice in items}
    for column in answered:
        column.qualifiers, column.qualifier_doubt = {}, 0
    rated = [(column, choice, judged) for (column, choice), judged in zip(items, probabilities, strict=True)]
    in_headers = [entry for entry in rated if entry[1].header]
    in_text = sorted((entry for entry in rated if not entry[1].header), key=lambda entry: -sum(entry[2].values()))
    for column, choice, judged in in_headers + in_text:
        if sum(judged.values()) < _LEAST:
            column.qualifier_doubt += judged["subset"]
            continue
        facet = max(FACETS, key=judged.__getitem__)
        question = _question(facet, choice.text)
        if choice.header or question not in answered[column]:
            column.qualifiers.setdefault(facet, []).append(choice.text)
        answered[column].add(question)


QUALIFIERS = Stage("qualifiers", FACETS, _examples, _apply)
