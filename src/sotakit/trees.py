"""Boosted trees, run as ONNX."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sotakit.bundles import onnx_session


@dataclass
class Trees:
    graph: bytes
    features: list[str]
    _session: Any = field(default=None, repr=False)

    def probabilities(self, matrix: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each row of a matrix whose columns are the `features`."""
        self._session = self._session or onnx_session(self.graph)
        (log_odds,) = self._session.run(None, {"features": matrix})
        found: NDArray[np.float32] = 1 / (1 + np.exp(-log_odds.ravel()))
        return found
