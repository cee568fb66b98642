"""Which names are one: spellings merge, and every word or number that could mark a variant keeps them apart."""

import re
import unicodedata
from collections.abc import Iterable

from sotakit.catalogue import Field

_TOKEN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|[+<>]")
_ACRONYM = re.compile(r"(.+?) ?\(([A-Za-z]{2,8})\)")
_SYNONYMS: dict[Field, dict[str, str]] = {
    "task": {r"\btask$": "", "isation": "ization", "modelling": "modeling", "labelling": "labeling"},
    "dataset": {
        r"^the | (?:data ?set|benchmark|corpus|set|split)\b": "",
        r"^ms coco|^mscoco": "coco",
        r"\bv (?=\d)": "",
    },
    "metric": {
        r"\bf(?: 1)? (?:measure|score)\b|\bfscore\b|\bfmeasure\b": "f 1",
        r"(?<=.) score$|\bpercent(?:age)?$": "",
        r"\b(?:acc|accuracies)\b|\bpercentage correct\b": "accuracy",
        r"\baccuracy ([15])$|^top (\d+)$": r"top \1\2 accuracy",
        r"\bword error rate\b": "wer",
        r"\berr\b|\berror rate\b": "error",
        r"\bmean (?:iou|intersection over union)\b": "miou",
        r"\bmean average precision\b": "map",
        r"\bexact match\b": "em",
        r"\bppl\b": "perplexity",
        r"\b(?:roc auc|auc roc)\b": "auroc",
        r"\brecall (?=\d)": "r ",
        r"\bhit (?=\d)": "hits ",
        r"\bavg\b": "average",
        r"\b(?:number of |num )?param(?:eter)?s?\b": "params",
    },
}
_SPLITS = {r"\bvalid(?:ation)?\b": "val", r"\bdevelopment\b": "dev"}


def _acronym_apart(name: str) -> tuple[str, str | None]:
    """`Word Error Rate (WER)` in its two forms; `CoNLL 2003 (German)` stays whole."""
    if match := _ACRONYM.fullmatch(name.strip()):
        initials = "".join(word[:1] for word in re.split(r"[\s-]+", match[1]))
        if initials.lower() == match[2].lower():
            return match[1], match[2]
    return name, None


def _key(field: Field, name: str) -> str:
    text = " ".join(_TOKEN.findall(unicodedata.normalize("NFKC", name).casefold()))
    for pattern, usual in (_SPLITS | _SYNONYMS[field]).items():
        text = re.sub(pattern, usual, text)
    if field == "metric" and " to " not in text:  # F1 (micro) is Micro-F1, but text-to-video is not video-to-text
        text = " ".join(sorted(re.split(r" (?![\d+<>])", text.strip())))
    return re.sub(r"(?<!\d) | (?!\d)", "", text) or name


class Keys:
    """An acronym merges with its long form where some name spells out both."""

    def __init__(self, field: Field, names: Iterable[str]) -> None:
        self.field = field
        pairs = sorted(pair for pair in map(_acronym_apart, set(names)) if pair[1])
        self._long = {_key(field, str(short)): _key(field, long) for long, short in pairs}

    def __call__(self, name: str) -> str:
        key = _key(self.field, _acronym_apart(name)[0])
        return self._long.get(key, key)
