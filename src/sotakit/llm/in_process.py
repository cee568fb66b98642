"""The backend that runs vLLM in this process. Requests that are waiting together go to it as one batch."""

import importlib.util
import os
import threading
import time
from concurrent.futures import Future
from typing import Any

from sotakit.errors import SotakitError
from sotakit.llm.calls import Overflow, Reply, Request
from sotakit.llm.presets import Preset

_Waiting = tuple[Request, Future[Reply]]


class VllmBackend:
    def __init__(self, preset: Preset, window: int | None) -> None:
        if importlib.util.find_spec("vllm") is None:
            raise SotakitError("--backend vllm needs the vllm extra. In a checkout, run: pip install '.[vllm]'")
        self.preset = preset
        self.arguments = preset.vllm | ({"max_model_len": window} if window else {})
        self.sampling = dict(preset.parameters)
        # A server takes these in its requests, but here they belong to the chat template.
        self.template = dict(self.sampling.pop("chat_template_kwargs", {}))
        if "reasoning_effort" in self.sampling:
            self.template["reasoning_effort"] = self.sampling.pop("reasoning_effort")
        self._engine: Any = None
        self._failure: SotakitError | None = None
        self._waiting: list[_Waiting] = []
        self._lock, self._engine_turn = threading.Lock(), threading.Lock()

    def identity(self) -> dict[str, Any]:
        return self.preset.identity(self.arguments)

    def _start(self) -> Any:
        """On first use: by then the readers' processes have been forked, and a cached run never loads the model."""
        if self._engine is None:
            os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
            os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")
            os.environ.setdefault("VLLM_ENABLE_V1_MULTIPROCESSING", "0")  # forking a process with threads is unsafe
            from vllm import LLM

            self._engine = LLM(model=self.preset.name, **self.arguments)
        return self._engine

    def _sampling(self, request: Request) -> Any:
        from vllm import SamplingParams
        from vllm.sampling_params import StructuredOutputsParams

        forms: dict[str, dict[str, Any]] = {"schema": {"json": request.schema}, "json": {"json_object": True}}
        form = forms.get(request.reply_format)
        asked = {"temperature": request.temperature or 0, "max_tokens": request.reply_tokens}
        structure = StructuredOutputsParams(**form) if form else None
        return SamplingParams(**self.sampling | asked, structured_outputs=structure)

    def _fitting(self, waiting: list[_Waiting]) -> list[_Waiting]:
        """One prompt that is too long would fail the whole batch, so it is turned away first."""
        engine = self._start()
        window = engine.llm_engine.model_config.max_model_len
        for request, future in waiting:
            tokens = engine.get_tokenizer().apply_chat_template(
                request.messages, tokenize=True, add_generation_prompt=True, return_dict=False
            )
            if len(tokens) >= window:
                future.set_exception(Overflow(f"the prompt has {len(tokens)} tokens, the window {window}", window))
        return [(request, future) for request, future in waiting if not future.done()]

    def _generate(self, waiting: list[_Waiting]) -> None:
        if not (waiting := self._fitting(waiting)):
            return
        started = time.monotonic()
        conversations = [request.messages for request, _ in waiting]
        sampling = [self._sampling(request) for request, _ in waiting]
        template = {"chat_template_kwargs": self.template} if self.template else {}
        outputs = self._engine.chat(conversations, sampling, use_tqdm=False, **template)
        seconds = round(time.monotonic() - started, 3)
        for (request, future), output in zip(waiting, outputs, strict=True):
            choice = output.outputs[0]
            counts = len(output.prompt_token_ids), len(choice.token_ids), output.num_cached_tokens or 0
            future.set_result(Reply(choice.text, choice.finish_reason, None, *counts, request.reply_format, seconds))

    def complete(self, request: Request) -> Reply:
        future: Future[Reply] = Future()
        with self._lock:
            self._waiting.append((request, future))
        with self._engine_turn:
            if not future.done() and self._failure is None:
                try:
                    self._start()
                    with self._lock:
                        waiting, self._waiting = self._waiting, []
                    self._generate(waiting)
                except Exception as error:
                    self._failure = SotakitError(
                        f"vLLM cannot run {self.preset.name} ({str(error)[:400]}). Check the model's name, "
                        "or set the engine's arguments under [vllm] in a preset file."
                    )
        if self._failure and not future.done():
            raise self._failure
        return future.result()

    def close(self) -> None:
        self._failure = self._failure or SotakitError("the run has stopped")
        self._engine = None
