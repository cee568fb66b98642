"""What `extract` says on stderr when it ends."""

from collections import Counter
from collections.abc import Iterator

from sotakit.output.llm_text import usage_text
from sotakit.runs import Run
from sotakit.runs.store import RESULTS, answers_in_order

PAPERS_SHOWN = 50


def closing_notes(run: Run, *, all_shown: bool) -> Iterator[str]:
    counts: Counter[str] = Counter(run.info["counts"])
    is_long = counts.total() > PAPERS_SHOWN
    if is_long and not all_shown:
        yield f"shown: the first {PAPERS_SHOWN} papers; --all shows every one"
    warned = cut_off = 0
    pending_for: Counter[str | None] = Counter()
    for answer in answers_in_order(run):
        if answer.status == "failed":
            yield f"failed: {answer.error}"
        yield from (f"warning: {answer.paper}: {warning}" for warning in ([] if is_long else answer.warnings[:3]))
        warned += bool(answer.warnings)
        cut_off += any("reply was cut off" in warning for warning in answer.warnings)
        if answer.status == "pending":
            pending_for[answer.error] += 1
    if is_long and warned:
        of_them = f", {cut_off} a cut-off reply" if cut_off else ""
        yield f"warning: {warned} paper(s) have warnings{of_them}; see {RESULTS}"
    for reason, count in pending_for.items():
        yield f"pending, {count} paper(s): {reason or 'not reached'}"
    if usage := usage_text(run.info["usage"]):
        yield usage
    line = f"{counts.total()} paper(s): {counts['results']} with results, {counts['unanswerable']} unanswerable"
    pending = f", {counts['pending']} pending" if counts["pending"] else ""
    yield f"{line}, {counts['failed']} failed{pending}. The run is in {run.path}"
