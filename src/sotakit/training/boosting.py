"""Fits boosted trees with LightGBM and exports them to ONNX."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sotakit.errors import SotakitError
from sotakit.listing.forest import Forest
from sotakit.listing.term_index import Floats

try:
    import lightgbm
    from onnx import TensorProto, helper
except (ImportError, OSError) as error:
    raise SotakitError(
        f"training cannot start ({error}). In a checkout, run: pip install '.[train]'. "
        "LightGBM also needs OpenMP (libgomp1 on Debian, libomp on macOS)."
    ) from error

_EXPORT_TOLERANCE = 1e-3
_ROWS_FOR_THREADS = 50_000  # with fewer, threads mostly wait for one another, and on a busy machine for minutes


@dataclass(frozen=True, slots=True)
class Recipe:
    trees: int
    leaves: int
    rate: float
    min_leaf: int
    negatives: float = 1.0  # the share of negative rows that is kept, with its weight raised to match
    features: float = 0.5  # the share of them that each tree may use
    random_splits: bool = False  # needs more trees, and fits few papers better


def _float32_at_most(threshold: float) -> float:
    """Features are float32, so `x <= threshold` must split them in the same place after rounding."""
    rounded = np.float32(np.clip(threshold, -3e38, 3e38))
    return float(rounded if float(rounded) <= threshold else np.nextafter(rounded, np.float32(-np.inf)))


def _to_onnx(dump: dict[str, Any], width: int) -> bytes:
    nodes: list[tuple[int, int, int, str, float, int, int, int]] = []
    leaves: list[tuple[int, int, float]] = []
    for tree, info in enumerate(dump["tree_info"]):
        queue = [info["tree_structure"]]
        for number, node in enumerate(queue):
            if "leaf_value" in node:
                nodes.append((tree, number, 0, "LEAF", 0.0, 0, 0, 0))
                leaves.append((tree, number, float(node["leaf_value"])))
                continue
            # Where training saw no NaN, LightGBM reads one as zero.
            missing_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
            split = (node["split_feature"], "BRANCH_LEQ", _float32_at_most(node["threshold"]))
            nodes.append((tree, number, *split, len(queue), len(queue) + 1, int(missing_left)))
            queue += [node["left_child"], node["right_child"]]
    names = ("treeids", "nodeids", "featureids", "modes", "values", "truenodeids", "falsenodeids")
    columns = zip((*names, "missing_value_tracks_true"), zip(*nodes, strict=True), strict=True)
    attributes: dict[str, Any] = {f"nodes_{name}": list(column) for name, column in columns}
    columns = zip(("treeids", "nodeids", "weights"), zip(*leaves, strict=True), strict=True)
    attributes |= {f"target_{name}": list(column) for name, column in columns}
    operator = helper.make_node(
        "TreeEnsembleRegressor", ["features"], ["log_odds"], domain="ai.onnx.ml", n_targets=1,
        target_ids=[0] * len(leaves), **attributes,
    )  # fmt: skip
    graph = helper.make_graph(
        [operator],
        "forest",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, width])],
        [helper.make_tensor_value_info("log_odds", TensorProto.FLOAT, [None, 1])],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString())


def boosted(matrix: Floats, targets: Floats, weights: Floats, recipe: Recipe, jobs: int) -> lightgbm.Booster:
    parameters = {
        "objective": "cross_entropy",
        "num_leaves": recipe.leaves,
        "learning_rate": recipe.rate,
        "min_data_in_leaf": max(1, min(recipe.min_leaf, len(targets) // 20)),
        "lambda_l2": min(10, len(targets) / 100),
        "max_delta_step": 3,
        "feature_fraction": recipe.features,
        "extra_trees": recipe.random_splits,
        "max_bin": 63,
        "num_threads": jobs if len(targets) >= _ROWS_FOR_THREADS else 1,
        "deterministic": True,
        "force_col_wise": True,
        "seed": 0,
        "verbose": -1,
    }
    return lightgbm.train(parameters, lightgbm.Dataset(matrix, targets, weight=weights), recipe.trees)


def exported(booster: lightgbm.Booster, features: list[str], matrix: Floats) -> Forest:
    """Checked against LightGBM's own predictions for some rows of `matrix`."""
    graph = _to_onnx(booster.dump_model(), len(features))
    sample = matrix[:: max(1, len(matrix) // 2000)]
    gap = np.abs(Forest(graph, features).probabilities(sample) - booster.predict(sample)).max()
    if not gap <= _EXPORT_TOLERANCE:
        raise SotakitError(f"the ONNX export differs from the trained trees by {gap:.4f}. Please report this.")
    return Forest(graph, features)


def fit(features: list[str], matrix: Floats, targets: Floats, weights: Floats, recipe: Recipe, jobs: int) -> Forest:
    return exported(boosted(matrix, targets, weights, recipe, jobs), features, matrix)
