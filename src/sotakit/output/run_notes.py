"""What `extract` says on stderr when it ends."""

from collections import Counter
from collections.abc import Iterator

from sotakit.output.llm_text import usage_text
from sotakit.runs import Run
from sotakit.runs.store import RESULTS

PAPERS_SHOWN = 50


def closing_notes(run: Run, *, all_shown: bool) -> Iterator[str]:
    answers = list(run.answers.values())
    is_long = len(answers) > PAPERS_SHOWN
    if is_long and not all_shown:
        yield f"shown: the first {PAPERS_SHOWN} papers; --all shows every one"
    for answer in answers:
        if answer.status == "failed":
            yield f"failed: {answer.error}"
        yield from (f"warning: {answer.paper}: {warning}" for warning in ([] if is_long else answer.warnings[:3]))
    if is_long and (warned := sum(bool(answer.warnings) for answer in answers)):
        cut_off = sum(any("reply was cut off" in warning for warning in answer.warnings) for answer in answers)
        yield f"warning: {warned} paper(s) have warnings{f', {cut_off} a cut-off reply' * bool(cut_off)}; see {RESULTS}"
    for reason, count in Counter(answer.error for answer in answers if answer.status == "pending").items():
        yield f"pending, {count} paper(s): {reason or 'not reached'}"
    if usage := usage_text(run.info["usage"]):
        yield usage
    counts = Counter(answer.status for answer in answers)
    line = f"{counts.total()} paper(s): {counts['results']} with results, {counts['unanswerable']} unanswerable"
    pending = f", {counts['pending']} pending" * bool(counts["pending"])
    yield f"{line}, {counts['failed']} failed{pending}. The run is in {run.path}"
