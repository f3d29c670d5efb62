from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file
from support.captions import untrained

from scene_describer.core.errors import InputError
from scene_describer.language.captions.inputs import Architecture
from scene_describer.language.captions.weights import load_weights, save_weights


def test_weights_come_back_within_a_rounding_step(tmp_path):
    weights = untrained(Architecture(16))[1]
    save_weights(weights, tmp_path / "a.safetensors")
    loaded = load_weights(tmp_path / "a.safetensors")
    assert (loaded.architecture, loaded.vocabulary) == (weights.architecture, weights.vocabulary)
    for name, tensor in weights.tensors.items():
        np.testing.assert_allclose(loaded.tensors[name], tensor, atol=np.abs(tensor).max() / 250)


def test_a_tuned_variant_stores_only_its_changes_and_knows_its_base(tmp_path):
    base, tuned = tmp_path / "base.safetensors", tmp_path / "tuned.safetensors"
    save_weights(untrained(Architecture(32))[1], base)
    start = load_weights(base)
    save_weights(
        replace(start, tensors={**start.tensors, "boxes.bias": np.ones(32, np.float32)}), tuned, base
    )
    assert tuned.stat().st_size < base.stat().st_size / 10
    loaded = load_weights(tuned).tensors
    assert (loaded["boxes.bias"] == 1).all()
    assert np.array_equal(loaded["words.weight"], start.tensors["words.weight"])
    save_weights(untrained(Architecture(32), seed=1)[1], base)
    with pytest.raises(InputError, match="tuned from"):
        load_weights(tuned)


def test_other_files_are_refused(tmp_path):
    (tmp_path / "junk.safetensors").write_text("junk")
    save_file({}, tmp_path / "newer.safetensors", {"captioner": '{"version": 2}'})
    for name, message in [
        ("junk", "not a captioner"),
        ("newer", "version 2"),
        ("absent", "it has: junk, newer"),
    ]:
        with pytest.raises(InputError, match=message):
            load_weights(tmp_path / f"{name}.safetensors")
