"""Boosted trees, run as ONNX."""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sotakit.ranking.features import Columns, matrix_of
from sotakit.ranking.index import Floats


@dataclass
class Forest:
    graph: bytes
    features: list[str]
    _session: Any = field(default=None, repr=False)

    def _open(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # papers run in parallel, not trees
        return onnxruntime.InferenceSession(self.graph, options, providers=["CPUExecutionProvider"])

    def chances(self, columns: Columns) -> Floats:
        if not columns or not len(next(iter(columns.values()))):
            return np.zeros(0, np.float32)
        return self.chances_of_matrix(matrix_of(columns, self.features))

    def chances_of_matrix(self, matrix: Floats) -> Floats:
        self._session = self._session or self._open()
        (log_odds,) = self._session.run(None, {"features": matrix})
        chances: Floats = 1 / (1 + np.exp(-log_odds.ravel()))
        return chances
