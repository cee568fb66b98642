"""How well the words around each number agree with each name, word by word and in both directions.

Names of one family differ in a single word: val and test, 1-shot and 5-shot, R@5 and R@10. So it matters which of a
name's words the table lacks, and which of the table's words belong only to rival names.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from operator import add

import numpy as np

from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.features import Columns
from sotakit.listing.mentions import NumberMention
from sotakit.listing.term_index import Floats, numbered
from sotakit.listing.terms import header_terms
from sotakit.names.catalogue.words import abbreviates, chunks, key, tidy, words

_ZONES: dict[str, Callable[[NumberMention], str]] = {
    "header": lambda mention: mention.column.header,
    "label": lambda mention: f"{mention.row.label} . {mention.row.group}",
    "caption": lambda mention: mention.context.caption[:300],
    "around": lambda mention: f"{mention.context.heading} . {mention.context.discussion}",
    "labelled": lambda mention: mention.labels.names.text,
}
_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z])")
_SYNONYMS = (
    ("val", "validation", "valid", "dev", "minival"),
    ("avg", "average", "mean"),
    ("acc", "accuracy"),
    ("err", "error"),
    ("params", "param", "parameters"),
    ("ppl", "perplexity"),
    ("en", "english"),
    ("de", "german"),
    ("fr", "french"),
    *((f"20{year}", str(year)) for year in range(10, 40)),
)
_ALSO = {word: group for group in _SYNONYMS for word in group}
_SHORT_NAME = re.compile(r"\b(?=\w*[A-Z]\w*[A-Z\d]|\d+[A-Z])[\w-]{3,15}")


@lru_cache(maxsize=1_000)
def _words_in(text: str) -> tuple[frozenset[str], int]:
    """Words and joined pairs of words, with their synonyms; and how many words there are."""
    text = tidy(text)
    whole, parts = words(text), words(_HUMP.sub(" ", text))
    found = {*whole, *parts, *map(add, parts, parts[1:])}
    return frozenset(found.union(*(_ALSO[word] for word in found & _ALSO.keys()))), len(set(whole))


@lru_cache(maxsize=5_000)
def _name_terms(name: str) -> tuple[list[str], list[str]]:
    single = words(name)
    return list(dict.fromkeys(single)), list(dict.fromkeys(map(add, single, single[1:])))


def _membership(members: list[list[int]], width: int) -> Floats:
    matrix = np.zeros((len(members), width), np.float32)
    matrix[np.repeat(np.arange(len(members)), list(map(len, members))), [at for row in members for at in row]] = 1
    return matrix


class Agreement:
    def __init__(self, mentions: list[NumberMention], corpus: CorpusIndex) -> None:
        self.corpus = corpus
        self.zones = {zone: numbered([text_of(mention) for mention in mentions]) for zone, text_of in _ZONES.items()}
        self.score_columns, self.column = numbered([mention.column for mention in mentions])

    def __call__(self, names: list[str]) -> Columns:
        """Mentions by names."""
        vocabulary: dict[str, int] = {}
        single, pairs = (
            [[vocabulary.setdefault(term, len(vocabulary)) for term in _name_terms(name)[size]] for name in names]
            for size in (0, 1)
        )
        has_word, has_pair = (_membership(terms, len(vocabulary)).T for terms in (single, pairs))
        rows = np.array([self.corpus.name_words.get(term, -1) for term in vocabulary], int)
        weight = self.corpus.name_word_weights[rows] * has_word.any(1)
        shares = has_word * weight[:, None] / (weight @ has_word + 1e-6)
        columns: Columns = {}
        present = {}
        for zone, (texts, places) in self.zones.items():
            found = [[vocabulary[term] for term in vocabulary.keys() & _words_in(text)[0]] for text in texts]
            matrix = _membership(found, len(vocabulary))
            present[zone] = matrix[places]
            columns[f"words_{zone}"] = (matrix @ shares)[places]
            if zone != "around":
                columns[f"pairs_{zone}"] = (matrix @ has_pair)[places]
                columns[f"rival_words_{zone}"] = ((matrix * weight) @ (1 - has_word))[places]
            if zone == "header":
                sizes = np.array([[_words_in(text)[1]] for text in texts], np.float32)
                columns["header_explained"] = (matrix @ has_word / np.maximum(sizes, 1))[places]
        in_table = np.maximum.reduce([present["header"], present["label"], present["caption"]])
        implied = self.corpus.indexes.translations.score_rows(list(map(header_terms, self.score_columns)), rows).clip(
            max=1
        )
        is_number = np.array([term.isdigit() for term in vocabulary], bool)
        columns |= {
            "words_table": in_table @ shares,
            "words_near": np.maximum(in_table, present["around"]) @ shares,
            "words_implied": np.maximum(present["header"], implied[self.column]) @ shares,
            "words_all": np.maximum(in_table, implied[self.column]) @ shares,
            "numbers_lacking": (1 - in_table[:, is_number]) @ has_word[is_number],
        }
        # Sums of floats differ in their last bits from one processor to the next.
        return {label: matrix.round(3) for label, matrix in columns.items()}

    def abbreviations(self, names: list[str]) -> Columns:
        """Mentions by names: 20NG for 20 Newsgroups, or IMDB-BINARY for IMDb-B. Higher where fewer letters are cut."""
        by_initial: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for place, name in enumerate(names):
            by_initial[key(name)[:1]].append((place, key(name)))

        @cache
        def likeness(written: str) -> list[tuple[int, float]]:
            pairs = ((place, sorted((written, name), key=len)) for place, name in by_initial[written[:1]])
            return [(place, len(short) / len(long)) for place, (short, long) in pairs if abbreviates(short, long)]

        def matrix_of(written: list[list[str]]) -> Floats:
            matrix = np.zeros((len(written), len(names)), np.float32)
            for row, forms in zip(matrix, written, strict=True):
                for place, share in (found for form in forms for found in likeness(form)):
                    row[place] = max(row[place], share)
            return matrix

        headers = [[tidy(header) for header in column.headers] for column in self.score_columns]
        captions, caption = self.zones["caption"]
        return {
            "short_header": matrix_of([[f for h in found for f in (key(h), *chunks(h))] for found in headers])[
                self.column
            ],
            "short_caption": matrix_of([list(map(key, _SHORT_NAME.findall(text))) for text in captions])[caption],
        }
