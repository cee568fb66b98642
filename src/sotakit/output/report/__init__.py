"""A run as one self-contained page, on which its tables are checked and corrected."""

import base64
import gzip
import hashlib
import json
import logging
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.output.report.details import details, search_text
from sotakit.output.report.page import in_brief, known_names, page
from sotakit.output.report.verdicts import verdicts
from sotakit.paper import Answer
from sotakit.readers.annotations import Annotation, read_annotations
from sotakit.runs import Run
from sotakit.runs.corrections import ExtractedPaper
from sotakit.runs.decisions import Decision
from sotakit.runs.findings import date_and_link, decisions_by_paper
from sotakit.runs.printed import stored_printed
from sotakit.runs.reviewing import fitted_to_run, misfit_entries
from sotakit.runs.reviews import ReviewFile
from sotakit.scoring.scorer import gold_ids

log = logging.getLogger("sotakit")

MAX_PRINTED_BYTES = 10_000_000  # of all the pictures in one file


def _packed(data: Any) -> str:
    """The page unpacks a paper only when it is opened, so that a thousand open as fast as ten."""
    return base64.b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 4, mtime=0)).decode()


@dataclass(slots=True)
class _Lister:
    run: Run
    min_confidence: float | None
    is_public: bool
    printed_bytes: int = 0

    def _crops(self, answer: Answer) -> list[dict[str, Any]]:
        """Those of tables with results, for as long as the file has room."""
        needed = {result.evidence.table for result in answer.results if result.evidence and result.likely}
        stored = stored_printed(self.run.path, answer.paper, answer.source["sha256"])
        crops = [crop for crop in stored if crop["table"] in needed]
        self.printed_bytes += sum(len(crop["png"]) for crop in crops)
        return crops if self.printed_bytes <= MAX_PRINTED_BYTES else []

    def entry(self, answer: Answer, decisions: list[Decision], gold: Annotation | None) -> dict[str, Any]:
        entry: dict[str, Any] = {"id": answer.paper, "status": answer.status, "error": answer.error, "queue": []}
        try:
            paper = self.run.paper(answer.paper) if answer.answered else None
        except SotakitError as error:
            paper, entry["status"], entry["error"] = None, "failed", str(error)
        inner: dict[str, Any] = {"gold": verdicts(answer, gold, paper, self.min_confidence) if gold else None}
        if paper:
            extracted = ExtractedPaper(paper, answer)
            found = details(extracted, decisions, self._crops(answer), self.min_confidence, is_public=self.is_public)
            entry |= {"title": paper.title[:300], "queue": found["queue"], "words": search_text(extracted)}
            entry["ungrounded"] = sum(r.likely and r.grounding in ("elsewhere", "missing") for r in answer.results)
            inner |= found | {"url": date_and_link(paper)[1], "sha256": answer.source["sha256"]}
        gold_counts = inner["gold"] and inner["gold"]["counts"]
        return entry | {"gold": gold_counts, "decisions": in_brief(decisions), "packed": _packed(inner)}


def report_page(
    run: Run,
    gold_path: Path | None = None,
    min_confidence: float | None = None,
    published: Collection[str] | None = None,
) -> str:
    """With `published`, it holds only those papers and takes no decisions."""
    gold = read_annotations(gold_path) if gold_path else {}
    ids = gold_ids(list(run.answers), gold, run.path) if gold else {}
    answers = [answer for answer in run.answers.values() if published is None or answer.paper in published]
    lister, decisions = _Lister(run, min_confidence, published is not None), decisions_by_paper(run)
    papers = [lister.entry(a, decisions.get(a.paper, []), gold.get(ids.get(a.paper, ""))) for a in answers]
    if lister.printed_bytes > MAX_PRINTED_BYTES:
        log.warning("the page has room for only some of the printed tables; `sotakit serve` shows them all")
    data: dict[str, Any] = {"hasGold": bool(gold), "words": _packed({p["id"]: p.pop("words", "") for p in papers})}
    if published is not None:
        return page(run, data | {"mode": "public", "papers": papers}, {"Leaderboards": "index.html"})
    identity = ascii([run.info.get(name) for name in ("started", "settings", "models")] + sorted(run.answers)[:1])
    found = fitted_to_run(run.path, ReviewFile(run.path).read())
    data |= {
        "mode": "file",
        "run": hashlib.sha256(identity.encode()).hexdigest()[:16],
        "known": _packed(known_names(run)),
        "review": _packed(found.review.to_dict()),
        "misfits": misfit_entries(found),
    }
    return page(run, data | {"papers": papers}, {})
