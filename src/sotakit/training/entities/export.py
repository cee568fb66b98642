"""The int8 graph of a trained network, and its check against torch."""

import logging
import re
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from sotakit.bundles import onnx_session
from sotakit.errors import SotakitError
from sotakit.taggers.entities import tagger
from sotakit.taggers.entities.windows import Window
from sotakit.training.entities.network import Network
from sotakit.training.exporting import onnx_graph

_AXES = {"tokens": "tokens", "shapes": "tokens", "marks": "tokens", "first": "spans", "last": "spans"}
_TOLERANCE = 2e-3


def _tensors(window: Window) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(values) for name, values in window.inputs.items()}


def in_torch(network: Network) -> tagger.Network:
    def run(window: Window) -> NDArray[np.float32]:
        with torch.inference_mode():
            probabilities: NDArray[np.float32] = network(**_tensors(window)).numpy()
        return probabilities

    return run


def _shorten_names(graph: onnx.GraphProto) -> None:
    """The tracer's names are module paths, and weigh a third of a megabyte."""
    if any(attribute.HasField("g") for node in graph.node for attribute in node.attribute):
        return  # a subgraph refers to them
    names = {value.name: value.name for value in (*graph.input, *graph.output)} | {"": ""}
    del graph.value_info[:]
    for weights in graph.initializer:
        weights.name = names.setdefault(weights.name, f"v{len(names)}")
    for node in graph.node:
        node.name = ""
        for listed in (node.input, node.output):
            listed[:] = [names.setdefault(name, f"v{len(names)}") for name in listed]


def _quantised(graph: bytes, labels: int) -> bytes:
    from onnxruntime.quantization import quantize_dynamic

    model = onnx.load_from_string(graph)
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = labels
    small = [node.name for node in model.graph.node if re.search(r"cues|/head/(?!neighbours|parts)", node.name)]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "int8.onnx")
        logging.disable(logging.WARNING)  # it advises a preprocessing step that onnxruntime repeats on loading
        try:
            # Seven-bit weights, since eight overflow on processors without VNNI.
            quantize_dynamic(model, path, ["MatMul", "Gather"], True, reduce_range=True, nodes_to_exclude=small)
        finally:
            logging.disable(logging.NOTSET)
        model = onnx.load(path)
    _shorten_names(model.graph)
    data: bytes = model.SerializeToString()
    return data


def int8_graph(network: Network, windows: list[Window], encoder: str) -> bytes:
    """Before it is quantised, the graph must agree with torch on each of `windows`."""
    try:
        graph = onnx_graph(network, _tensors(windows[0]), _AXES | {"chances": "spans"})
        exported, original = tagger.run_by(onnx_session(graph)), in_torch(network)
        gap = max(float(np.abs(exported(window) - original(window)).max()) for window in windows)
    except Exception as error:  # the exporter and onnxruntime raise nothing narrower
        raise SotakitError(f"{encoder}: cannot be exported to ONNX ({error!r:.300}). Try another --encoder.") from error
    if not gap <= _TOLERANCE:
        raise SotakitError(f"{encoder}: its ONNX graph differs from torch by {gap:.3g}. Try another --encoder.")
    return _quantised(graph, network.head.out.out_features)
