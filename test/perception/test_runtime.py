import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from scene_describer.core.errors import InputError
from scene_describer.perception.network import runtime
from scene_describer.perception.network.runtime import compile_module

INPUT = np.random.default_rng(0).normal(size=(8, 64)).astype(np.float32)


class Layer(torch.nn.Linear):
    def forward(self, inputs):
        return (super().forward(inputs),)


@pytest.fixture
def layer(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    torch.manual_seed(0)
    return Layer(64, 64).requires_grad_(False).half().float()  # The cache keeps weights in 16 bits.


def output_of(build, device):
    return compile_module(build, [INPUT], [], device)(INPUT)[0]


def test_a_later_start_builds_nothing_and_survives_a_compiled_file_that_was_cut_short(layer, tmp_path):
    first = output_of(lambda: layer, "cpu")
    assert np.array_equal(output_of(pytest.fail, "cpu"), first)
    (compiled,) = tmp_path.rglob("*.blob")
    half = compiled.read_bytes()[: compiled.stat().st_size // 2]
    compiled.unlink()
    compiled.write_bytes(half)
    assert np.array_equal(output_of(pytest.fail, "cpu"), first)


def test_fp32_stays_exact_after_a_coarser_precision_was_cached(layer):
    output_of(lambda: layer, "cpu")
    exact = layer(torch.from_numpy(INPUT))[0].numpy()
    assert output_of(pytest.fail, "cpu-fp32") == pytest.approx(exact, abs=1e-5)


@pytest.mark.parametrize("name", ["model.bin", "model.xml", "*.blob", "model.bin.crc32"])
def test_a_cached_file_with_changed_bytes_is_made_again(layer, tmp_path, name):
    first = output_of(lambda: layer, "cpu")
    (file,) = tmp_path.rglob(name)
    content = file.read_bytes()
    file.unlink()
    file.write_bytes(content[: len(content) // 4] + bytes(len(content) // 4) + content[len(content) // 2 :])
    assert np.array_equal(output_of(lambda: layer, "cpu"), first)
    assert np.array_equal(output_of(pytest.fail, "cpu"), first)


def test_a_cache_that_cannot_be_written_only_slows_the_start(layer, monkeypatch, caplog):
    monkeypatch.setenv("XDG_CACHE_HOME", "/proc/self")
    assert output_of(lambda: layer, "cpu-fp32") == pytest.approx(
        layer(torch.from_numpy(INPUT))[0].numpy(), abs=1e-5
    )
    assert "XDG_CACHE_HOME" in caplog.text


@pytest.mark.skipif(torch.cuda.is_available(), reason="it needs a torch that cannot run on a GPU")
def test_a_gpu_that_torch_cannot_run_on_is_passed_over(monkeypatch):
    monkeypatch.setattr(runtime, "_has_cuda", lambda: True)
    assert runtime.resolve_device("auto") == "cpu"
    with pytest.raises(InputError, match="cannot run on the GPU"):
        runtime.resolve_device("cuda")


HELD_TO_AVX2 = """
import numpy as np, torch
from scene_describer.perception.network.quantisation import compress_weights
from scene_describer.perception.network.runtime import compile_module

torch.manual_seed(0)
network = torch.nn.Sequential(torch.nn.Linear(256, 256)).requires_grad_(False)
inputs = torch.randn(1, 64, 256)
exact = network(inputs).numpy()
compress_weights(network)
(output,) = compile_module(lambda: network, [inputs.numpy()], [], "cpu")(inputs.numpy())
print(np.linalg.norm(output - exact) / np.linalg.norm(exact))
"""


def test_compressed_weights_run_where_the_processor_is_held_to_avx2(tmp_path):
    """In a process of its own, since OpenVINO reads the limit once."""
    environment = os.environ | {runtime.MAX_INSTRUCTIONS: "AVX2", "XDG_CACHE_HOME": str(tmp_path)}
    assert float(subprocess.check_output([sys.executable, "-c", HELD_TO_AVX2], env=environment)) < 0.02
