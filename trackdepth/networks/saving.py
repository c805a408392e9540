"""Between a torch module and a model file."""

from __future__ import annotations

import copy
import io
import json
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper

from trackdepth.errors import TrackdepthError
from trackdepth.models import file
from trackdepth.models.file import ModelFile, ModelHeader
from trackdepth.networks.network import Network, build_network

ONNX_OPSET = 17
_WIDENED = ":float32"  # ends the name of a weight once the graph has cast it


def save_network(network: Network, path: Path, *, task: str, training: dict[str, Any] | None = None) -> None:
    """Write a model file, rounding the weights to float16. `task` names the training task that fine-tunes it."""
    network = copy.deepcopy(network).cpu().eval()
    model = _trace(network)
    _add_weights(model.graph, network)
    header = ModelHeader(network.architecture, network.options, task, network.parameter_count, training or {})
    fields = {f"{file.HEADER_KEY}_format": file.FORMAT_VERSION} | asdict(header)
    # Metadata is serialised last, so the value of its last entry ends the file.
    helper.set_model_props(model, {file.HEADER_KEY: json.dumps(fields), file.CHECKSUM_KEY: "0" * file.CHECKSUM_BYTES})
    content = model.SerializeToString()
    path.write_bytes(content[: -file.CHECKSUM_BYTES] + file.checksum(content))


def load_network(model: ModelFile) -> Network:
    """The file's network in float32, on the CPU and in evaluation mode."""
    network = build_network(model.header.architecture, model.header.options)
    stored = onnx.load_model_from_string(model.content).graph.initializer
    try:
        network.load_state_dict({weight.name: torch.tensor(numpy_helper.to_array(weight)) for weight in stored})
    except RuntimeError as error:
        raise TrackdepthError(
            f"The weights in {model.path} do not fit this trackdepth's {network.architecture!r} network. "
            "Use the version that trained it, or train it again."
        ) from error
    return network.eval()


def _trace(network: Network) -> onnx.ModelProto:
    """The network's graph, in which each weight is still an input, named as in the state dict."""
    inputs = network.example_inputs()
    free_axes = {
        name: {axis: f"{name}_{axis}" for axis in range(tensor.ndim) if axis != _channel_axis(tensor)}
        for name, tensor in inputs.items()
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but its successor needs onnxscript and renames the weights.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes=free_axes,
            opset_version=ONNX_OPSET,
            export_params=False,
            keep_initializers_as_inputs=True,  # or equal weights are merged
            do_constant_folding=False,
            dynamo=False,
        )
    return onnx.load_model_from_string(buffer.getvalue())


def _channel_axis(tensor: torch.Tensor) -> int:
    return tensor.ndim - 1 if tensor.dtype == torch.uint8 else 1


def _add_weights(graph: onnx.GraphProto, network: Network) -> None:
    """Store the weights as float16, each behind a cast that onnxruntime folds away as it loads the graph."""
    weights = network.state_dict()
    floats = [name for name, weight in weights.items() if weight.is_floating_point()]
    for name, weight in weights.items():
        stored = weight.half() if name in floats else weight
        if not stored.isfinite().all():
            raise TrackdepthError(f"Training diverged: {name} is not finite in float16. Lower the learning rate.")
        graph.initializer.append(numpy_helper.from_array(stored.numpy(), name))
    for argument in [argument for argument in graph.input if argument.name in weights]:
        graph.input.remove(argument)
    for node in graph.node:
        node.input[:] = [name + _WIDENED if name in floats else name for name in node.input]
    for name in floats:
        graph.node.insert(0, helper.make_node("Cast", [name], [name + _WIDENED], to=onnx.TensorProto.FLOAT))
