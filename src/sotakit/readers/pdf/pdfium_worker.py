"""Runs PDFium as a process of its own, so that a crash or a hang costs one paper.

It reads a request a line, and answers with a line for each page or crop and then a last one. It imports only
`pdfium/`, and as a package of its own, since the rest of sotakit is slow to load.
"""

import faulthandler
import importlib
import json
import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]), int(sys.argv[1])))
    sys.path.insert(0, os.path.dirname(__file__))
    jobs = {name: importlib.import_module(f"pdfium.{name}").answers for name in ("pages", "crops")}
    for line in sys.stdin.buffer:
        job, path, argument, seconds = json.loads(line)
        faulthandler.dump_traceback_later(seconds + 5, exit=True)  # in case the parent is no longer there to end it
        for answer in jobs[job](path, argument):
            sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
        sys.stdout.buffer.flush()
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
