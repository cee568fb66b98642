"""From a torch module to an ONNX graph."""

import io
import warnings
from collections.abc import Mapping

import torch

OPSET = 17


def onnx_graph(module: torch.nn.Module, inputs: Mapping[str, torch.Tensor], axes: Mapping[str, str]) -> bytes:
    """`axes` names the first axis, which may vary, of every input and then of every output."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's; the callers compare its graph with torch on other sizes
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type,unused-ignore]
            input_names=list(inputs),
            output_names=[name for name in axes if name not in inputs],
            dynamic_axes={name: {0: axis} for name, axis in axes.items()},
            opset_version=OPSET,
            dynamo=False,  # the newer exporter cannot write opset 17, nor a GRU of any length
        )
    return file.getvalue()
