"""The one place where onnxruntime is started."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

_LOG_ONLY_FATAL = 4  # its errors are raised too


def open_session(content: bytes, *, threads: int | None = None, optimize: bool = True) -> InferenceSession:
    """Load an ONNX graph on the CPU. With no `threads`, a call uses one for each core."""
    # onnxruntime reports usage to Microsoft by default, and has no switch narrower than the process. The variable
    # counts only before it is imported; the call serves a program that has imported it already.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.log_severity_level = _LOG_ONLY_FATAL
    options.add_session_config_entry("session.force_spinning_stop", "1")  # threads spin only inside a call
    if not optimize:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
