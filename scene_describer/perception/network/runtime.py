"""Runs a torch module on the fastest path there is: OpenVINO on a CPU, torch on CUDA."""

import ctypes
import gc
import hashlib
import logging
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from scene_describer.core.arrays import Array
from scene_describer.core.checksums import is_intact, record_checksum
from scene_describer.core.downloads import cache_folder, is_writable
from scene_describer.core.errors import InputError

Runner = Callable[..., Sequence[Array]]
DEVICES = ("auto", "cpu", "cpu-bf16", "cpu-fp32", "cpu-torch", "cuda")
MAX_INSTRUCTIONS = "ONEDNN_MAX_CPU_ISA"
"""The environment variable that holds OpenVINO to an older instruction set."""

_CONVERTED = ("model.xml", "model.bin")

_log = logging.getLogger(__name__)


def resolve_device(device: str) -> str:
    if device not in DEVICES:
        raise InputError(f"unknown device '{device}'; choose from {', '.join(DEVICES)}")
    if device in ("auto", "cuda") and _has_cuda():
        if not (fault := _cuda_fault()):
            return "cuda"
        if device == "cuda":
            raise InputError(f"device 'cuda': {fault}")
    if device == "cuda":
        raise InputError("device 'cuda' needs an NVIDIA GPU and a CUDA build of torch; use 'auto' or 'cpu'")
    if device == "cpu-bf16" and _native_precision() != "bf16":
        raise InputError("device 'cpu-bf16' needs a processor with bf16; use 'auto' or 'cpu'")
    if device == "auto":
        return "cpu" if find_spec("openvino") else "cpu-torch"
    return device


def compile_module(
    build: Callable[[], Any],
    example: Sequence[Array],
    sources: Sequence[Path],
    device: str,
    fingerprint: str = "",
) -> Runner:
    """The module that `build` makes, for inputs shaped like `example`.

    A conversion is cached until one of its `sources` changes, so later starts never import torch.
    `fingerprint` stands for weights that are too large to read at every start.
    """
    device = resolve_device(device)
    if device in ("cuda", "cpu-torch"):
        return _torch_runner(build(), device.removesuffix("-torch"))
    openvino = import_openvino()
    digest = hashlib.sha256(repr((openvino.__version__, [array.shape for array in example])).encode())
    digest.update(fingerprint.encode())
    for source in sources:
        digest.update(source.read_bytes())
    precision = "f32" if device == "cpu-fp32" else _native_precision()
    folder = cache_folder() / "openvino" / digest.hexdigest()[:24]
    with ExitStack() as scratch:
        if not all(is_intact(folder / name) for name in _CONVERTED):
            if not is_writable(folder):
                _log.warning("%s cannot be written, so every start is slow; set XDG_CACHE_HOME", folder)
                folder = Path(scratch.enter_context(tempfile.TemporaryDirectory()))
            elif any(folder.glob("*.crc32")):
                _log.warning("The tuned network in %s is damaged, and is made again.", folder)
            _convert(build(), example, folder)
            # Otherwise a node would keep up to a gigabyte of torch's freed tensors for as long as it runs.
            gc.collect()
            ctypes.CDLL("libc.so.6").malloc_trim(0)
        request = _compile(folder, precision).create_infer_request()
    return lambda *inputs: request.infer(list(inputs)).to_tuple()


def has_fast_int8() -> bool:
    """Whether the processor has VNNI. Without it, 8-bit products overflow and are no faster than fp32."""
    return _has_cpu_flag("_vnni")


def has_bfloat16() -> bool:
    """Whether the processor does it natively. Emulated, it is three times slower than fp32."""
    return _has_cpu_flag("avx512_bf16")


def _has_cpu_flag(flag: str) -> bool:
    features = Path("/proc/cpuinfo")
    return not _held_to() and features.exists() and flag in features.read_text()


def _held_to() -> str:
    """The instruction set that the user has chosen, if it has neither VNNI nor bf16."""
    chosen = os.environ.get(MAX_INSTRUCTIONS, "").upper()
    return chosen if chosen in ("SSE41", "AVX", "AVX2", "AVX512_CORE") else ""


def _native_precision() -> str:
    if _held_to():
        return "f32"  # OpenVINO would still choose bf16, and then find no kernels for it.
    return import_openvino().Core().get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()


def _has_cuda() -> bool:
    if not any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/nvmap", "/dev/dxg")):
        return False  # Spares a machine without a GPU the import of torch.
    import torch

    return torch.cuda.is_available()


@cache
def _cuda_fault() -> str:
    """torch calls a GPU available even if its build has no kernels for it, as for a GTX 10xx."""
    import torch

    try:
        ones = torch.ones(8, 8, device="cuda")
        (ones @ ones).softmax(0).sum().item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).strip().partition("\n")[0]
        fault = f"this build of torch cannot run on the GPU ({cause}); install one that can, or use the CPU"
        _log.warning("The GPU is not used: %s", fault)
        return fault
    return ""


@cache
def import_openvino() -> Any:
    # OpenVINO reports every import to Intel unless this package fails to load.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


def _compile(folder: Path, precision: str) -> Any:
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "ENABLE_CPU_PINNING": "NO",
        "INFERENCE_PRECISION_HINT": precision,
    }
    if _held_to():  # It would still multiply 8-bit weights with VNNI, and then find no kernels for that.
        settings["DYNAMIC_QUANTIZATION_GROUP_SIZE"] = "0"
    # A compiled network keeps its precision, and the cache may have come from another processor.
    compiled = folder / f"{precision}{_held_to()}"
    intact = {blob for blob in compiled.glob("*.blob") if is_intact(blob)}
    if is_writable(compiled):
        for damaged in set(compiled.glob("*.blob")) - intact:
            damaged.unlink(missing_ok=True)
        settings["CACHE_DIR"] = str(compiled)
    network = import_openvino().Core().compile_model(folder / _CONVERTED[0], "CPU", settings)
    for blob in set(compiled.glob("*.blob")) - intact:
        record_checksum(blob)
    return network


def _convert(module: Any, example: Sequence[Array], folder: Path) -> None:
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
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        try:
            openvino.save_model(model, Path(scratch, _CONVERTED[0]), compress_to_fp16=True)
        except RuntimeError:
            raise InputError(f"the tuned network cannot be written to {folder}; is the disk full?") from None
        for name in _CONVERTED:
            record_checksum(Path(scratch, name))
        for blob in folder.glob("*/*.blob"):  # They may have been compiled from the damaged files.
            blob.unlink(missing_ok=True)
        for file in sorted(Path(scratch).iterdir()):
            file.replace(folder / file.name)


def _torch_runner(module: Any, device: str) -> Runner:
    import torch

    module.to(device)

    def run(*inputs: Array) -> list[Array]:
        with torch.inference_mode():
            return [
                output.cpu().numpy() for output in module(*(torch.tensor(x, device=device) for x in inputs))
            ]

    return run
