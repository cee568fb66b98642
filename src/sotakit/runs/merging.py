"""Joins runs that were made with the same settings, such as the shards of a job array."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from contextlib import closing
from functools import reduce
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError
from sotakit.files import replacing
from sotakit.llm.batch import open_batches
from sotakit.runs.calls import Call, CallLog, stored_calls
from sotakit.runs.printed import printed_file
from sotakit.runs.reviews import Review, ReviewFile
from sotakit.runs.run import Run
from sotakit.runs.shards import Shard
from sotakit.runs.store import BATCHES, has_paper, paper_file, stored_lines
from sotakit.runs.writer import RunWriter, differences, predates_labels, writing


def _identity(run: Run, *but: str) -> dict[str, Any]:
    settings = {name: value for name, value in run.info["settings"].items() if name not in ("shard", *but)}
    return {"settings": settings, "models": run.info["models"]}


def _check_alike(runs: list[Run]) -> None:
    """Each job of an array may have had its own servers."""
    first, *others = (
        _identity(run, "base_url", "grobid") | {"versions": {"sotakit": run.info["versions"]["sotakit"]}}
        for run in runs
    )
    for run, other in zip(runs[1:], others, strict=True):
        if predates_labels(first, other) or predates_labels(other, first):
            old, new = (run, runs[0]) if "labeller" in first["models"] else (runs[0], run)
            raise SotakitError(
                f"{old.path}: was made before sotakit labelled tables, and {new.path} since. "
                "Extract its papers again, or give both runs to `boards` and `export`, which take several."
            )
        if changes := differences(first, other):
            raise SotakitError(
                f"{run.path}: was made with other settings than {runs[0].path} ({'; '.join(changes[:4])}). "
                "Extract it again with the same ones; `sotakit ensemble` joins different runs by vote."
            )
    for run in runs:
        if open_batches(run.path / BATCHES):
            raise SotakitError(f"{run.path}: has a batch to collect. Run its `extract` command again, then merge.")


def _check_complete(runs: list[Run]) -> None:
    """A shard that is left out would leave no trace: its papers would be neither failed nor pending."""
    shards = {Shard.parse(run.info["settings"]["shard"]) for run in runs if "shard" in run.info["settings"]}
    for of in sorted({shard.of for shard in shards}):
        if missing := [str(shard) for number in range(1, of + 1) if (shard := Shard(number, of)) not in shards]:
            raise SotakitError(
                f"{len(missing)} shard(s) are not among the runs: {', '.join(missing[:10])}. "
                "Run them and add their folders, or pass --partial to merge without them."
            )


def _check_papers(folders: list[Path]) -> None:
    seen: dict[str, tuple[str, Path]] = {}
    for folder in folders:
        for answer in (answer for _, answer in stored_lines(folder) if answer.answered):
            sha256, earlier = seen.setdefault(answer.paper, (answer.source["sha256"], folder))
            if sha256 != answer.source["sha256"]:
                raise SotakitError(
                    f"{earlier} and {folder} hold different files as the paper {answer.paper!r}. "
                    "Extract the older one again; if it is --out, pass --overwrite."
                )
            if not has_paper(folder, answer.paper, sha256):
                raise SotakitError(f"{folder}: has no whole copy of {answer.paper!r}. Run its `extract` command again.")


def _copy(theirs: Path, ours: Path) -> None:
    ours.parent.mkdir(parents=True, exist_ok=True)
    with replacing(ours) as temporary:
        try:
            os.link(theirs, temporary)  # safe, as a stored paper is replaced and never changed in place
        except OSError:
            shutil.copyfile(theirs, temporary)


def _take_answers(folder: Path, writer: RunWriter) -> int:
    taken = 0
    for _, answer in stored_lines(folder):
        if answer.paper in writer.stored and writer.stored[answer.paper].answered:
            continue
        if answer.answered:
            for file_of in (paper_file, printed_file):
                ours, theirs = (file_of(f, answer.paper, answer.source["sha256"]) for f in (writer.folder, folder))
                if theirs.exists():
                    _copy(theirs, ours)
        writer.append(answer)
        taken += answer.answered
    return taken


def _take_calls(runs: list[Run], writer: RunWriter) -> None:
    def mark(call: Call) -> bytes:
        return hashlib.sha256(json.dumps(call).encode()).digest()[:16]

    known = set(map(mark, stored_calls(writer.folder)))
    with closing(CallLog(writer.folder)) as log:
        for call in (call for run in runs for call in run.calls() if mark(call) not in known):
            log.record(call)
        writer.info["usage"].update(log.usage)


def merge(paths: Sequence[Path], out: Path, *, partial: bool, overwrite: bool) -> Run:
    """Adds the runs to `out`. An answer that is there already stays, so the same command again adds what is new."""
    if not paths:
        raise SotakitError("there is no run to merge. Give folders made by `sotakit extract`.")
    if out.resolve() in [path.resolve() for path in paths]:
        raise SotakitError(f"{out}: is one of the runs to merge. Choose another --out.")
    runs = list({path.resolve(): Run(path) for path in paths}.values())
    _check_alike(runs)
    if not partial:
        _check_complete(runs)
    _check_papers([run.path for run in runs] + ([] if overwrite else [out]))
    review = reduce(Review.joined, (ReviewFile(run.path).read() for run in runs))
    with writing(out, _identity(runs[0]), overwrite=overwrite) as writer:
        writer.begin([paper for run in runs for paper in run.info.get("papers", ())], [])
        for run in runs:
            share = _take_answers(run.path, writer) / max(len(run.info.get("papers", ())), 1)
            writer.info["usage"]["seconds"] += run.info["usage"]["seconds"] * share
            if "served" in run.info:
                writer.info.setdefault("served", run.info["served"])
        if runs[0].is_prompted:
            _take_calls(runs, writer)
        if review.decisions:
            with (file := ReviewFile(out)).locked():
                file.write(file.read().joined(review))
    return Run(out)
