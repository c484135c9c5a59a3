"""Opens a graph in ONNX Runtime so that all processes share one copy of its weights.

The runtime rearranges weights for the processor as it loads them, into memory of the process's own. Saved in
that form once, they are mapped from the file instead.
"""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from fake_server.priority import interruptible

_GRAPH = "graph.onnx"
_PACKED = "packed-"


def _options() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # One thread: a short text gains little from more, and the user's machine has other work.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and need not be printed as well
    return options


def _load(graph: Path, options: Any) -> Any:
    import onnxruntime

    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _pack(folder: Path, packed: Path) -> None:
    import onnxruntime

    with tempfile.TemporaryDirectory(prefix="packing-", dir=folder, ignore_cleanup_errors=True) as scratch:
        draft = Path(scratch, packed.name)
        draft.mkdir()
        options = _options()
        # The level above this one would tie the graph to this processor.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(draft / _GRAPH)
        options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "data")
        options.add_session_config_entry(
            "session.optimized_model_external_initializers_min_size_in_bytes", "4096"
        )
        options.add_session_config_entry("session.save_external_prepacked_constant_initializers", "1")
        _load(folder / _GRAPH, options)
        draft.rename(packed)


def forget_packed(folder: Path) -> None:
    """The next load packs the weights anew."""
    for packed in folder.glob(f"{_PACKED}*"):
        shutil.rmtree(packed, ignore_errors=True)


def open_session(folder: Path) -> Any:
    import onnxruntime

    packed = folder / f"{_PACKED}{onnxruntime.__version__}"
    # The packed copy only saves memory. A read-only or full disk, or another process that is packing at the
    # same time, must not stop the model.
    with suppress(Exception):
        if not packed.exists():
            _pack(folder, packed)
    if packed.exists():
        try:
            return _load(packed / _GRAPH, _options())
        except Exception:  # The runtime's errors share no narrower base.
            forget_packed(folder)
    return _load(folder / _GRAPH, _options())


def run(session: Any, feed: dict[str, object]) -> Any:
    """The graph's first output. In the background a run gives way to a search, but only once, so it ends."""
    import onnxruntime

    options = onnxruntime.RunOptions()
    with interruptible(lambda: setattr(options, "terminate", True)):
        return session.run(None, feed, options)[0]
    return session.run(None, feed)[0]
