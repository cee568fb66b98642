"""Scores that stand only in a sentence. The listing model finds and names them; this gives them a probability."""

import math
import re
from functools import cached_property

from sotakit.paper import Paper, Result, find_numbers
from sotakit.paper.numbers import first_value
from sotakit.paper.result_table import numbers_of

# A logistic regression, fitted by eval/prose.py on sentences that repeat a labelled number.
_WEIGHTS = {"score_confidence": 0.67, "is_exact": 0.69}
_INTERCEPT = 0.15
WORTH_SHOWING = 0.3
_SMALLEST = 1e-3
_GAIN = r"(?:gain|improvement|lift|boost|increase|reduction|drop|margin)s?"
_BEFORE_GAIN = re.compile(rf"\b(?:by|{_GAIN} of) (?:up to |about |over |around )?(?:[\d.]{{1,8}}%?(?:,| and|, and) )*$")
_AFTER_GAIN = re.compile(rf"%? (?:(?!and|with|an? )[\w-]+ ){{0,2}}{_GAIN}\b")


def features(result: Result) -> dict[str, float]:
    return {
        "score_confidence": math.log((result.score_confidence or 0) + _SMALLEST),
        "is_exact": result.grounding == "exact",
    }


def _is_gain(sentence: str, score: str) -> bool:
    numbers = [number for number in find_numbers(sentence) if number.text == score]
    return all(_BEFORE_GAIN.search(sentence[: n.start]) or _AFTER_GAIN.match(sentence, n.end) for n in numbers)


class ProseScores:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper

    @cached_property
    def _in_tables(self) -> set[str]:
        """Each value of a table as a sentence may repeat it: as printed, as a percentage, or rounded."""
        values = {number.value for table in self.paper.tables for _, _, number in numbers_of(table)}
        values |= {value * 100 for value in values if abs(value) <= 1}
        return {f"{value:.{decimals}f}" for value in values for decimals in range(5)}

    def probability(self, result: Result) -> float | None:
        """None unless the result is a number of a sentence that no table holds, and no gain."""
        number = first_value(result.score or "")
        if number is None or result.evidence is None or result.evidence.table is not None:
            return None
        if f"{number.value:.{min(number.decimals, 4)}f}" in self._in_tables:
            return None
        if _is_gain(result.evidence.text, str(result.score)):
            return None
        margin = _INTERCEPT + sum(_WEIGHTS[name] * value for name, value in features(result).items())
        return round(1 / (1 + math.exp(-margin)), 2)
