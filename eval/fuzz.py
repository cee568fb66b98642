"""Fuzzes the LaTeX reader or the reply parser under a memory cap. Needs atheris. It stops at the first finding."""

import argparse
import json
import re
import resource
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sotakit"]):
    from sotakit import UnreadablePaper
    from sotakit.files import decode
    from sotakit.llm.calls import Reply
    from sotakit.llm.entity_replies import read_entities
    from sotakit.llm.replies import read_reply
    from sotakit.readers import PaperInput, limits, read_paper

from sotakit.errors import PaperFailure
from sotakit.resources import shipped

MEMORY_BYTES = 2_000_000_000
SLOWEST_SECONDS = 30
READER = Path(sys.modules["sotakit.readers.latex"].__file__).parent
ROW = {"task": "Parsing", "dataset": "Toy", "metric": "F1", "score": "91.2", "model": None, "source": "T1.R2"}


def check_paper(data: bytes, folder: Path) -> None:
    (path := folder / "paper.tex").write_bytes(b"\\section{A} " + data)
    try:
        paper = read_paper(PaperInput("paper", path))
    except UnreadablePaper:
        return
    for quoted in (*paper.spans, *(cell for table in paper.tables for cell in table.cells)):
        assert paper.text[quoted.start : quoted.end] == quoted.text
    json.dumps(paper.to_dict(), ensure_ascii=False).encode()


def check_reply(data: bytes, _: Path) -> None:
    reading = read_reply(text := decode(data))
    assert all(row.task and row.dataset and row.metric for row in reading.rows)
    json.dumps([reading.problem, *(row.model_dump() for row in reading.rows)], ensure_ascii=False).encode()
    try:
        read_entities(Reply(text))
    except PaperFailure:
        return


def latex_material() -> tuple[list[str], list[str]]:
    """Pieces of the example papers, and every word that the reader's source knows, as a command and an environment."""
    texts = [path.read_text(encoding="utf-8") for path in shipped("examples").rglob("*.tex")]
    names = {word for path in READER.glob("*.py") for word in re.findall(r"[A-Za-z]+", path.read_text("utf-8"))}
    words = [form % name for name in sorted(names) for form in ("\\%s", "\\%s{a}{1}", "\\begin{%s}")]
    macros = [r"\def\a#1{#1\a{#1}}\a b", r"\newcommand{\b}[2][x]{#2}\b[c]{d}", r"\ifx\a\b c\else d\fi"]
    return [piece for text in texts for piece in text.split("\n\n")] + macros, [*words, "&", "\\\\", "#1", "$", "{}"]


def reply_material() -> tuple[list[str], list[str]]:
    answers = [{"results": [ROW, ROW]}, [ROW], {"results": []}, {"entities": [{"label": "Task", "text": "a"}]}]
    seeds = [frame % write(a) for a in answers for write in (json.dumps, repr) for frame in ("%s", "```json\n%s\n```")]
    return seeds, [*map(json.dumps, ROW), "<think>", "</think>", "null", "None", "\\ud800", "1e999", "unanswerable"]


def main() -> None:
    targets = {"latex": (check_paper, latex_material), "replies": (check_reply, reply_material)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=targets)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--corpus", type=Path, default=Path("runs/fuzz"), help="keeps the inputs and the findings")
    options = parser.parse_args()
    check, material = targets[options.target]
    seeds, words = material()
    (corpus := options.corpus / options.target).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_text(seed, encoding="utf-8")
    limits.EXPANSION_PER_MACRO = 4000  # or nearly all the time goes into macro loops
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    with tempfile.TemporaryDirectory() as scratch:
        (dictionary := Path(scratch, "words")).write_text("".join(f"{json.dumps(word)}\n" for word in words))
        flags = {"max_total_time": options.seconds, "timeout": SLOWEST_SECONDS, "max_len": 600, "dict": dictionary}
        flags |= {"artifact_prefix": f"{corpus}-", "seed": 1}
        arguments = [sys.argv[0], str(corpus), *(f"-{name}={value}" for name, value in flags.items())]
        atheris.Setup(arguments, lambda data: check(data, Path(scratch)))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
