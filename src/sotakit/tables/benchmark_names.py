"""Each column's dataset and metric, chosen from its headers, the words about its table, and the paper's terms."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from heapq import nlargest
from itertools import permutations

from sotakit.tables.analysis import PaperAnalysis
from sotakit.tables.examples import Examples, Stage, maxima, prefixed
from sotakit.tables.header_roles import ROLES
from sotakit.tables.layout import Header
from sotakit.tables.lines import Choice, Features, ScoreColumn, TableAnalysis
from sotakit.tables.terms import Term
from sotakit.tables.words import folded, pieces

AVERAGE = "Average"
LEAST_SCORES = 0.1  # a column that is less likely to hold scores gets no names

_ALWAYS = {"dataset": (AVERAGE,), "metric": ("Accuracy", "Score")}
_FROM_PAPER, _FROM_TEXT, _FROM_OTHER_TABLES = 7, 6, 4
_FROM_PHRASES = {"caption": 3, "sentence": 1}
_MAY_BE_SHORT_FOR = 0.15
_LEAST_ROLE, _SURE_ROLE = 0.005, 0.9  # the probability that a header names the facet
_AVERAGE_WORD = re.compile(r"(?i)\b(?:avg|average|mean|overall)\b")
_NEAR = 150  # characters between a dataset and a metric that is said to be its own
_LEAD_IN = re.compile(r"(?i)\b(on|for|in|of|using|with|from|to|and)\s(?:the\s)?$")
_SLASHED = re.compile(r"(?:[^/]{1,25}/)+[^/]{0,16}$")
_DATASET_WORD = re.compile(r"(?i) ?(?:\[[\d, ]+\] ?)?(?:data ?set|benchmark|test|val|dev|corpus)")
_TRAINED = re.compile(r"(?i)train|tun(?:ed|ing)")
_OF_COLUMN = (
    *("size_median", "size_most", "size_least", "decimals", "with_percent", "headers", "parts", "part", "column_place"),
    *("most_dataset", "most_subset", "most_metric", "most_is_average", "most_piece_known", "most_has_arrow"),
    *("leaf_dataset", "leaf_subset", "leaf_metric", "leaf_setting", "leaf_is_average", "most_has_percent"),
    *("most_is_part", "most_piece_seen_common_metric"),
)
_OF_TABLE = (
    *("caption_term_dataset", "caption_term_metric", "caption_datasets", "caption_metrics", "caption_main"),
    *("columns_most_dataset", "columns_most_metric", "paper_best_dataset", "paper_sum_dataset", "paper_best_metric"),
    *("paper_sum_metric", "sentence_term_dataset", "sentence_term_metric", "table_columns", "caption_known"),
    *("columns_most_piece_known", "columns_most_subset", "has_parts", "abstract_dataset", "is_transposed"),
    *("best_caption_phrase_dataset", "best_caption_phrase_metric", "spread_across", "spread_down"),
)
_OF_HEADER = ("is_cited", "has_arrow", "has_percent", "is_average", "header_dataset", "header_metric", "piece_known")
_OF_LEVEL = (
    *("level_size", "level_distinct", "level_piece_known", "level_term_dataset", "level_term_metric", "level_is_part"),
    *("level_whole_mentions", "level_piece_seen_common_metric", "title_dataset", "title_subset", "title_metric"),
)
_OF_TERM = (
    *("mentions", "mentions_share", "whole_share", "in_title", "in_abstract", "in_captions", "in_data"),
    *("in_experiments", "in_tables", "cited_share", "context_dataset", "context_metric", "has_other_form"),
)
_NONE: Features = {}


class Names:
    """The candidates for one facet in one paper. What several columns share is computed once."""

    def __init__(self, analysis: PaperAnalysis, facet: str) -> None:
        self.analysis, self.facet = analysis, facet
        self.likeliest = analysis.likeliest.get(facet, [])
        self._of_name: dict[str, Features] = {}
        self._in_table: dict[tuple[TableAnalysis, str], Features] = {}
        self._in_header: dict[Header, list[tuple[str, str, Features]]] = {}
        self._about: dict[TableAnalysis, list[str]] = {}
        self._with_dataset: dict[tuple[str, str], Features] = {}
        self._near_dataset: dict[str, list[str]] = {}
        self._of_table = {table: {name: table.features[name] for name in _OF_TABLE} for table in analysis.tables}

    @cached_property
    def in_headers(self) -> Counter[str]:
        """How many of the paper's headers give each name."""
        found: Counter[str] = Counter()
        for header in (header for table in self.analysis.tables for header in table.layout.headers):
            if header.roles[self.facet] > 0.5:
                best = max(pieces(header.name), key=lambda piece: self._likeness(piece[0]), default=None)
                found[best[0] if best else header.name] += 1
        return found

    def _likeness(self, name: str) -> float:
        term = self.analysis.terms.get(folded(name))
        return self.analysis.name_features(name)[f"name_{self.facet}"] + (term.roles.get(self.facet, 0) if term else 0)

    def of_name(self, name: str) -> Features:
        """What the paper as a whole says of a name."""
        if name not in self._of_name:
            term = self.analysis.terms.get(folded(name))
            found = self.analysis.name_features(name) | {"in_other_headers": self.in_headers[name]}
            found["is_usual"] = _ALWAYS[self.facet].index(name) + 1 if name in _ALWAYS[self.facet] else 0
            found |= self.analysis.phrases.get(folded(name), {})
            if known := self.analysis.benchmarks.find(name) if self.facet == "dataset" else None:
                terms = filter(None, (self.analysis.terms.get(folded(spelling)) for spelling in known.names))
                found["any_spelling"] = max((other.roles.get("dataset", 0) for other in terms), default=0)
            if term and term.roles:
                found |= prefixed("term", term.roles)
                found |= prefixed("term", {feature: term.features[feature] for feature in _OF_TERM})
                found["term_rank"] = 1 / (1 + self.likeliest.index(term)) if term in self.likeliest else 0
            self._of_name[name] = found
        return self._of_name[name]

    def _in_caption(self, table: TableAnalysis, term: Term) -> Features:
        text, (start, end) = self.analysis.paper.text, table.caption
        at = bisect_left(term.starts, start)
        first, last = term.starts[at], term.ends[at]
        others = [(place, other) for place, other in self.analysis.terms_in(table.caption) if other is not term]
        rivals = [(place, other.roles.get(self.facet, 0)) for place, other in others if not first <= place < last]
        around = [other for place, other in others if place <= first and place + len(other.text) >= last]
        lead_in = _LEAD_IN.search(text, max(start, first - 12), first)
        listed = _SLASHED.search(text, max(start, first - 60), first)
        return {
            "caption_slashed": 1 + listed[0].count("/") if listed else "/" in text[last : last + 8],
            "caption_before_dataset": bool(_DATASET_WORD.match(text, last, end)),
            "caption_is_start": first == start,
            "caption_longer_name": max(
                (self.analysis.name_features(other.text)[f"name_{self.facet}"] for other in around), default=0
            ),
            "caption_offset": first - start + 1,
            "caption_left": end - term.ends[bisect_left(term.starts, end) - 1] + 1,
            "caption_after_on": bool(lead_in and lead_in[1] == "on"),
            "caption_after_and": bool(lead_in and lead_in[1] == "and") or text[max(first - 2, 0)] == ",",
            "caption_bracketed": text[max(first - 1, 0)] == "(",
            "caption_before_unit": "%" in text[last : min(last + 4, end)],
            "caption_trained": bool(_TRAINED.search(text, max(start, first - 25), first)),
            "caption_rivals_before": sum(role for place, role in rivals if place < first),
            "caption_rivals_after": sum(role for place, role in rivals if place > first),
            "caption_longer": max((other.roles.get(self.facet, 0) for other in around), default=0),
        }

    def in_table(self, table: TableAnalysis, key: str) -> Features:
        """Where the name stands in the words about the table."""
        if (table, key) not in self._in_table:
            term = self.analysis.terms.get(key)
            found: Features = {
                "in_table_headers": any(other is table for other, _ in self.analysis.in_headers.get(key, ())),
                "in_heading": len(key) > 2 and key in folded(table.heading),
                "in_caption_text": len(key) > 2 and key in folded(table.table.caption[:1000]),
                "its_parts": table.parts_of.get(key, 0),
                **table.phrases.get(key, ("", _NONE))[1],
            }
            if term:
                anchor = table.sentences[0][1] if table.sentences else table.table.start
                before = bisect_left(term.starts, anchor)
                found |= {
                    "in_caption": term.count_in(*table.caption),
                    "in_sentences": sum(term.count_in(*sentence) for sentence in table.sentences),
                    "in_paragraphs": sum(term.count_in(*paragraph) for paragraph in table.paragraphs),
                    "in_section": term.count_in(*table.section),
                    "nearness": 1 / math.log(anchor - term.starts[before - 1] + 3) if before else 0,
                }
                if found["in_caption"]:
                    found |= self._in_caption(table, term)
            self._in_table[table, key] = found
        return self._in_table[table, key]

    def about(self, table: TableAnalysis) -> list[str]:
        """The candidates that all of a table's columns share."""
        if table not in self._about:
            found = list(_ALWAYS[self.facet])
            for stretches, least in (([table.caption], 0.005), (table.paragraphs, 0.05), ([table.section], 0.2)):
                terms = {term: None for stretch in stretches for _, term in self.analysis.terms_in(stretch)}
                ranked = sorted(terms, key=lambda term: -term.roles.get(self.facet, 0))[:_FROM_TEXT]
                found += [term.text for term in ranked if term.roles.get(self.facet, 0) > least]
            found += [term.text for term in self.likeliest[:_FROM_PAPER]]
            for source, most in _FROM_PHRASES.items():
                judged = {text: of.get(f"{source}_phrase_{self.facet}", 0) for text, of in table.phrases.values()}
                found += [text for text in nlargest(most, judged, key=judged.__getitem__) if judged[text] > 0.05]
            if self.facet == "dataset":  # a paper that brings a benchmark names it as others name their systems
                found += [term.text for term in self.analysis.likeliest["own"][:1]]
                wholes = [key for key, share in table.parts_of.items() if share > 0.2 and key in self.analysis.terms]
                found += [self.analysis.terms[key].text for key in nlargest(2, wholes, key=table.parts_of.__getitem__)]
            found += [name for name, _ in self.in_headers.most_common(_FROM_OTHER_TABLES)]
            titles = {header.title for header in table.layout.headers} | set(table.layout.corner)
            named = (piece for title in sorted(titles) for piece, _ in pieces(title))
            found += [piece for piece in named if self._likeness(piece) > 0.3]
            found += [piece for piece, _ in pieces(table.table.caption)] if len(table.table.caption) < 30 else []
            self._about[table] = list(dict.fromkeys(found))
        return self._about[table]

    def in_header(self, header: Header) -> list[tuple[str, str, Features]]:
        """The pieces of a header, and the paper's terms that it abbreviates, each with the rest of the header."""
        if header not in self._in_header:
            shared = prefixed("role", header.roles)
            shared |= prefixed("header_has", {name: header.features[name] for name in _OF_HEADER})
            shared |= {"header_above": header.side == "above", "header_covers": header.parts[1]["covers"]}
            shared |= {name: header.parts[2][name] for name in _OF_LEVEL}
            found = []
            may_name = header.roles[self.facet] > _LEAST_ROLE
            for piece, rest in pieces(header.name) if may_name else pieces(header.name)[:1]:
                features = shared | {
                    "piece_share": len(piece) / len(header.name),
                    "piece_first": header.name[0] == piece[0],
                }
                if rest:
                    of_rest = self.analysis.name_features(rest)
                    features |= {f"rest_{role}": of_rest[f"name_{role}"] for role in ROLES}
                    features |= {"rest_known": of_rest["known"], "rest_seen_metric": of_rest["seen_metric"]}
                term = self.analysis.terms.get(header.key)
                features["whole_in_text"] = term.roles.get(self.facet, 0) + 1 if term else 0
                features["rest_digits"] = any(map(str.isdigit, rest))
                features["rest_bracketed"] = f"({rest})" in header.name
                found.append((piece, rest, features))
                if header.roles[self.facet] > _MAY_BE_SHORT_FOR:
                    found += [(name, rest, features | {sign: 1}) for name, sign in self._long_forms(piece)]
            if self.facet == "dataset" and header.features["is_average"]:
                found.append((AVERAGE, _AVERAGE_WORD.sub("", header.name).strip(" .()"), shared | {"is_average": 1}))
            self._in_header[header] = found
        return self._in_header[header]

    def _long_forms(self, piece: str) -> Iterator[tuple[str, str]]:
        key, lexicon = folded(piece), self.analysis.lexicon
        term = self.analysis.terms.get(key)
        if term and len(term.other_form) > len(piece):
            yield term.other_form, "is_long_form"
        elif len(key) > 1 and not term:
            for other in self.likeliest:
                letters = iter(other.key)
                if (
                    other.key[0] == key[0]
                    and len(other.key) < 8 * len(key)
                    and all(letter in letters for letter in key)
                ):
                    yield other.text, "is_abbreviated"
        if known := self.analysis.benchmarks.find(piece):
            if self.facet == "dataset":
                yield known.name, "is_listed_name"
            elif not lexicon.papers("common_metric", key):
                return  # a benchmark's usual metric is not what its name stands for
        for other_key, share in lexicon.partners(f"header {self.facet}", key).items():
            if share > 0.45 and other_key != key:
                yield lexicon.names[self.facet][other_key][0], "is_translation"
        for other_key in lexicon.pairs["short metric"].get(key, ()) if self.facet == "metric" else ():
            if other_key in self.analysis.terms:
                yield self.analysis.terms[other_key].text, "is_listed_name"

    def _joined(self, column: ScoreColumn) -> Iterator[tuple[str, Header, Features]]:
        """Names that run over two headers, as `Recall` over `@10` does."""
        likely = [header for header in column.headers if header.roles[self.facet] > 0.05 and len(header.name) < 30]
        for first, second in permutations(likely[:3], 2):
            name = f"{first.name}{'' if second.name[:1] in '@-' else ' '}{second.name}"
            roles = {f"role_{role}": min(first.roles[role], second.roles[role]) for role in ROLES}
            yield name, second, roles | {"is_joined": 1 + (column.headers.index(first) < column.headers.index(second))}

    def _usual_metrics(self, dataset: Choice) -> dict[str, float]:
        lexicon, known = self.analysis.lexicon, self.analysis.benchmarks.find(dataset.text)
        usual = {name: 1 / (at + 1) for at, name in enumerate(known.metrics[:2] if known else ())}
        seen = sorted(lexicon.partners("dataset metric", dataset.key).items(), key=lambda pair: -pair[1])[:2]
        return {lexicon.names["metric"][key][0]: 0 for key, _ in seen} | usual

    def _near(self, dataset: Choice) -> list[str]:
        """The likeliest metrics among the words around the dataset's mentions."""
        if dataset.key not in self._near_dataset:
            named = self.analysis.terms.get(dataset.key)
            around = (self.analysis.terms_in((at - _NEAR, at + _NEAR)) for at in (named.starts[:30] if named else ()))
            likely = {term: term.roles.get("metric", 0) for found in around for _, term in found}
            ranked = sorted(likely, key=lambda term: -likely[term])[:2]
            self._near_dataset[dataset.key] = [term.text for term in ranked if likely[term] > 0.1]
        return self._near_dataset[dataset.key]

    def with_dataset(self, dataset: Choice, key: str) -> Features:
        """How well a metric goes with the column's dataset."""
        if (dataset.key, key) not in self._with_dataset:
            usual = {folded(name): rank for name, rank in self._usual_metrics(dataset).items()}
            found = {
                "listed_for_dataset": usual.get(key, 0),
                "seen_with_dataset": self.analysis.lexicon.partners("dataset metric", dataset.key).get(key, 0),
                "dataset_has_usual": bool(usual),
                "dataset_known": self.analysis.name_features(dataset.text)["known"],
                "near_usual": max((rank for other, rank in usual.items() if key in other or other in key), default=0),
                "is_dataset": key == dataset.key,
            }
            named, term = self.analysis.terms.get(dataset.key), self.analysis.terms.get(key)
            if named and term:
                near = [term.count_in(at - _NEAR, at + _NEAR) > 0 for at in named.starts[:30]]
                found |= {"near_dataset": sum(near), "near_dataset_share": sum(near) / len(near)}
                found["beside_dataset"] = sum(term.count_in(at - 50, at + 50) > 0 for at in named.starts[:30])
            self._with_dataset[dataset.key, key] = found
        return self._with_dataset[dataset.key, key]

    def _fit(self, column: ScoreColumn, key: str) -> Features:
        """How far the column's numbers are from the metric's usual ones."""
        if not (usual := self.analysis.lexicon.ranges.get(key)):
            return _NONE
        size = column.features["size_median"]
        return {"range_gap": max(usual[0] - size, size - usual[2]) + 10, "median_gap": abs(size - usual[1]) + 1}

    def _candidates(self, column: ScoreColumn) -> list[Choice]:
        """Where a header surely names the facet, only the caption may name it better."""
        found: dict[str, Choice] = {}

        def offer(name: str, header: Header | None = None, rest: str = "", features: Features = _NONE) -> None:
            if (key := folded(name)) and key not in found:
                found[key] = Choice(self._usual_case(name), key, header, rest, (features,))

        for header in sorted(column.headers, key=lambda header: -header.roles[self.facet]):
            for name, rest, features in self.in_header(header):
                offer(name, header, rest, features)
        for name, header, features in self._joined(column):
            offer(name, header, "", features)
        others = self.about(column.table)
        if any(header.roles[self.facet] > _SURE_ROLE for header in column.headers):
            others = [name for name in others if self.in_table(column.table, folded(name)).get("in_caption")]
        elif self.facet == "metric":
            others = [*others, *self._usual_metrics(column.best("dataset")), *self._near(column.best("dataset"))]
        for name in others:
            offer(name)
        return list(found.values())

    def _may_win(self, choice: Choice) -> bool:
        if choice.header is None or choice.text in _ALWAYS[self.facet]:
            return True
        return choice.header.roles[self.facet] > _LEAST_ROLE

    def choices(self, columns: list[ScoreColumn]) -> list[tuple[ScoreColumn, Choice]]:
        found = {column: self._candidates(column) for column in columns}
        self.analysis.learn_names([choice.text for candidates in found.values() for choice in candidates])
        return [(column, choice) for column in columns for choice in self._worth_judging(column, found[column])]

    def _worth_judging(self, column: ScoreColumn, found: list[Choice]) -> list[Choice]:
        shared = {name: column.features[name] for name in _OF_COLUMN}
        printed = [self.of_name(choice.text) for choice in found if choice.header]
        shared |= maxima("printed", printed, ("known_case", "seen_common_metric", "seen_metric", f"name_{self.facet}"))
        if self.facet == "metric":
            dataset = column.best("dataset")
            shared |= {"dataset_probability": dataset.probability, "dataset_in_header": dataset.header is not None}
        return [self._described(column, choice, shared) for choice in found if self._may_win(choice)]

    def _usual_case(self, name: str) -> str:
        """Prose and damaged headers have `f1` and `wmt22` for `F1` and `WMT22`."""
        if not name.islower():
            return name
        usual, papers = self.analysis.lexicon.names[self.facet].get(folded(name), ("", 0))
        return usual if papers > 1 else name

    def _in_column(self, column: ScoreColumn, choice: Choice, in_table: Features) -> Features:
        """What the name would leave unexplained, and whether its place in the caption is the column's in the table."""
        left, is_within = 0.0, False
        for header in column.headers:
            is_within = is_within or choice.key in header.key
            if header.roles[self.facet] > left and header is not choice.header and header.key not in choice.key:
                left = header.roles[self.facet]
        found = {"left_role": left, "within_header": is_within and len(choice.key) > 2}
        before = in_table.get("caption_rivals_before")
        if before is not None and (blocks := column.table.layout.values[-1].block):
            found |= {"blocks": blocks, "block_gap": 1 + abs(before - column.values[0].block)}
        return found

    def _described(self, column: ScoreColumn, choice: Choice, shared: Features) -> Choice:
        in_table = self.in_table(column.table, choice.key)
        in_column = self._in_column(column, choice, in_table)
        choice.parts += (shared, self.of_name(choice.text), in_table, in_column, self._of_table[column.table])
        if self.facet == "metric":
            dataset = column.best("dataset")
            in_column |= self._fit(column, choice.key)
            in_column["shares_header"] = choice.header is not None and choice.header is dataset.header
            if (slashed := in_table.get("caption_slashed")) and column.features["parts"] > 1:
                in_column["at_its_part"] = slashed == column.features["part"] + 1
                in_column["at_another_part"] = not in_column["at_its_part"]
            choice.parts += (self.with_dataset(dataset, choice.key),)
        return choice

    def outside(self, column: ScoreColumn, name: str, rival: Choice) -> Choice:
        """A further candidate, from another table."""
        return self._described(column, Choice(name, folded(name), parts=(_NONE,)), rival.parts[1])


def named_columns(analysis: PaperAnalysis) -> list[ScoreColumn]:
    return [column for table in analysis.tables for column in table.columns if column.holds_scores >= LEAST_SCORES]


def _first_examples(facet: str, analysis: PaperAnalysis) -> Examples[tuple[ScoreColumn, Choice]]:
    examples: Examples[tuple[ScoreColumn, Choice]] = Examples()
    for column, choice in Names(analysis, facet).choices(named_columns(analysis)):
        examples.add((column, choice), *choice.parts)
    return examples


def apply_choices(
    facet: str, _: PaperAnalysis, items: list[tuple[ScoreColumn, Choice]], probabilities: list[Features]
) -> None:
    found: dict[ScoreColumn, list[Choice]] = defaultdict(list)
    for (column, choice), judged in zip(items, probabilities, strict=True):
        choice.probability = judged["right"]
        found[column].append(choice)
    for column, choices in found.items():
        column.choices[facet] = sorted(choices, key=lambda choice: -choice.probability)


DATASETS = Stage("datasets", ("right",), partial(_first_examples, "dataset"), partial(apply_choices, "dataset"))
METRICS = Stage("metrics", ("right",), partial(_first_examples, "metric"), partial(apply_choices, "metric"))
