"""Names that a paper itself offers for a dataset or a metric, whether or not the catalogue has them."""

import re
from collections import Counter, defaultdict
from collections.abc import Container
from functools import lru_cache

from sotakit.listing.mentions import NumberMention, ScoreColumn, TableContext
from sotakit.listing.own_names import OURS, is_name_like
from sotakit.names.catalogue.metrics import COST_WORD, METRIC_WORD
from sotakit.names.catalogue.words import key, tidy

_TOKEN = r"(?:[A-Z\d]|[a-z]{1,6}-?[A-Z\d])[\w+&]{0,30}(?:[-.][\w+]{1,20}){0,4}"
_NAME = rf"(?<![\w-])(?=\S{{0,30}}[A-Za-z]){_TOKEN}(?: (?:{_TOKEN}|v\d(?:\.\d)?)){{0,3}}"
_NAMES = re.compile(_NAME)
_CITATIONS = r"(?: ?\[[\d, ]{1,20}\]| \([^()]{0,50}\d{4}\w?\)){0,3}"
_KIND = re.compile(r" (?i:data ?sets?|benchmarks?|corpus|database|challenge|(?:test|validation|val|dev) sets?)\b")
_BEFORE_KIND = re.compile(rf"({_NAME})\)?{_CITATIONS}$")
_AFTER_CUE = re.compile(
    rf"(?:o(?<!\w.)n|(?:dataset|benchmark|corpus)s?[,:]?(?: called| named| namely)?) (?:the )?({_NAME})"
)
_LEADING = re.compile(
    r"^(?:(?:The|A|An|Our|On|In|For|We|This|These|Both|All|Table|Figure|Section|TABLE|Results?|Comparisons?|Performance"
    r"|Quantitative|Evaluation|Main|Test|Methods?|Models?|Datasets?)\b[ .]?(?:[\dIVX]+\b ?)?)+"
)
_TRAILING = re.compile(r"(?i) (?:data ?sets?|benchmarks?|corpus|results?|(?:test|validation) sets?)$")
_NOT_A_NAME = re.compile(
    r"(?i)(?:avg|average|mean|overall|all|total|test|dev|val|validation|train|best|bold|metrics?|scores?)\.?"
)
_SPLIT = re.compile(r"(?i)(?:test|dev|val|validation|train)(?:ing)?(?: set)?\.?|metrics?|results?")
_BRACKETED = re.compile(r"(.{2,60}?) ?\(([^()]{1,40})\)")
_LONGEST_NAME = 50


@lru_cache(maxsize=10_000)
def dataset_name(text: str) -> str | None:
    name = _TRAILING.sub("", _LEADING.sub("", tidy(text))).strip(" .")
    if not 1 < len(name) <= _LONGEST_NAME or not name[0].isalnum() or not any(letter.isalpha() for letter in name):
        return None
    rejected = METRIC_WORD.match(name) or _NOT_A_NAME.fullmatch(name) or OURS.search(name) or COST_WORD.fullmatch(name)
    return None if rejected else name


class DatasetCues:
    """How often the prose calls a name a dataset, or reports something as done on it. A tagger's span is a call."""

    def __init__(self, text: str, tagged: Counter[str]) -> None:
        self.spelling: dict[str, str] = {}
        called = (_BEFORE_KIND.search(text, max(0, kind.start() - 90), kind.start()) for kind in _KIND.finditer(text))
        self.called = self._count([match[1] for match in called if match] + list(tagged.elements()))
        self.used = self._count(_AFTER_CUE.findall(text))

    def _count(self, found: list[str]) -> Counter[str]:
        counts: Counter[str] = Counter()
        for text, count in Counter(found).most_common(200):
            if name := dataset_name(text):
                self.spelling.setdefault(key(name), name)
                counts[key(name)] += count
        return counts

    def likeliest(self, count: int) -> list[str]:
        return [self.spelling[name] for name, _ in (self.called + self.called + self.used).most_common(count)]


@lru_cache(maxsize=5_000)
def datasets_in_label(text: str) -> list[str]:
    """A header or row label as a dataset name: whole, without its bracket, and without its metric."""
    forms = [text, METRIC_WORD.sub("", text)]
    if bracketed := _BRACKETED.fullmatch(tidy(text)):
        forms.append(bracketed[1])
    return [name for form in forms if (name := dataset_name(form))]


def datasets_among_headers(mentions: list[NumberMention], known: Container[str]) -> dict[ScoreColumn, str]:
    """A header whose neighbours are known datasets is a dataset too. Returns each such column's dataset."""
    rows: dict[tuple[TableContext, int], dict[ScoreColumn, str]] = defaultdict(dict)
    for column, context in {mention.column: mention.context for mention in mentions if mention.cell}.items():
        for depth, header in enumerate(reversed(column.headers)):
            name = dataset_name(tidy(header).partition(" (")[0])
            if name and not name.islower() and not METRIC_WORD.search(name):
                rows[context, depth][column] = name
    found: dict[ScoreColumn, str] = {}
    for row in rows.values():
        names = set(row.values())
        familiar = sum(len(name) > 3 and key(name) in known and any(map(is_name_like, name.split())) for name in names)
        if familiar >= max(2, len(names) / 4):
            found = row | found
    return found


def datasets_in_prose(text: str, cues: DatasetCues) -> list[str]:
    found = [name for match in _NAMES.findall(text) if (name := dataset_name(match))]
    found += [word for name in found if " " in name for word in name.split() if dataset_name(word) == word]
    return [name for name in found if key(name) in cues.spelling or any(map(is_name_like, name.split()))][:8]


def _as_metrics(found: list[str]) -> tuple[str, ...]:
    worded = (name for name in found if len(name) <= _LONGEST_NAME and any(map(str.isalpha, name)))
    return tuple(dict.fromkeys(name for name in worded if name[0] != "(" and not _SPLIT.fullmatch(name)))


@lru_cache(maxsize=2_000)
def _metric_words(text: str) -> list[str]:
    return METRIC_WORD.findall(text)


@lru_cache(maxsize=2_000)
def _metrics_of_column(outermost_first: tuple[str, ...], around: tuple[str, ...]) -> tuple[str, ...]:
    headers = [tidy(header) for header in reversed(outermost_first)]
    found = headers[:3] + [match[2] for header in headers if (match := _BRACKETED.fullmatch(header))]
    if len(headers) > 1:
        found += [f"{headers[1]} {headers[0]}", f"{headers[0]} ({headers[1]})"]
    return _as_metrics([*found, *around])


def metrics_near(mention: NumberMention) -> tuple[str, ...]:
    """The wordings that could be a mention's metric, the likeliest first."""
    if mention.cell is None:
        return _as_metrics(
            METRIC_WORD.findall(f"{mention.column.header} . {mention.row.label} . {mention.context.caption}")
        )
    around = (mention.column.header, mention.row.label, mention.row.group, mention.context.caption)
    return _metrics_of_column(
        tuple(mention.column.headers), tuple(w for text in around for w in _metric_words(text))[:4]
    )
