"""Whether a paper's words claim experimental results of its own. None of these cues is about a topic."""

import re
from collections.abc import Mapping
from itertools import islice

from sotakit.names.catalogue.metrics import METRIC_WORD


def _word(*choices: str) -> str:
    """Any of them at the start of a word. `re` searches far faster for a first letter than for a boundary."""
    return "(?:" + "|".join(rf"{choice[0]}(?<!\w.){choice[1:]}" for choice in choices) + ")"


_CUES = {
    "beats": _word(
        "outperform", "surpass", "state.of.the.art", r"sota\b", "competitive", "superior", "better than", "new record"
    ),
    "measures": _word(
        r"we (?:\w+ )?(?:evaluate|report|achieve|obtain|compare|test|validate|benchmark)",
        r"our (?:\w+ ){1,2}(?:achieves|obtains|reaches|performs|improves|outperforms)",
    ),
    "experiments": _word("experiment(?:s|al results?)", "results", "evaluations?")
    + r" (?:\w+ ){0,6}(?:show|demonstrate|indicate)",
    "proposes": _word(r"we (?:\w+ )?(?:propose|introduce|present)"),
    "tables": _word(r"tab(?:le|\.)"),
    "baselines": _word("baselines?", "ablation"),
    "data": _word("datasets?", "benchmarks?", "test set"),
    "claims": _word("we", "our", "ours", "proposed", "it")
    + r"\b[^.]{0,100}?\b(?:outperform|surpass|achiev|obtain|attain|reach|improv|beat|set)"
    r"[^.]{0,80}?(?:state.of.the.art|sota\b|accurac|performance|results|baseline|scores?\b|benchmark|dataset|methods"
    r"|approaches|models)",
    "findings": _word(r"experiment\w*", r"empirical\w*", "evaluations?")
    + r"\b[^.]{0,120}?\b(?:show|demonstrat|verif|validat|confirm)",
    "result_tables": _word(
        *(rf"{word}\b[^.]{{0,80}}?\btab(?:le|\.)" for word in ("results?", "comparisons?", "performance", "scores")),
        r"tab(?:le|\.)[^.]{0,60}?\b(?:results?|compar|performance|scores)",
    ),
    "proofs": _word("theorem", "lemma", "proof", "corollary"),
}
_PATTERNS = {name: re.compile(cue) for name, cue in _CUES.items()}
_ENOUGH = 6  # more of a cue says nothing new, and the search can stop
_RESULT_CAPTION = re.compile(r"result|compar|performance|evaluat|ablat", re.IGNORECASE)
_REVIEW_TITLE = re.compile(
    r"\b(?:survey(?= (?:of|on|and)\b|:|$)"
    r"|(?:an?|literature|systematic|comprehensive) (?:\w+ )?(?:review|overview|tutorial))\b"
    r"|^position\b",
    re.IGNORECASE,
)
_REVIEW_ABSTRACT = re.compile(
    r"\b(?:(?:this|our) (?:\w+ )?(?:survey|review|position paper|tutorial)\b|we (?:\w+ )?(?:survey|review)\b"
    r"|(?:paper|article) (?:surveys|reviews)|(?:provide|present|give)s? an? (?:\w+ ){0,3}(?:survey|overview|review) )",
    re.IGNORECASE,
)


def cue_counts(texts: Mapping[str, str]) -> dict[str, float]:
    front, body = texts["abstract"].lower(), texts["body"].lower()
    captions = texts["captions"]
    return {
        "result_captions": len(_RESULT_CAPTION.findall(captions)) + len(METRIC_WORD.findall(captions)),
        **{f"front_{name}": len(pattern.findall(front)) for name, pattern in _PATTERNS.items()},
        **{name: len(list(islice(pattern.finditer(body), _ENOUGH))) for name, pattern in _PATTERNS.items()},
    }


def is_review(title: str, abstract: str) -> bool:
    """A survey, review or position paper, whose tables quote other people's numbers."""
    if _REVIEW_TITLE.search(title):
        return True
    abstract = abstract.lower()
    is_original = any(_PATTERNS[cue].search(abstract) for cue in ("claims", "findings", "measures")) or (
        bool(_PATTERNS["proposes"].search(abstract)) and "survey" not in abstract
    )
    return bool(_REVIEW_ABSTRACT.search(abstract)) and not is_original
