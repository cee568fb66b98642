"""A run as users get it: its stored answers, and its results as the review leaves them."""

from itertools import islice

from sotakit.paper.notebook import MOST_ROWS, RESULT_HEADERS, html_table
from sotakit.paper.record import Records
from sotakit.runs.result_record import ResultRecord
from sotakit.runs.store import StoredRun


class Run(StoredRun):
    """A stored run. It needs nothing but its own folder."""

    def _repr_html_(self) -> str:
        from sotakit.runs.findings import findings

        headers, unanswered = ("paper", *RESULT_HEADERS, "review"), sum(not a.answered for a in self.answers.values())
        likely = islice((found.record() for found in findings(self) if found.is_likely), MOST_ROWS)
        rows = [[record[name] for name in headers] for record in likely]
        cut = f"; the first {MOST_ROWS} results" if len(rows) == MOST_ROWS else ""
        return html_table(headers, rows, f"{len(self.answers)} paper(s), {unanswered} failed or pending{cut}")

    def records(self, min_confidence: float | None = None) -> Records[ResultRecord]:
        """A flat dict for each result as the review leaves it, as for `pandas.DataFrame`."""
        from sotakit.runs.findings import records

        return Records.of(ResultRecord, records(self, min_confidence))
