import sys
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from sotakit import api
from sotakit.cli.common import AliasFile, Runs, say


def serve(
    runs: Runs,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="By default, a free one.")] = 0,
    aliases: AliasFile = None,
    browser: Annotated[bool, typer.Option(help="From a terminal, open the address in your browser.")] = True,
) -> None:
    """Review the runs' tables and see their boards, in your browser. Each decision is saved at once."""
    with api.serve(runs, port=port, aliases=aliases) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        say("Open this address. Whoever has it can change the review. Ctrl-C stops the server.")
        if browser and sys.stdout.isatty():
            webbrowser.open(server.url)
        server.wait()
