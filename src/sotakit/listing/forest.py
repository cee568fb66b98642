"""The listing model's trees, which take their features as named columns."""

import numpy as np

from sotakit.listing.features import Columns, matrix_of
from sotakit.listing.term_index import Floats
from sotakit.trees import Trees


class Forest(Trees):
    def predict(self, columns: Columns) -> Floats:
        if not columns or not len(next(iter(columns.values()))):
            return np.zeros(0, np.float32)
        return self.probabilities(matrix_of(columns, self.features))
