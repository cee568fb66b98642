"""ROUGE between annotation files, as the official scorer takes it."""

from functools import cache
from types import SimpleNamespace

_NAMES = {"rouge1": "SUMMARY_R1", "rouge2": "SUMMARY_R2", "rougeL": "SUMMARY_RL", "rougeLsum": "SUMMARY_RLsum"}


def mean_rouge(pairs: list[tuple[str, str]]) -> dict[str, float]:
    """The mean F-measures over (gold, predicted) texts, in percent."""
    from nltk.stem.porter import PorterStemmer
    from rouge_score import rouge_scorer, tokenize

    # Stemming is most of the cost, and annotation files repeat a few words.
    stemmer = SimpleNamespace(stem=cache(PorterStemmer().stem))
    tokenizer = SimpleNamespace(tokenize=lambda text: tokenize.tokenize(text, stemmer))
    scorer = rouge_scorer.RougeScorer(list(_NAMES), tokenizer=tokenizer)
    scores = [scorer.score(gold, predicted) for gold, predicted in pairs]
    return {name: round(100 * sum(s[kind].fmeasure for s in scores) / len(scores), 2) for kind, name in _NAMES.items()}
