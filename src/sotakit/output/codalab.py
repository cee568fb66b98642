"""Writes a run as a submission to the shared task."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from sotakit.errors import SotakitError
from sotakit.files import replacing, writing_to
from sotakit.readers.annotations import UNANSWERABLE, folder_name
from sotakit.runs import Run
from sotakit.scoring.selection import Selection


def write_submission(
    run: Run, out: Path, selection: Selection, fill_failed: str | None, papers: Iterable[str] | None = None
) -> None:
    selection.check(run)
    answers = run.answers if papers is None else {paper: run.answers[paper] for paper in papers}
    unanswered = [answer.paper for answer in answers.values() if not answer.answered]
    if unanswered and fill_failed is None:
        raise SotakitError(
            f"{run.path}: {len(unanswered)} paper(s) failed or are pending ({', '.join(unanswered[:5])}). Run the "
            "same `sotakit extract` command again, or submit them as such with --fill-failed unanswerable."
        )
    if out.exists() and not zipfile.is_zipfile(out) and (out.is_dir() or out.stat().st_size):
        raise SotakitError(f"{out}: exists and is not a zip, so it is left alone. Choose another --out.")
    with writing_to(out), replacing(out) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for paper, answer in sorted(answers.items()):
            name = f"{folder_name(paper, run.path)}/annotations.json"
            member = zipfile.ZipInfo(name)  # its fixed date makes equal runs equal files
            member.external_attr = 0o644 << 16
            text = selection.annotation(answer).text if answer.answered else UNANSWERABLE
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
