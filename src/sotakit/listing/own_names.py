"""The names that a paper gives to its own system, for the listing model. `tables.ownership` says whose a row is."""

import re
from collections import Counter

from sotakit.listing.tagged_names import TaggedNames
from sotakit.names.catalogue.metrics import METRIC_WORD
from sotakit.names.catalogue.words import key, keys_in, tidy
from sotakit.paper import Paper

OURS = re.compile(r"\b(?:ours?|proposed|this (?:work|paper|study))\b", re.IGNORECASE)
CITED = re.compile(r"\[\d|\bet\.? al\b|\((?:[^()]{0,60}\D)?(?:19|20)\d\d[a-z]?\)")
_NAME = r"(?=[\w+-]{0,30}[A-Z])[^\W_][\w+]{1,30}(?:[-.][\w+]{1,30}){0,4}"
_INTRODUCED = re.compile(
    rf"(?:\b(?:called|named|dubbed|termed|coined|namely)(?: as)?,? [“\"']?"
    rf"|\b[Ww]e (?:\w+ )?(?:propose|present|introduce|develop|release|call (?:it|this)) (?:the )?)({_NAME})"
)
_PROPOSAL = re.compile(r"\b(?:propose|present|introduce|develop|design)s?\b[^.]{0,160}?\((" + _NAME + r")\)")
_POSSESSED = re.compile(
    rf"(?:our|Our|proposed)(?<!\w[Oo]ur)(?<!\wproposed) ({_NAME})"
)  # a leading \b is slow to search
_MARKED_OURS = re.compile(rf"({_NAME}) ?\((?:[Oo]urs?|[Pp]roposed)\)")
_TITLE_LEAD = re.compile(r"(\S{2,30}(?: \S{1,20})?)\s?[:–—] ")
_GENERIC = frozenset(
    {"cnn", "cnns", "rnn", "lstm", "gan", "gans", "gnn", "gnns", "llm", "llms", "nlp", "ai", "3d", "2d", "rgb", "sota"}
)


def is_name_like(word: str) -> bool:
    """ResNet, BERT and T5 are; Network is not."""
    return any(letter.isupper() for letter in word) and any(c.isupper() or c.isdigit() for c in word[1:])


def _uncited_models(paper: Paper, tagged: TaggedNames) -> list[str]:
    """The models of the title and abstract that have a row, and never one that cites other work."""
    names = [name for name, _ in tagged.of("MLModel").most_common(8) if key(name) in tagged.in_front]
    rows = {name: [c for table in paper.tables for c in table.cells if c.text.startswith(name)] for name in names}
    return [name for name in names if rows[name] and not any(CITED.search(cell.text) for cell in rows[name])]


class OwnNames:
    def __init__(self, paper: Paper, tagged: TaggedNames | None = None) -> None:
        votes: Counter[str] = Counter()
        if lead := _TITLE_LEAD.match(paper.title):
            votes[lead[1]] += 5
        elif (first := paper.title.partition(" ")[0]) and is_name_like(first) and paper.text.count(first) > 10:
            votes[first] += 1 if re.search(rf"{re.escape(first)} ?\[\d", paper.text) else 5
        opening = paper.text[:12_000]
        votes.update(dict.fromkeys(_INTRODUCED.findall(opening) + _PROPOSAL.findall(paper.abstract), 3))
        votes.update(name for name in _PROPOSAL.findall(opening) if is_name_like(name))
        votes.update(
            {name: min(n, 4) for name, n in Counter(_POSSESSED.findall(paper.text)).items() if is_name_like(name)}
        )
        if "(O" in paper.text or "(o" in paper.text:
            cells = (cell.text for table in paper.tables for cell in table.cells if "(" in cell.text)
            votes.update({name: 3 for text in cells for name in _MARKED_OURS.findall(text[:200])})
        votes.update(word for word in paper.title.split() if is_name_like(word) and word in votes)
        if tagged and max(votes.values(), default=0) < 2:
            votes.update(dict.fromkeys(_uncited_models(paper, tagged)[:1], 2))
        self.votes = {
            name: count
            for name, count in votes.most_common(8)
            if count >= 2 and len(key(name)) > 1 and key(name) not in _GENERIC and not METRIC_WORD.fullmatch(name)
        }
        self._keys = {key(name): count for name, count in reversed(self.votes.items())}

    @property
    def main(self) -> str | None:
        return next(iter(self.votes), None)

    def strength(self, label: str) -> int:
        """How strongly `label` names the paper's system; 0 if it does not."""
        found = keys_in(label[:200]).intersection(self._keys) if self._keys else ()
        return max(map(self._keys.__getitem__, found)) if found else 0

    def model_name(self, labels: list[str]) -> str | None:
        """The system that a row's labels name. A bare `Ours` becomes the system's name where the paper has one."""
        worded = [label for label in labels if any(letter.isalpha() for letter in tidy(label))]
        if not worded:
            return self.main
        label = max(worded, key=lambda text: (bool(OURS.search(text)), self.strength(text)))
        if self.strength(" ".join(labels)) > self.strength(label):  # a name set in two header rows
            label = " ".join(labels[:2])
        name = tidy(re.sub(r"[(\[]\s*(?:ours?|proposed|this work)\s*[)\]]", "", label, flags=re.IGNORECASE))
        if self.main and (
            not name or re.fullmatch(r"(?i)(?:\+ ?)?ours?(?: (?:model|method|approach))?|proposed", name)
        ):
            return self.main
        return name or tidy(label)
