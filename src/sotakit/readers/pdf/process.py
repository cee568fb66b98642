"""Talks to the process that runs PDFium, and turns each way in which that can go wrong into a paper's failure."""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sotakit.errors import UnreadablePaper
from sotakit.readers import limits
from sotakit.readers.pdf.page import Page

COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("pdfium_worker.py")), str(limits.PDF_MEMORY_BYTES)]
_TAIL_BYTES = 100_000  # some servers append a page of their own
_REPAIR = "Fetch it again, or print it to a new PDF."
_REFUSALS = {
    "encrypted": "the PDF is encrypted. Save a copy without its password.",
    "damaged": "the PDF is damaged ({detail}). " + _REPAIR,
    "long": f"the PDF is too large: it has {{detail:,}} pages, and the limit is {limits.PDF_PAGES:,}. Split it.",
}


class _Worker(threading.local):
    """One for each thread of each process, started on first use."""

    process: "subprocess.Popen[bytes] | None" = None
    owner = 0

    def running(self) -> "subprocess.Popen[bytes]":
        if self.process is None or self.owner != os.getpid() or self.process.poll() is not None:
            pipe = subprocess.PIPE
            self.process = subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            self.owner = os.getpid()
        return self.process

    def stop(self) -> None:
        if self.process and self.owner == os.getpid():
            with suppress(OSError), self.process:
                self.process.kill()
        self.process = None


_worker = _Worker()
atexit.register(_worker.stop)


def check_file(path: Path) -> None:
    """PDFium would rebuild what it can of a cut-off file, and half a paper would pass for a whole one."""
    if (size := path.stat().st_size) > limits.PDF_BYTES:
        megabytes = limits.PDF_BYTES // limits.MEGABYTE
        raise UnreadablePaper(f"the PDF is too large: it is over the limit of {megabytes} MB. Compress its images.")
    with path.open("rb") as file:
        head = file.read(1024)
        file.seek(max(size - _TAIL_BYTES, 0))
        _, mark, rest = file.read().rpartition(b"%%EOF")
    is_linearised = b"/Linearized" in head  # it has an end mark after its first page's index too
    if not mark or b"endobj" in rest or (is_linearised and b" obj" in rest):
        raise UnreadablePaper("the PDF is cut off: its end is missing. Fetch the whole file again.")


def _answers(job: str, path: Path, argument: object, take: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    """Gives `take` each line of the worker's answer but the last, which it returns."""
    process, ending, started = _worker.running(), None, time.monotonic()
    assert process.stdin and process.stdout
    timer = threading.Timer(limits.PDF_SECONDS, process.kill)
    timer.start()
    try:
        with suppress(OSError, ValueError):  # it died, perhaps in the middle of a line
            process.stdin.write(json.dumps([job, os.path.abspath(path), argument, limits.PDF_SECONDS]).encode() + b"\n")
            process.stdin.flush()
            for answer in map(json.loads, process.stdout):
                if "end" in answer:
                    ending = dict(answer)
                    break
                take(answer)
    finally:
        timer.cancel()
        timer.join()
        if ending is None:
            _worker.stop()
    if ending is None:
        is_late = time.monotonic() - started >= limits.PDF_SECONDS
        cause = f"hung on it for {limits.PDF_SECONDS} s" if is_late else "crashed on it, or ran out of memory"
        raise UnreadablePaper(f"the PDF library {cause}. {_REPAIR}")
    if ending["end"] != "done":
        raise UnreadablePaper(_REFUSALS[ending["end"]].format(**ending))
    return ending


def pages_of(path: Path) -> tuple[list[Page], dict[str, str]]:
    """The pages, and the file's metadata."""
    check_file(path)
    pages: list[Page] = []
    words = 0

    def take(answer: dict[str, Any]) -> None:
        nonlocal words
        words += len(answer["words"])
        if words > limits.PDF_WORDS or len(answer["words"]) > limits.PDF_PAGE_WORDS:
            raise UnreadablePaper(
                f"the PDF is too large: it has over {limits.PDF_WORDS:,} words, or {limits.PDF_PAGE_WORDS:,} on a "
                f"page. Take out page {len(pages) + 1}, or split it there."
            )
        pages.append(Page.of(len(pages) + 1, answer))

    return pages, _answers("pages", path, limits.PDF_PAGES, take)["metadata"]


def crops_of(path: Path, regions: list[dict[str, Any]], most_bytes: int) -> list[dict[str, Any]]:
    """Pictures of the regions, in their order, for as many as fit the size. `pdfium/crops.py` has their keys."""
    crops: list[dict[str, Any]] = []
    _answers("crops", path, [regions, most_bytes], crops.append)
    return crops
