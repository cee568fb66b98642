"""The names that the entity tagger found in a paper. There are none if it was not run."""

from collections import Counter, defaultdict

from sotakit.names.catalogue.words import key, tidy
from sotakit.paper import Paper

LABELS = {"task": "Task", "dataset": "Dataset", "model": "MLModel"}
_FRONT_WEIGHT = 3  # a name in the title or abstract is the paper's subject


class TaggedNames:
    def __init__(self, paper: Paper) -> None:
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)  # by label, then key
        self.spelling: dict[str, str] = {}
        self.in_front: set[str] = set()
        for span in paper.spans:
            if span.label in LABELS.values() and len(name := key(tidy(span.text))) > 1:
                is_front = span.start < len(paper.title) + len(paper.abstract) + 4
                self.counts[span.label][name] += _FRONT_WEIGHT if is_front else 1
                self.spelling.setdefault(name, tidy(span.text))
                if is_front:
                    self.in_front.update([name])

    def of(self, label: str) -> Counter[str]:
        """Without the names that are as often tagged as the other of model and dataset."""
        rivals = self.counts["Dataset" if label == "MLModel" else "MLModel"]
        return Counter({self.spelling[name]: n for name, n in self.counts[label].items() if n > rivals[name]})

    @property
    def main_task(self) -> str | None:
        named = [name for name, count in self.of("Task").most_common(1) if count >= 2 * _FRONT_WEIGHT]
        return " ".join(word[0].upper() + word[1:] for word in named[0].split()) if named else None
