"""ONNX Runtime sessions that share few cores politely."""

import os
from pathlib import Path

import onnxruntime


def open_session(path: Path | str, threads: int | None = None) -> onnxruntime.InferenceSession:
    """Load a model on the CPU, by default with a thread for each core up to four."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(4, len(os.sched_getaffinity(0)))
    # Threads that spin while they wait starve the language model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
