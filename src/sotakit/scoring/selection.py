"""What a run submits for each paper."""

from dataclasses import dataclass

from sotakit.errors import SotakitError
from sotakit.extractors.submitting import as_listed, chosen_anew, is_answerable
from sotakit.paper import Answer, Result
from sotakit.paper.numbers import first_value
from sotakit.readers.annotations import Annotation, Entry, write_annotation
from sotakit.runs import Run


def entry_of(result: Result, *, as_printed: bool = False) -> Entry:
    """The scorer reads only ASCII digits with a decimal point, so `32,34` is written as `32.34`."""
    number = first_value(result.score) if result.score else None
    score = (not as_printed and result.usual_form) or (number.plain if number else "")
    return Entry(result.task, result.dataset, result.metric, score)


@dataclass(frozen=True, slots=True)
class Selection:
    min_confidence: float | None = None
    scored_only: bool = False
    raw: bool = False  # what the LLM claimed, without naming or grounding
    as_printed: bool = False  # not in the form that is usual for the benchmark

    def check(self, run: Run) -> None:
        if self.raw and not run.is_prompted:
            raise SotakitError(f"{run.path}: was not made by one LLM, so it has no raw claims. Leave out --raw.")
        if self.raw and self.min_confidence is not None:
            raise SotakitError("raw claims have no confidence. Leave out --raw or --min-confidence.")

    def _claimed(self, answer: Answer) -> list[Entry] | None:
        entries = [Entry._make(claim[name] or "" for name in Entry._fields) for claim in answer.claims or ()]
        return [entry for entry in entries if entry.score or not self.scored_only] if entries else None

    def results(self, answer: Answer) -> list[Result]:
        """Under the catalogue's names. The stored choice holds, unless an option asks for another."""
        if self.min_confidence is None and not self.scored_only:
            chosen = [result for result in answer.results if result.listed_as]
        else:
            chosen = chosen_anew(answer.results, self.min_confidence, scored_only=self.scored_only)
        return [as_listed(answer.paper, result) for result in chosen]

    def annotation(self, answer: Answer) -> Annotation:
        """A paper with tuples stays answerable even if none of them is selected."""
        if self.raw:
            entries = self._claimed(answer)
        else:
            chosen = (entry_of(result, as_printed=self.as_printed) for result in self.results(answer))
            entries = list(dict.fromkeys(chosen)) if is_answerable(answer) else None
        return Annotation(write_annotation(entries), entries or [], entries is not None)
