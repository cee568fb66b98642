"""ROUGE between annotation files, as the official scorer takes it."""

from functools import cache, lru_cache
from types import SimpleNamespace
from typing import Any

_KINDS = ("rouge1", "rouge2", "rougeL", "rougeLsum")


@cache
def _scorer() -> Any:
    from nltk.stem.porter import PorterStemmer
    from rouge_score import rouge_scorer, tokenize

    # Stemming is most of the cost, and annotation files repeat a few words.
    stemmer = SimpleNamespace(stem=lru_cache(maxsize=100_000)(PorterStemmer().stem))
    tokenizer = SimpleNamespace(tokenize=lambda text: tokenize.tokenize(text, stemmer))
    return rouge_scorer.RougeScorer(list(_KINDS), tokenizer=tokenizer)


def rouge_of(gold: str, predicted: str) -> tuple[float, ...]:
    """The F-measures of ROUGE-1, -2, -L and -Lsum."""
    scores = _scorer().score(gold, predicted)
    return tuple(scores[kind].fmeasure for kind in _KINDS)
