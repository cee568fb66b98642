"""The dataset and metric that a table itself states for a number. Only bundles of format 1 use them."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache

from sotakit.listing.analysis import ListingAnalysis
from sotakit.listing.corpus_index import CorpusIndex
from sotakit.listing.mentions import NumberMention, TableContext
from sotakit.listing.name_constraints import other_forms
from sotakit.listing.new_names import dataset_name
from sotakit.listing.own_names import is_name_like
from sotakit.listing.term_index import hashed
from sotakit.names.catalogue import Triple
from sotakit.names.catalogue.metrics import COST_WORD, METRIC_WORD, families_of
from sotakit.names.catalogue.words import abbreviates, key, keys_in, tidy, words

_RELIABLE = 0.15  # the share of the papers that mention a dataset in which it is listed
_FAMILIAR_SHARE = 0.2  # of the headers side by side, for the rest to be datasets too
_SPLIT = re.compile(r"(?i)[-_ ]*\(?\b(?:test|val|validation|dev|train|ood|iid)\b.*")
_CUT_OFF = re.compile(r"(?i)\b[a-z][a-z-]{0,8} ?@ ?\d+(?![\d.])")
_VAGUE = re.compile(r"(?i)err|top|rank|acc")  # papers call many a metric so
_NEUTRAL = frozenset({"test", "val", "dev", "set", "avg", "average", "mean", "all", "overall", "score", "acc", "top"})
_SUMMARY = re.compile(r"(?i)(?:avg|average|mean|all|overall|total)\.?(?: score)?")
_ACRONYM = re.compile(r"[a-z]{0,2}[A-Z][\w@-]{0,7}(?: ?\(\S+\))?")
_TEST, _DEV = re.compile(r"(?i)\btest(?:ing)?\b"), re.compile(r"(?i)\b(?:val|validation|(?<!test-)dev|development)\b")
_USUAL_HEADER = 0.1  # how often a header must have stood over a metric to be a word for it


@lru_cache(maxsize=5_000)
def _metrics_in(text: str) -> list[str]:
    """Without the letters of a name, such as ADE in ADE20K, and without a setting, such as IoU=0.7."""
    whole = (found for found in METRIC_WORD.finditer(text) if not re.match(r"\d*[A-Z]| ?=", text[found.end() :]))
    return _CUT_OFF.findall(text) or [found[0] for found in whole]


def qualified_metric(mention: NumberMention, guessed: str) -> str | None:
    """`IoU (small)`, where a header that names the metric stands over one that names a class or a subset."""
    *outer, leaf = [tidy(header) for header in mention.column.headers] or [""]
    named = [header for header in outer if _metrics_in(header) or key(header) == key(guessed)]
    leaf = leaf[1:-1] if leaf.startswith("(") and leaf.endswith(")") else leaf
    if not named or not key(leaf) or _metrics_in(leaf) or COST_WORD.search(leaf) or len(named[-1] + leaf) > 40:
        return None
    return f"{named[-1]} ({leaf})"


def summary_metric(mention: NumberMention) -> str | None:
    """`Avg.` or `Overall` is all that a table says of a column which sums up others, perhaps of several metrics."""
    leaf = tidy(mention.column.leaf)
    texts = (*mention.column.headers, *mention.row.labels[1:], mention.context.caption)
    is_one_metric = len({key(word) for text in texts for word in _metrics_in(text)}) == 1
    return leaf if mention.cell and _SUMMARY.fullmatch(leaf) and not is_one_metric else None


class StatedNames:
    def __init__(self, analysis: ListingAnalysis, mentions: list[NumberMention], corpus: CorpusIndex) -> None:
        self.mentions, self._datasets = mentions, dict[str, str | None]()
        self.analysis, self.catalogue, self._table = analysis, corpus.catalogue, corpus.tables["dataset"]
        self._metric_headers = corpus.indexes.metric_headers

    def _as_dataset(self, text: str) -> str | None:
        if text not in self._datasets:
            self._datasets[text] = self._read_dataset(text)
        return self._datasets[text]

    def _read_dataset(self, text: str) -> str | None:
        name = dataset_name(_SPLIT.sub("", tidy(text).partition(" (")[0]))
        if not name or name.islower() or len(key(name)) < 3 or _metrics_in(name):
            return None
        return None if self.analysis.own.strength(name) or self.catalogue.names["metric"].spellings(name) else name

    def _is_sure(self, name: str) -> bool:
        """The catalogue has it, or the paper calls it a dataset."""
        names, cues = self.catalogue.names["dataset"], self.analysis.dataset_cues
        if not any(map(is_name_like, name.split())):
            return False
        is_known = any(self._table.reliability[names.number[known]] > _RELIABLE for known in names.spellings(name))
        return is_known or cues.called[key(name)] > 0 or cues.used[key(name)] > 1

    @cached_property
    def _among_datasets(self) -> set[tuple[TableContext, str]]:
        """Headers whose neighbours are surely datasets."""
        levels: dict[tuple[TableContext, int], set[str]] = defaultdict(set)
        for column, context in {mention.column: mention.context for mention in self.mentions if mention.cell}.items():
            for depth, header in enumerate(reversed(column.headers)):
                levels[context, depth].update(filter(None, [self._as_dataset(header)]))
        return {
            (context, name)
            for (context, _), names in levels.items()
            if sum(map(self._is_sure, names)) >= max(2, _FAMILIAR_SHARE * len(names))
            for name in names
        }

    def _may_be_dataset(self, mention: NumberMention, header: str) -> bool:
        return self._is_sure(header) or (mention.context, header) in self._among_datasets

    def _is_form_of(self, written: str, dataset: str) -> bool:
        """COCO is a form of COCO minival, and MSCOCO of COCO. MATH-500 and MathVista are none of MATH."""
        ours, theirs = key(written), key(dataset)
        forms = other_forms(self.catalogue, "dataset", dataset)
        is_edition = re.fullmatch(rf"{re.escape(theirs)}(?:v?\d\d?|20\d\d|1k)", ours)
        is_short = ours in theirs or abbreviates(ours, theirs) or set(words(written)) <= set(words(dataset))
        return bool(is_edition) or is_short or any(ours == form or ours[2:] == form for form in forms)

    def _dataset(self, mention: NumberMention, guessed: str, metric: str) -> str:
        for name in filter(None, map(self._as_dataset, reversed(mention.column.headers))):
            if self._is_form_of(name, guessed) or abbreviates(key(name), key(metric)):
                return guessed
            if self._may_be_dataset(mention, name):
                return self.catalogue.names["dataset"].usual(name)
        in_rows = [n for n in map(self._as_dataset, (mention.row.group, *mention.row.labels)) if n and self._is_sure(n)]
        # A row may also name the data that its system was trained on, which the caption then does not.
        captioned = [name for name in in_rows if key(name) in keys_in(mention.context.caption)]
        if captioned and not any(self._is_form_of(name, guessed) for name in in_rows):
            return self.catalogue.names["dataset"].usual(captioned[0])
        return guessed

    def _is_word_for(self, written: str, metric: str) -> bool:
        short, long = sorted((key(written), key(metric)), key=len)
        if key(written) in key(metric) or abbreviates(short, long):
            return True
        number = self.catalogue.names["metric"].number.get(metric)
        is_usual = (
            number is not None and self._metric_headers.score(hashed([f"={key(written)}"]))[number] > _USUAL_HEADER
        )
        return is_usual or not families_of(written).isdisjoint(families_of(metric))

    def _metric(self, mention: NumberMention, guessed: str) -> str:
        known = self.catalogue.names["metric"]
        is_no_metric = not _metrics_in(guessed) and not known.uses[guessed]
        for text in (*reversed(mention.column.headers), *reversed(mention.row.labels[1:])):
            if written := _metrics_in(text):
                is_plain = _metrics_in(guessed) and not _VAGUE.match(written[0])
                if (is_plain or is_no_metric) and not any(self._is_word_for(word, guessed) for word in written):
                    return known.usual(tidy(text) if known.spellings(tidy(text)) else written[0])
                return guessed
        captioned = _metrics_in(mention.context.caption)
        return known.usual(captioned[0]) if is_no_metric and len(set(map(key, captioned))) == 1 else guessed

    def __call__(self, mention: NumberMention, guessed: Triple) -> Triple:
        if mention.cell is None:
            return guessed
        return guessed[0], self._dataset(mention, *guessed[1:]), self._metric(mention, guessed[2])

    def confirms(self, mention: NumberMention, triple: Triple) -> tuple[bool, bool]:
        """Whether the number's own headers, or else its caption, state the dataset; and the same for the metric."""
        if mention.cell is None:
            return False, False
        (_, dataset, metric), headers = triple, mention.column.headers
        headed = list(filter(None, map(self._as_dataset, headers)))
        is_captioned = key(dataset) in keys_in(mention.context.caption) and self._is_sure(dataset)
        is_headed = any(self._is_form_of(name, dataset) and self._may_be_dataset(mention, name) for name in headed)
        written = [word for header in headers for word in _metrics_in(header)] or _metrics_in(mention.context.caption)[
            :1
        ]
        is_header = is_name_like(metric) and metric in map(tidy, headers[-1:])
        return is_headed or is_captioned, is_header or any(self._is_word_for(word, metric) for word in written)

    def may_be_metric(self, name: str) -> bool:
        """A header that the catalogue lacks is more often a subset, a statistic or a system than a new metric."""
        if self.catalogue.names["metric"].spellings(name) or _metrics_in(name) or _SUMMARY.fullmatch(name):
            return True
        is_other = self.analysis.own.strength(name) or self.catalogue.names["dataset"].spellings(name)
        return bool(_ACRONYM.fullmatch(name)) and not is_other

    def contradicts(self, mention: NumberMention, triple: Triple) -> bool:
        """The names say test and the table says validation, or they say accuracy and its caption says errors."""
        if mention.cell is None:
            return False
        names, header, caption = (
            " ".join(triple[1:]),
            f"{mention.column.header} . {mention.row.label}",
            mention.context.caption,
        )
        if _TEST.search(names) and _DEV.search(f"{header} . {caption}") and not _TEST.search(f"{header} . {caption}"):
            return True
        is_accuracy = "acc" in triple[2].lower() and not _metrics_in(header)
        return is_accuracy and "error" in caption.lower() and "acc" not in caption.lower()

    def explains(self, mention: NumberMention, triple: Triple) -> bool:
        """Whether the names account for the innermost header, which may be a class, a subset or a cost instead."""
        leaf = tidy(mention.column.leaf)
        if mention.cell is None or set(words(leaf)) <= _NEUTRAL.union(words(" ".join(triple))):
            return bool(leaf)
        is_metric_alone = not METRIC_WORD.sub("", leaf).strip(" .") or not _metrics_in(leaf)
        return self._is_form_of(leaf, triple[1]) or (is_metric_alone and self._is_word_for(leaf, triple[2]))
