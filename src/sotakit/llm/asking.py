"""Gets a reply that holds an answer: not a refusal, and not reasoning that used up all the room."""

from dataclasses import replace
from typing import Any

from sotakit.errors import PaperFailure
from sotakit.llm.calls import Overflow, Reply, Request
from sotakit.llm.client import Client
from sotakit.llm.replies import final_answer

_GROWTH, _LEAST_GROWTH = 4, 1.5  # of the room for a reply, when it is asked for again


def _is_all_reasoning(reply: Reply) -> bool:
    return reply.finish_reason == "length" and not final_answer(reply.text).strip()


def _unrefused(reply: Reply) -> Reply:
    if reply.refusal or reply.finish_reason == "content_filter":
        raise PaperFailure(f"the model refused to answer ({reply.refusal or 'content filter'!s:.200})")
    return reply


def _out_of_room(request: Request) -> str:
    return (
        f"the model's reply was cut off at {request.reply_tokens} tokens before its answer began, as when reasoning "
        "uses them up. Raise --reply-tokens, or lower --reasoning-effort"
    )


def answer_to(
    client: Client, request: Request, *, window: int | None, may_grow: bool, **about: Any
) -> tuple[Request, Reply]:
    """The reply, with the request that got it. If `may_grow`, a model that only reasoned is given more room, once.

    `about` goes into the log of calls. A reply that fails here does not stay in the cache.
    """
    sent = [request]
    try:
        reply = _unrefused(client.ask(request, **about))
        room = request.reply_tokens * _GROWTH
        room = room if window is None else min(room, window - request.prompt_tokens)
        if _is_all_reasoning(reply) and may_grow and room >= request.reply_tokens * _LEAST_GROWTH:
            sent.append(replace(request, reply_tokens=room))
            try:
                reply = _unrefused(client.ask(sent[-1], **about))
            except Overflow:
                raise PaperFailure(_out_of_room(request)) from None
        if _is_all_reasoning(reply):
            raise PaperFailure(_out_of_room(sent[-1]))
    except PaperFailure:
        client.forget(sent)
        raise
    return sent[-1], reply
