"""A paper as the labeller sees it. It holds no id and no file name; each stage adds its probabilities to it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from operator import itemgetter

from sotakit.names.benchmarks import Benchmarks
from sotakit.paper import Paper
from sotakit.paper.sentences import Sentences
from sotakit.tables.layout import Layout
from sotakit.tables.lexicon import Lexicon
from sotakit.tables.lines import Features, Stretch, TableAnalysis
from sotakit.tables.phrases import Phrase, phrases_of
from sotakit.tables.terms import Term, terms_of
from sotakit.tables.words import folded, pieces, text_cues

MOST_VALUES = 40_000
_TABLE_MENTION = re.compile(
    r"Tab(?<!\wTab)(?:les?|s?\.) ?((?:[A-Z]\.?)?\d{1,3}|[IVX]{1,5})\b(?:(?:,| and) (\d{1,3})\b)?"
)
_MOST_REFERENCES = 4
_LEAST_PHRASE = 0.02


def _references(paper: Paper) -> list[list[int]]:
    """Where the text refers to each table, by a cross-reference or by its printed number."""
    places: dict[str | None, list[int]] = defaultdict(list)
    for span in paper.spans:
        if span.label == "cross-reference":
            places[span.target].append(span.start)
    printed: dict[str | None, list[int]] = defaultdict(list)
    for match in _TABLE_MENTION.finditer(paper.text):
        for number in filter(None, match.groups()):
            printed[number].append(match.start())
    found = []
    for table in paper.tables:
        starts = sorted(at for label in table.labels for at in places[label][:20]) or printed[table.number][:20]
        found.append([at for at in starts if not table.start <= at < table.end])
    return found


def _paragraph(text: str, at: int) -> Stretch:
    end = text.find("\n", at, at + 1500)
    return max(text.rfind("\n", max(at - 1500, 0), at), at - 1500, 0), at + 1500 if end < 0 else end


def _tables(paper: Paper) -> list[TableAnalysis]:
    sentences, starts = Sentences(paper), [section.start for section in paper.sections]
    tables, room = [], MOST_VALUES
    for index, (table, places) in enumerate(zip(paper.tables, _references(paper), strict=True)):
        if room < 0 or not (layout := Layout(table)).values or (room := room - len(layout.values)) < 0:
            continue
        at = next((at for at in places if abs(at - table.start) < 8000), places[0] if places else table.start)
        last = bisect_right(starts, at)
        around = [section for section in paper.sections[max(last - 40, 0) : last] if section.end > at]
        tables.append(
            TableAnalysis(
                index,
                table,
                layout,
                " . ".join(section.title[:100] for section in around),
                [bounds for at in places[:_MOST_REFERENCES] if (bounds := sentences.around(at))],
                [_paragraph(paper.text, at) for at in places[:2] or [max(table.start - 3, 0)]],
                (around[-1].start, around[-1].end) if around else (max(at - 3000, 0), at + 1000),
            )
        )
    return tables


class PaperAnalysis:
    def __init__(self, paper: Paper, lexicon: Lexicon, benchmarks: Benchmarks) -> None:
        self.paper, self.lexicon, self.benchmarks = paper, lexicon, benchmarks
        self.tables = _tables(paper)
        self.abstract = paper.abstract or paper.text[len(paper.title) :][:1500]
        self.front: Stretch = (0, len(paper.title) + len(self.abstract) + 4)
        self.features: Features = {}
        self.terms: dict[str, Term] = {}
        self.likeliest: dict[str, list[Term]] = {}  # the terms that may be a dataset, a metric or the own system
        self.phrases: dict[str, Features] = {}  # what the phrases of any caption may name
        self.parts_in_headers: Counter[str] = Counter()  # by benchmark, how many headers are known as its parts
        self._names: dict[str, Features] = {}
        self.in_headers: dict[str, list[tuple[TableAnalysis, str]]] = defaultdict(list)  # name -> tables and sides
        for table in self.tables:
            for name, side in dict.fromkeys((header.name, header.side) for header in table.layout.headers):
                for piece, _ in pieces(name):
                    self.in_headers[folded(piece)].append((table, side))
        if self.tables:
            self.terms = terms_of(paper, lexicon.sought, {key for key in self.in_headers if len(key) > 1})
        self._mentions = [(at, term) for _, term in sorted(self.terms.items()) for at in term.starts]
        self._mentions.sort(key=itemgetter(0))
        self._mention_starts = [at for at, _ in self._mentions]

    @property
    def cues(self) -> list[str]:
        return text_cues(self.paper.title, "title ") + text_cues(self.abstract)

    def phrases_about(self, table: TableAnalysis) -> list[Phrase]:
        referring = [phrases_of(self.paper.text[start:end], "sentence") for start, end in table.sentences[:1]]
        return phrases_of(table.table.caption, "caption") + [phrase for found in referring for phrase in found]

    def read_captions(self) -> None:
        """Judges the phrases about each table, and finds the benchmarks whose parts its headers are."""
        for table in self.tables:
            phrases = self.phrases_about(table)
            judged = self.lexicon.models["phrase"].features([phrase.cues for phrase in phrases], "phrase")
            for phrase, found in zip(phrases, judged, strict=True):
                if max(found.values()) > _LEAST_PHRASE:
                    _, of_table = table.phrases.setdefault(phrase.key, (phrase.text, {}))
                    of_paper = self.phrases.setdefault(phrase.key, {})
                    for name, value in found.items():
                        of_table[f"{phrase.source}_{name}"] = max(of_table.get(f"{phrase.source}_{name}", 0), value)
                        of_paper[f"any_{name}"] = max(of_paper.get(f"any_{name}", 0), value)
            for headers in table.layout.levels.values():
                keys = sorted({header.key for header in headers})
                wholes = Counter(whole for key in keys for whole in self.lexicon.pairs["part dataset"].get(key, ()))
                for whole, count in wholes.items():
                    table.parts_of[whole] = max(table.parts_of.get(whole, 0), count / (len(keys) + 1))
                    self.parts_in_headers[whole] = max(self.parts_in_headers[whole], count)

    def terms_in(self, stretch: Stretch) -> list[tuple[int, Term]]:
        start, end = stretch
        return self._mentions[bisect_left(self._mention_starts, start) : bisect_left(self._mention_starts, end)]

    def learn_names(self, names: list[str]) -> None:
        """Computes `name_features` for many names at once, which is quicker."""
        new = [name for name in dict.fromkeys(names) if name not in self._names]
        if not new:
            return
        for name, features in zip(new, self.lexicon.name_features(new), strict=True):
            known = self.benchmarks.find(name)
            self._names[name] = features | {
                "known": bool(known),
                "known_case": bool(known and name in known.names),
                "known_word": folded(name) in self.benchmarks.words,
            }

    def name_features(self, name: str) -> Features:
        """What is known of a name without the paper."""
        if name not in self._names:
            self.learn_names([name])
        return self._names[name]
