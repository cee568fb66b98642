"""Keeps a run under its cost limit: a call starts only if even its longest reply can be paid for."""

import threading

from sotakit.llm.calls import Pending


class Allowance:
    def __init__(self, limit: float | None, spent: float) -> None:
        self.limit, self.spent = limit, spent
        self._held: list[float] = []
        self._changed = threading.Condition()

    def hold(self, worst: float, *, was_counted: bool = False) -> None:
        """Waits while calls in flight may yet turn out cheaper than their worst case."""
        with self._changed:
            self.spent -= worst * was_counted
            while not was_counted and self.limit is not None and self.spent + sum(self._held) + worst > self.limit:
                if self.spent + worst > self.limit:
                    raise Pending(f"the next call could pass --max-cost {self.limit:g}; raise it to go on")
                self._changed.wait()
            self._held.append(worst)

    def settle(self, worst: float, cost: float) -> None:
        with self._changed:
            self._held.remove(worst)
            self.spent += cost
            self._changed.notify_all()
