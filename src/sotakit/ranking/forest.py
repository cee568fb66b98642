"""Boosted trees, run as ONNX."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sotakit.bundles import onnx_session
from sotakit.ranking.features import Columns, matrix_of
from sotakit.ranking.index import Floats


@dataclass
class Forest:
    graph: bytes
    features: list[str]
    _session: Any = field(default=None, repr=False)

    def chances(self, columns: Columns) -> Floats:
        if not columns or not len(next(iter(columns.values()))):
            return np.zeros(0, np.float32)
        return self.chances_of_matrix(matrix_of(columns, self.features))

    def chances_of_matrix(self, matrix: Floats) -> Floats:
        self._session = self._session or onnx_session(self.graph)
        (log_odds,) = self._session.run(None, {"features": matrix})
        chances: Floats = 1 / (1 + np.exp(-log_odds.ravel()))
        return chances
