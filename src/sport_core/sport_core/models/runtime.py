"""Runs an ONNX file on the fastest runtime that is installed."""

import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sport_core.errors import InputError

Tensor = NDArray[np.float32]
Infer = Callable[[Tensor], Tensor]

PROVIDERS = {
    "tensorrt": "TensorrtExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "onnxruntime": "CPUExecutionProvider",
}
FASTEST_FIRST = ("tensorrt", "cuda", "openvino", "onnxruntime")
LARGEST_INPUT_PX = 1280
MOST_SHAPES = 6


def load(path: Path, runtime: str = "auto", threads: int = 0, any_size: bool = True) -> tuple[str, Infer]:
    """The runtime's name, and a function from the model's input to its first output."""
    for name in FASTEST_FIRST if runtime == "auto" else (runtime,):
        try:
            infer = (
                _openvino(path, threads)
                if name == "openvino"
                else _onnxruntime(path, name, threads, any_size)
            )
        except Exception as error:  # each runtime has errors of its own
            cause = f"cannot be run by {name}: {' '.join(str(error).split())[:300]}"
            if runtime != "auto" or name == FASTEST_FIRST[-1]:
                raise InputError(path, cause) from None
            print(f"{path}: {cause}", file=sys.stderr)  # as when TensorRT lacks an operator
            continue
        if infer is not None:
            return name, infer
    raise InputError(f"runtime {runtime}", 'not available here; pip install ".[vision]" brings the CPU ones')


def _openvino(path: Path, threads: int) -> Infer | None:
    if find_spec("openvino") is None:
        return None
    # Importing OpenVINO's converter sends a usage report; without it, the rest still works.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    config = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
    request = openvino.Core().compile_model(path, "CPU", config).create_infer_request()
    return lambda images: np.asarray(request.infer([images], share_inputs=True)[0])


def _onnxruntime(path: Path, name: str, threads: int, any_size: bool) -> Infer | None:
    if find_spec("onnxruntime") is None:
        return None
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    if PROVIDERS[name] not in onnxruntime.get_available_providers():
        return None
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    start = partial(
        onnxruntime.InferenceSession, str(path), options, providers=_providers(path, name, any_size)
    )
    session = start()
    if PROVIDERS[name] not in session.get_providers():  # built in, but its libraries are missing
        return None
    input_name = session.get_inputs()[0].name
    session_for = _one_for_each_shape(session, start) if name == "cuda" else lambda _: session
    return lambda images: np.asarray(session_for(images.shape).run(None, {input_name: images})[0])


def _one_for_each_shape(first: Any, start: Callable[[], Any]) -> Callable[[tuple[int, ...]], Any]:
    """On CUDA, ONNX Runtime plans every convolution anew when the shape changes, and crops change often."""
    kept: dict[tuple[int, ...], Any] = {}  # the least recently used comes first

    def session_for(shape: tuple[int, ...]) -> Any:
        if shape in kept or len(kept) == MOST_SHAPES:
            kept[shape] = kept.pop(shape if shape in kept else next(iter(kept)))
        else:
            kept[shape] = start() if kept else first
        return kept[shape]

    return session_for


def _providers(path: Path, name: str, any_size: bool) -> list[Any]:
    # An exhaustive search for convolution algorithms would stall on every new size of crop.
    cuda = PROVIDERS["cuda"], {"cudnn_conv_algo_search": "HEURISTIC"}
    # One profile for all sizes of crop, so that the engine is built once and then read from disk.
    sides_px = {"min": 32, "opt": 320, "max": LARGEST_INPUT_PX} if any_size else {}
    tensorrt = (
        PROVIDERS["tensorrt"],
        {
            "trt_fp16_enable": True,
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": str(path.parent),
            **{f"trt_profile_{kind}_shapes": f"images:1x3x{px}x{px}" for kind, px in sides_px.items()},
        },
    )
    chain: list[Any] = [tensorrt, cuda, PROVIDERS["onnxruntime"]]
    return chain[list(PROVIDERS).index(name) :]
