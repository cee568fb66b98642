from typing import Any

from sotakit import api
from sotakit.cli.common import ArxivUrl, AsJson, Bundle, Grobid, Inputs, Jobs, exit_for, print_json, say, show
from sotakit.cli.flags import with_flags
from sotakit.llm.options import LLMOptions


@with_flags(LLMOptions, "context", "context_tokens", "model", "base_url", "api_key_env", "window", "tokenizer")
def context(
    inputs: Inputs,
    jobs: Jobs = None,
    bundle: Bundle = None,
    grobid: Grobid = None,
    arxiv_url: ArxivUrl = None,
    as_json: AsJson = False,
    **llm: Any,
) -> None:
    """Show what an LLM would be shown of each paper."""
    from sotakit.output.llm_text import context_text

    failed = []
    for shown in api.context(inputs, jobs=jobs, bundle=bundle, grobid=grobid, arxiv_url=arxiv_url, **llm):
        failed.append(bool(shown["error"]))
        if shown["error"]:
            say(f"failed: {shown['error']}")
        elif as_json:
            print_json(shown)
        else:
            show(context_text(shown))
        for warning in shown["warnings"]:
            say(f"warning: {shown['paper']}: {warning}")
    exit_for(failed)
