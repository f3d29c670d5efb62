"""Runs a torch module on the fastest path there is: OpenVINO on a CPU, torch on CUDA."""

import hashlib
import logging
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scene_describer.core.arrays import Array
from scene_describer.core.downloads import cache_folder
from scene_describer.core.errors import InputError

Runner = Callable[..., Sequence[Array]]
DEVICES = ("auto", "cpu", "cpu-bf16", "cpu-fp32", "cpu-torch", "cuda")

_log = logging.getLogger(__name__)


def resolve_device(device: str) -> str:
    if device not in DEVICES:
        raise InputError(f"unknown device '{device}'; choose from {', '.join(DEVICES)}")
    if device in ("auto", "cuda") and _has_cuda():
        return "cuda"
    if device == "cuda":
        raise InputError("device 'cuda' needs an NVIDIA GPU and a CUDA build of torch; use 'auto' or 'cpu'")
    if device == "cpu-bf16" and _native_precision() != "bf16":
        raise InputError("device 'cpu-bf16' needs a processor with bf16; use 'auto' or 'cpu'")
    if device == "auto":
        return "cpu" if find_spec("openvino") else "cpu-torch"
    return device


def compile_module(
    build: Callable[[], Any], example: Sequence[Array], sources: Sequence[Path], device: str
) -> Runner:
    """The module that `build` makes, for inputs shaped like `example`.

    A conversion is cached until one of its `sources` changes, so later starts never import torch.
    """
    device = resolve_device(device)
    if device in ("cuda", "cpu-torch"):
        return _torch_runner(build(), device.removesuffix("-torch"))
    openvino = import_openvino()
    digest = hashlib.sha256(repr((openvino.__version__, [array.shape for array in example])).encode())
    for source in sources:
        digest.update(source.read_bytes())
    converted = cache_folder() / "openvino" / digest.hexdigest()[:24] / "model.xml"
    if not converted.exists():
        _convert(build(), example, converted)
    precision = "f32" if device == "cpu-fp32" else _native_precision()
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "ENABLE_CPU_PINNING": "NO",
        "INFERENCE_PRECISION_HINT": precision,
        # A compiled network keeps its precision, and the cache may have come from another processor.
        "CACHE_DIR": str(converted.with_name(precision)),
    }
    request = openvino.Core().compile_model(converted, "CPU", settings).create_infer_request()
    return lambda *inputs: request.infer(list(inputs)).to_tuple()


def has_fast_int8() -> bool:
    """Whether the processor has VNNI. Without it, 8-bit products overflow and are no faster than fp32."""
    features = Path("/proc/cpuinfo")
    return features.exists() and "_vnni" in features.read_text()


def has_bfloat16() -> bool:
    """Whether the processor does it natively. Emulated, it is three times slower than fp32."""
    import torch

    return torch.cpu._is_avx512_bf16_supported()


def _native_precision() -> str:
    return import_openvino().Core().get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()


def _has_cuda() -> bool:
    if not any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/nvmap", "/dev/dxg")):
        return False  # Spares a machine without a GPU the import of torch.
    import torch

    return torch.cuda.is_available()


@cache
def import_openvino() -> Any:
    # OpenVINO reports every import to Intel unless this package fails to load.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def _convert(module: Any, example: Sequence[Array], target: Path) -> None:
    import torch

    _log.info("Tuning the network for this image shape; this happens once.")
    openvino = import_openvino()
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # Tracing warns that shapes become fixed, which is the intent.
        traced = torch.jit.trace(module, tuple(map(torch.from_numpy, example)), check_trace=False)
        model = openvino.convert_model(
            traced,
            example_input=tuple(map(torch.from_numpy, example)),
            input=[list(array.shape) for array in example],
        )
    target.parent.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent.parent) as scratch:
        openvino.save_model(model, Path(scratch) / target.name, compress_to_fp16=True)
        target.parent.mkdir(exist_ok=True)
        for suffix in (".bin", ".xml"):  # The .xml goes last: it marks the pair as whole.
            (Path(scratch) / target.name).with_suffix(suffix).replace(target.with_suffix(suffix))


def _torch_runner(module: Any, device: str) -> Runner:
    import torch

    module.to(device)

    def run(*inputs: Array) -> list[Array]:
        with torch.inference_mode():
            return [
                output.cpu().numpy() for output in module(*(torch.tensor(x, device=device) for x in inputs))
            ]

    return run
