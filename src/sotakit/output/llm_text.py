"""Contexts, calls and costs as plain text."""

from collections.abc import Mapping
from typing import Any

from sotakit.output.figures import dollars

Record = Mapping[str, Any]


def _dollars(cost: float | None) -> str:
    return dollars(cost, "price unknown")


def context_text(shown: Record) -> str:
    cut = ", cut to the budget" if shown["truncated"] else ""
    return f"== {shown['paper']}: {shown['tokens']:,} tokens ({shown['tokenizer']}){cut}\n{shown['text']}\n"


def forecast_text(forecast: Record) -> str:
    lines = [f"== The prompt for {forecast['paper']}", forecast["prompt"], ""] if forecast["prompt"] else []
    lines += [
        f"== {forecast['papers']:,} paper(s): {forecast['calls']:,} call(s), "
        f"{forecast['prefiltered']:,} prefiltered, {len(forecast['failed']):,} failed",
        f"Prompts: {forecast['prompt_tokens']:,} tokens ({forecast['tokenizer']})",
        f"Replies: about {forecast['usual_reply_tokens']:,} tokens, at most {forecast['max_reply_tokens']:,}",
    ]
    if forecast["cost"] is None:
        return "\n".join([*lines, "Cost: the model's preset has no prices"])
    cost = f"Cost: about {_dollars(forecast['cost'])}, at most {_dollars(forecast['max_cost'])}"
    return "\n".join([*lines, f"{cost}; repair requests add to that, and cached replies are free"])


def usage_text(usage: Record) -> str | None:
    if not (usage.get("calls") or usage.get("cached_calls")):
        return None
    tokens = f"{usage['prompt_tokens']:,} prompt and {usage['reply_tokens']:,} reply tokens"
    return f"{usage['calls']:,} call(s), {usage['cached_calls']:,} from the cache; {tokens}; {_dollars(usage['cost'])}"


def call_text(call: Record, *, in_full: bool) -> str:
    reply = call["reply"]
    facts = [f"{call['paper']}: {call['purpose']}, part {call['part'] + 1}, sample {call['sample'] + 1}"]
    if reply:
        facts += [f"{reply['prompt_tokens']} + {reply['reply_tokens']} tokens", f"{reply['seconds']:.1f} s"]
        facts += ["cached" if call["cached"] else _dollars(call["cost"]), str(reply["finish_reason"])]
    if call["error"]:
        facts.append(f"error: {call['error']}")
    line = "; ".join(facts)
    if not in_full:
        return line
    turns = [f"-- {message['role']}\n{message['content']}" for message in call["messages"]]
    return "\n".join([f"== {line}", *turns, *([f"-- reply\n{reply['text']}"] if reply else []), ""])
