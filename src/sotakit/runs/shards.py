"""One job's share of the papers, in an array of jobs."""

import hashlib
import re
from typing import NamedTuple

from sotakit.errors import SotakitError

MOST_SHARDS = 1_000_000


class Shard(NamedTuple):
    number: int  # from 1
    of: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        """0 is another name for the last shard, since job arrays count from 0 or from 1."""
        match = re.fullmatch(r"\s*([0-9]{1,7})\s*/\s*([0-9]{1,7})\s*", text)
        number, of = map(int, match.groups()) if match else (0, 0)
        if not 0 < of <= MOST_SHARDS or number > of:
            raise SotakitError(f"--shard is {text!r}. Give I/N, such as 3/10: I up to N, and N up to a million.")
        return cls(number or of, of)

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    def holds(self, paper_id: str) -> bool:
        """By the id alone, so that a paper stays in its shard when others are added."""
        return int.from_bytes(hashlib.sha256(paper_id.encode()).digest()[:8]) % self.of == self.number - 1
