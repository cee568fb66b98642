"""Whether a result's names are right by a table label.

This is part of the measure, and stays fixed so that figures stay comparable. It is more lenient than `sotakit.names`,
and owes nothing to it: a measure that shared the product's identity of names would not see that identity's faults.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import fuzz

from sotakit.readers.table_labels import ExportedRow, LabelledNumber

Words = tuple[str, ...]

UNKNOWN = ("?",)
_OF_A_BENCHMARK = ("dataset", "metric", "subset", "split", "setting")
_COMPOUND = re.compile(r"\b(exact|f|ms)[ -](?=match|measure|score|coco)")
_CENTURY = re.compile(r"(?<!\d)20(?=\d\d(?!\d))")
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_READ_AS = {
    "": "score rate dataset benchmark set the of on at v and in",
    "0": "zero",
    "1": "one",
    "accuracy": "acc",
    "auc": "auroc",
    "average": "avg mean overall",
    "coco": "mscoco",
    "em": "exactmatch",
    "error": "err",
    "f 1": "fmeasure fscore",
    "perplexity": "ppl",
    "precision": "prec",
    "recall": "rec",
    "val": "valid validation dev development",
}
_USUAL = {word: tuple(usual.split()) for usual, written in _READ_AS.items() for word in written.split()}
_HARMLESS = frozenset({"all", "average", "english", "full", "minival", "test", "val"})
_BRACKETS = (re.compile(r"\([^()]*\)$"), re.compile(r"\(.*?\)"))
_SYSTEM_LIKENESS, _TASK_LIKENESS = 80, 70
_MORE_SYSTEM_WORDS = 2


@lru_cache(maxsize=100_000)
def words(text: str | None) -> Words:
    plain = unicodedata.normalize("NFKC", text or "").lower().replace("+", " plus ")
    found = _WORD.findall(_CENTURY.sub("", _COMPOUND.sub(r"\1", plain)))
    return tuple(usual for word in found for usual in _USUAL.get(word, (word,)))


@lru_cache(maxsize=100_000)
def _beside(name: str, text: str | None) -> Words | None:
    """The words that `text` has beside those of `name`, in any order or run together. None if it lacks the name."""
    wanted, given = words(name), words(text)
    if all(given.count(word) >= wanted.count(word) for word in wanted):
        left = list(given)
        for word in wanted:
            left.remove(word)
        return tuple(left)
    whole = "".join(wanted)
    for start in range(len(given)):
        run = ""
        for end, word in enumerate(given[start:], start + 1):
            run += word
            if run == whole:
                return given[:start] + given[end:]
            if not whole.startswith(run):
                break
    return None


def _leftovers(spellings: Iterable[str], *texts: str | None) -> list[Words]:
    return [left for name in spellings for text in texts if (left := _beside(name, text)) is not None]


def is_named(label: LabelledNumber, facet: str, row: ExportedRow) -> bool:
    """By one of the label's spellings, with no further word that the label does not explain: MATH is not MATH-500."""
    spellings, said = getattr(label, facet), getattr(row, facet) or ""
    if spellings == UNKNOWN:
        return True
    explained = _HARMLESS.union(*(words(name) for other in _OF_A_BENCHMARK for name in getattr(label, other)))
    return any(map(explained.issuperset, _leftovers(spellings, said, *(b.sub("", said) for b in _BRACKETS))))


def is_stated(label: LabelledNumber, facet: str, row: ExportedRow) -> bool:
    """Anywhere in the row's benchmark, since a subset may be written as part of the dataset or of the metric."""
    return bool(_leftovers(getattr(label, facet), " ".join(getattr(row, name) or "" for name in _OF_A_BENCHMARK)))


def _is_alike(spellings: Iterable[str], said: str | None, least: float) -> bool:
    def likeness(one: str, other: str) -> float:
        first, second = ([word for word in words(name) if word != "ours"] for name in (one, other))
        return max(
            fuzz.token_sort_ratio(" ".join(first), " ".join(second)), fuzz.ratio("".join(first), "".join(second))
        )

    return any(likeness(said, name) >= least for name in spellings) if said else False


def is_same_system(label: LabelledNumber, row: ExportedRow) -> bool:
    has_few_more = any(len(left) <= _MORE_SYSTEM_WORDS for left in _leftovers(label.system, row.model))
    return has_few_more or _is_alike(label.system, row.model, _SYSTEM_LIKENESS)


def is_same_task(label: LabelledNumber, row: ExportedRow) -> bool:
    return _is_alike(label.task, row.task, _TASK_LIKENESS)
