"""The main job: answer every paper that a run does not have a valid answer for yet."""

import hashlib
import logging
import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.extractors import Extractor
from sotakit.paper import Answer
from sotakit.readers import PaperInput, digest, read_with_parts
from sotakit.runs.executors import run_each
from sotakit.runs.store import Run, paper_file, store_paper
from sotakit.runs.writer import RunWriter, writing

Progress = Callable[[int, int], None]  # papers done, and papers to do

log = logging.getLogger("sotakit")


def default_folder(inputs: Sequence[Path], extractor: Extractor) -> Path:
    """The same command always gets the same folder, so that it resumes."""
    paths = [os.path.abspath(path) for path in inputs]
    tag = hashlib.sha256(ascii((sorted(paths), extractor.identity())).encode()).hexdigest()[:8]
    return Path("runs") / f"{re.sub(r'[^A-Za-z0-9_.-]+', '-', Path(paths[0]).name)[:40].strip('.-')}-{tag}"


def _failed(given: PaperInput, error: str) -> Answer:
    return Answer(given.id, "failed", error, source={"path": os.path.abspath(given.path)})


def _died(given: PaperInput) -> Answer:
    return _failed(
        given, f"{given.path}: it killed its worker process, perhaps for lack of memory. Try it with --jobs 1."
    )


def answer_paper(extractor: Extractor, folder: Path, given: PaperInput) -> Answer:
    try:
        paper, parts = read_with_parts(given)
        source = {"path": os.path.abspath(given.path), "sha256": digest(given.path, parts), "parts": parts}
        warnings = list(paper.warnings)
        results = extractor(paper, warnings)
    except UnreadablePaper as error:
        return _failed(given, str(error))
    except SotakitError:
        raise  # not this paper's fault, so it stops the run
    except Exception as error:
        return _failed(
            given, f"{given.path}: sotakit failed on it ({error!r:.200}). Please report this, with the file."
        )
    store_paper(folder, paper, str(source["sha256"]))
    return Answer(given.id, "results" if results else "unanswerable", None, warnings, results, source)


def _has_changed(writer: RunWriter, given: PaperInput) -> bool:
    source = writer.stored[given.id].source
    try:
        if digest(given.path, source["parts"]) == source["sha256"]:
            return False
    except (OSError, UnreadablePaper):
        return True
    earlier = Path(source["path"])
    was, now = earlier.resolve(), given.path.resolve()
    if earlier.exists() and was not in (now, now.parent) and now != was.parent:
        raise SotakitError(
            f"{writer.folder}: already has another paper with the id {given.id!r}, from {earlier}. "
            f"Rename {given.path}, or choose another --out."
        )
    return True


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (", …" if len(names) > 5 else "")


def _plan(writer: RunWriter, papers: list[PaperInput]) -> list[PaperInput]:
    """What is left to do. Whatever differs from the last time is said aloud."""
    answered = [given for given in papers if given.id in writer.stored and writer.stored[given.id].answered]
    changed = [given.id for given in answered if _has_changed(writer, given)]
    whole = {g.id for g in answered if paper_file(writer.folder, g.id, writer.stored[g.id].source["sha256"]).is_file()}
    done = whole - set(changed)
    ids, earlier = {given.id for given in papers}, set(writer.info.get("papers", ()))
    notices = {
        "changed since they were extracted, so they are done again": changed,
        "are new to this run and are added to it": sorted(ids - earlier) if earlier else [],
        "of this run are not in this input; their answers are kept": sorted(earlier - ids),
    }
    for notice, names in notices.items():
        if names:
            log.warning("%d paper(s) %s: %s", len(names), notice, _some(names))
    if writer.damaged_lines:
        log.warning("%d damaged line(s) of results are dropped; their papers are done again", len(writer.damaged_lines))
    if done:
        log.info("resuming: %d of %d papers are already done", len(done), len(papers))
    writer.begin(list(ids), [given.id for given in answered if given.id not in done])
    return [given for given in papers if given.id not in done]


def extract_into(
    folder: Path,
    papers: list[PaperInput],
    extractor: Extractor,
    *,
    jobs: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Run:
    with writing(folder, extractor.identity(), overwrite=overwrite) as writer:
        to_do = _plan(writer, papers)
        for count, answer in enumerate(run_each(partial(answer_paper, extractor, folder), to_do, jobs, _died), 1):
            writer.append(answer)
            if progress:
                progress(count, len(to_do))
    return Run(folder)
