"""A run as one self-contained page, on which its results are checked and corrected."""

import base64
import gzip
import hashlib
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from markupsafe import Markup

from sotakit.errors import SotakitError
from sotakit.extractors import showing
from sotakit.output.pages import asset, render
from sotakit.output.report.details import certainty, details
from sotakit.output.report.verdicts import verdicts
from sotakit.paper import Answer
from sotakit.readers.annotations import Annotation, read_annotations
from sotakit.runs import Run
from sotakit.runs.findings import date_and_link, decisions_by_paper
from sotakit.runs.reviews import FORMAT, as_json
from sotakit.scoring.scorer import gold_ids

_SCRIPTS = ("dom.js", "decisions.js", "evidence.js", "editor.js", "page.js")


def _packed(data: Any) -> str:
    """The page unpacks a paper only when it is opened, so that a thousand open as fast as ten."""
    return base64.b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6, mtime=0)).decode()


def _listed(run: Run, answer: Answer, gold: Annotation | None, floor: float | None, is_public: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "id": answer.paper,
        "status": answer.status,
        "error": answer.error,
        "title": "",
        "queue": [],
    }
    try:
        paper = run.paper(answer.paper) if answer.answered else None
    except SotakitError as error:
        paper, entry["status"], entry["error"] = None, "failed", str(error)
    shown = showing.shown(answer.results, floor)
    judged = verdicts(answer, shown, gold, paper) if gold else None
    inner = details(paper, answer, {result.id for result in shown}) if paper else {"results": [], "tables": []}
    if paper:
        names = {
            name
            for result in shown
            for name in (result.task, result.dataset, result.metric, result.score, result.model)
        }
        entry |= {"title": paper.title[:300], "url": date_and_link(paper)[1], "sha256": answer.source["sha256"]}
        entry["names"] = " ".join(sorted(filter(None, names)))
        entry["queue"] = [[result.id, certainty(result)] for result in shown if not result.beside]
        entry["ungrounded"] = sum(result.grounding in ("elsewhere", "missing") for result in shown if not result.beside)
    warnings = [] if is_public else answer.warnings
    return entry | {
        "gold": judged and judged["counts"],
        "packed": _packed(inner | {"gold": judged, "warnings": warnings}),
    }


def report_page(
    run: Run,
    gold_path: Path | None = None,
    min_confidence: float | None = None,
    published: Collection[str] | None = None,
) -> str:
    """With `published`, it holds only those papers and takes no decisions."""
    is_public = published is not None
    gold = read_annotations(gold_path) if gold_path else {}
    ids = gold_ids(list(run.answers), gold, run.path) if gold else {}
    answers = [answer for answer in run.answers.values() if published is None or answer.paper in published]
    decisions = decisions_by_paper(run)
    identity = ascii([run.info.get(name) for name in ("started", "settings", "models")] + sorted(run.answers)[:1])
    data = {
        "run": hashlib.sha256(identity.encode()).hexdigest()[:16],
        "name": run.path.resolve().name,
        "formatVersion": FORMAT.version,
        "readOnly": is_public,
        "hasGold": bool(gold),
        "decisions": as_json([decision for answer in answers for decision in decisions.get(answer.paper, ())]),
        "papers": [_listed(run, a, gold.get(ids.get(a.paper, "")), min_confidence, is_public) for a in answers],
    }
    script = '"use strict";\n' + "\n".join(asset(f"report/{name}") for name in _SCRIPTS)
    return render(
        "report/page.html.j2",
        name=data["name"],
        is_public=is_public,
        data=Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
