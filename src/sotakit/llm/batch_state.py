"""A run's batches.json: the requests that await a reply, and what earlier errors have taught."""

import json
from pathlib import Path

from pydantic import BaseModel

from sotakit.errors import SotakitError
from sotakit.files import write_whole
from sotakit.llm.chat import Dialect
from sotakit.versions import StoredFormat

FORMAT = StoredFormat("list of batches", version=1)
Costs = dict[str, float]  # requests by their keys, with the most that each can cost


class BatchState(BaseModel):
    batches: dict[str, Costs]  # by the batch's id at the Batch API
    too_long: dict[str, int | None]  # requests that overflowed, with the window if the server told it
    dialect: Dialect | None = None
    tokens: dict[str, int] = {}  # of each batch's prompts
    token_cap: int | None = None  # how many tokens the account may have in open batches
    awaited: Costs = {}  # written by --requests, and not yet answered
    written: list[str] = []  # every request that --requests has ever written

    @classmethod
    def load(cls, path: Path) -> "BatchState":
        if not path.exists():
            return cls(batches={}, too_long={})
        try:
            return cls.model_validate(FORMAT.opened(json.loads(path.read_bytes()), path))
        except (ValueError, KeyError, TypeError) as error:
            cause = str(error).partition("\n")[0]
            raise SotakitError(f"{path}: damaged ({cause}). Restore it, or delete it to submit anew.") from error

    def save(self, path: Path) -> None:
        batches = {name: dict(requests) for name, requests in self.batches.items() if requests}
        tokens = {name: count for name, count in self.tokens.items() if name in batches}
        state = self.model_copy(update={"batches": batches, "tokens": tokens}).model_dump()
        write_whole(path, json.dumps(FORMAT.stamped(state)))
