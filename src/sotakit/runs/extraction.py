"""The main job: answer every paper that a run does not have a valid answer for yet."""

import hashlib
import logging
import os
import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from sotakit.errors import SotakitError, UnreadablePaper
from sotakit.executors import Workers
from sotakit.extractors.embedded import EmbeddedExtractor
from sotakit.extractors.model import TablesModel
from sotakit.llm.calls import Backend
from sotakit.llm.options import LLMOptions
from sotakit.paper import Answer
from sotakit.readers import PaperInput, digest_of
from sotakit.runs.run import Run
from sotakit.runs.runner import ParallelRunner, Runner
from sotakit.runs.shards import Shard
from sotakit.runs.store import has_paper
from sotakit.runs.writer import RunWriter, writing

Progress = Callable[[int, int], None]  # papers done, and papers to do

log = logging.getLogger("sotakit")


def runner_for(
    options: LLMOptions,
    tables: TablesModel,
    min_confidence: float,
    all_rows: bool = False,
    backend: Backend | None = None,
) -> Runner:
    if options.model is not None:
        from sotakit.extractors.prompted.config import PromptConfig
        from sotakit.runs.prompting import Prompted

        return Prompted(PromptConfig.of(options, tables, min_confidence, all_rows, backend))
    if options.changed:
        raise SotakitError(f"{options.changed[0]} is for extraction with an LLM. Add --model, or leave it out.")
    return ParallelRunner(EmbeddedExtractor(tables, min_confidence, all_rows))


def _identity(runner: Runner, papers: list[PaperInput], shard: Shard | None) -> dict[str, Any]:
    identity = runner.identity()
    if grobid := next((paper.grobid for paper in papers if paper.grobid), None):
        identity["settings"]["grobid"] = grobid
    if reader := next((paper.reader for paper in papers if paper.reader), None):
        identity["settings"]["reader"] = reader.identity
    if shard:
        identity["settings"]["shard"] = str(shard)
    return identity


def default_folder(inputs: Sequence[Path], papers: list[PaperInput], runner: Runner, shard: Shard | None) -> Path:
    """The same command always gets the same folder, so that it resumes."""
    paths = [os.path.abspath(path) for path in inputs]
    tag = hashlib.sha256(ascii((sorted(paths), _identity(runner, papers, shard))).encode()).hexdigest()[:8]
    return Path("runs") / f"{re.sub(r'[^A-Za-z0-9_.-]+', '-', Path(paths[0]).name)[:40].strip('.-')}-{tag}"


def _has_changed(writer: RunWriter, given: PaperInput) -> bool:
    source = writer.stored[given.id].source
    if given.arxiv and source.get("arxiv") == given.arxiv.id:
        return False  # the run keeps the version that it read, whatever has become of the cache
    try:
        if digest_of(given, source["parts"]) == source["sha256"]:
            return False
    except (OSError, UnreadablePaper):
        return True
    if given.paper or "path" not in source:
        return True
    earlier = Path(source["path"])
    was, now = earlier.resolve(), given.path.resolve()
    if earlier.exists() and was not in (now, now.parent) and now != was.parent:
        raise SotakitError(
            f"{writer.folder}: already has another paper with the id {given.id!r}, from {earlier}. "
            f"Rename {given.label}, or choose another --out."
        )
    return True


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (", …" if len(names) > 5 else "")


def _plan(writer: RunWriter, papers: list[PaperInput], is_instalment: bool) -> list[PaperInput]:
    """What is left to do. Whatever differs from the last time is said aloud."""
    answered = [given for given in papers if given.id in writer.stored and writer.stored[given.id].answered]
    changed = [given.id for given in answered if _has_changed(writer, given)]
    whole = {g.id for g in answered if has_paper(writer.folder, g.id, writer.stored[g.id].source["sha256"])}
    done = whole - set(changed)
    ids, earlier = {given.id for given in papers}, set(writer.info.get("papers", ()))
    notices = {"changed since they were extracted, so they are done again": changed}
    notices["have no whole copy in the run, so they are done again"] = [g.id for g in answered if g.id not in whole]
    if earlier and not is_instalment:
        notices["are new to this run and are added to it"] = sorted(ids - earlier)
        notices["of this run are not in this input; their answers are kept"] = sorted(earlier - ids)
    for notice, names in notices.items():
        if names:
            log.warning("%d paper(s) %s: %s", len(names), notice, _some(names))
    if writer.damaged_lines:
        log.warning("%d damaged line(s) of results are dropped; their papers are done again", len(writer.damaged_lines))
    if done and not is_instalment:
        log.info("resuming: %d of %d papers are already done", len(done), len(papers))
    writer.begin(list(ids), [given.id for given in answered if given.id not in done])
    return [given for given in papers if given.id not in done]


def extract_into(
    folder: Path,
    papers: list[PaperInput],
    runner: Runner,
    *,
    jobs: Workers = None,
    overwrite: bool = False,
    progress: Progress | None = None,
    is_instalment: bool = False,
    shard: Shard | None = None,
) -> Run:
    """`is_instalment` says that the run is given its papers a part at a time, so that other papers are no news."""
    with writing(folder, _identity(runner, papers, shard), overwrite=overwrite) as writer:
        to_do = _plan(writer, [given for given in papers if not shard or shard.holds(given.id)], is_instalment)
        with closing(runner.answers(writer, to_do, jobs)) as answers:
            for count, answer in enumerate(answers, 1):
                writer.append(answer)
                if progress:
                    progress(count, len(to_do))
    return Run(folder)


def answers_without_a_run(
    papers: list[PaperInput], runner: Runner, jobs: Workers, progress: Progress | None
) -> list[Answer]:
    """In the papers' order. The work is that of a run, in a folder that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="sotakit-") as folder:
        answers = extract_into(Path(folder), papers, runner, jobs=jobs, progress=progress).answers
    return [answers[given.id] for given in papers]
