"""The mentions of a sentence."""

import re

from sotakit.listing.mentions import NumberMention, ScoreColumn, SystemRow, TableContext
from sotakit.listing.own_names import CITED, OwnNames
from sotakit.names.catalogue.metrics import METRIC_WORD
from sotakit.paper import Number

_SCORE_WORD = re.compile(r"achiev|obtain|reach|attain|yield|scor|outperform|improv|state.of.the.art|result|perform")
_WE = re.compile(r"\b(?:we|our|ours|proposed)\b", re.IGNORECASE)
_NOT_A_SCORE = re.compile(
    r"(?:\b(?:Section|Sec|Table|Tab|Figure|Fig|Eq|Appendix|version|Theorem|Lemma)s?\.? \(?|\bby )$"
)
_GAIN = re.compile(r"%? ?(?:points? |absolute |relative )?(?:improvement|gain|higher|lower|better|worse|increase|drop)")
_REACH = 60  # characters of a number's own clause, on either side


def _may_be_a_score(sentence: str, number: Number) -> bool:
    if number.role != "value" or not (number.decimals or number.percent):
        return False
    return not _NOT_A_SCORE.search(sentence, max(0, number.start - 14), number.start) and not _GAIN.match(
        sentence, number.end
    )


def mentions_of_sentence(context: TableContext, numbers: list[Number], own: OwnNames) -> list[NumberMention]:
    """The words after a number serve as its header, those before it as its label."""
    sentence = context.caption
    numbers = [number for number in numbers if _may_be_a_score(sentence, number)]
    if not numbers or not (METRIC_WORD.search(sentence) or _SCORE_WORD.search(sentence)):
        return []
    mentions = []
    for part, number in enumerate(numbers[:12]):
        start = max(numbers[part - 1].end if part else 0, number.start - _REACH)
        end = min(numbers[part + 1].start if part + 1 < len(numbers) else len(sentence), number.end + _REACH)
        subject = sentence[max(0, number.start - 200) : number.start]
        before, after = sentence[start : number.start], sentence[number.end : end]
        row = SystemRow([before], cited=bool(CITED.search(before)), ours=bool(_WE.search(subject)), size=len(numbers))
        row.own_name = own.strength(subject)
        mentions.append(NumberMention(number, context, row, ScoreColumn([after], [("", number)]), None, part))
    return mentions
