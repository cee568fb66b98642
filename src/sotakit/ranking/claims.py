"""Whether a paper's words claim experimental results of its own. None of these cues is about a topic."""

import re

from sotakit.ranking.view import View

_CUES = {
    "beats": r"\b(?:outperform|surpass|state.of.the.art|sota\b|competitive|superior|better than|new record)",
    "measures": r"\b(?:we (?:\w+ )?(?:evaluate|report|achieve|obtain|compare|test|validate|benchmark)"
    r"|our (?:\w+ ){1,2}(?:achieves|obtains|reaches|performs|improves|outperforms))",
    "experiments": r"\b(?:experiment(?:s|al results?)|results|evaluations?) (?:\w+ ){0,6}(?:show|demonstrate|indicate)",
    "proposes": r"\bwe (?:\w+ )?(?:propose|introduce|present)",
    "tables": r"\btab(?:le|\.)",
    "baselines": r"\b(?:baselines?|ablation)",
    "data": r"\b(?:datasets?|benchmarks?|test set)",
    "proofs": r"\b(?:theorem|lemma|proof|corollary)",
}
_PATTERNS = {name: re.compile(cue) for name, cue in _CUES.items()}
_REVIEW_TITLE = re.compile(
    r"\b(?:survey|(?:a|an|literature|systematic|comprehensive) (?:\w+ )?(?:review|overview)|tutorial|primer|roadmap)\b"
    r"|^position\b",
    re.IGNORECASE,
)
_REVIEW_ABSTRACT = re.compile(
    r"\b(?:(?:this|our) (?:\w+ )?(?:survey|review|position paper|tutorial)\b|we (?:\w+ )?survey"
    r"|(?:paper|article) (?:surveys|reviews)|(?:provide|present|give)s? an? (?:\w+ ){0,3}(?:survey|overview|review) )",
    re.IGNORECASE,
)


def cue_counts(view: View) -> dict[str, float]:
    front, body = view.texts["abstract"].lower(), view.texts["body"].lower()
    return {
        **{f"front_{name}": len(pattern.findall(front)) for name, pattern in _PATTERNS.items()},
        **{name: len(pattern.findall(body)) for name, pattern in _PATTERNS.items()},
    }


def is_review(view: View) -> bool:
    """A survey, review or position paper, whose tables quote other people's numbers."""
    return bool(_REVIEW_TITLE.search(view.texts["title"]) or _REVIEW_ABSTRACT.search(view.texts["abstract"]))
