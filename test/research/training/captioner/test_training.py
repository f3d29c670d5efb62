import json
import shutil

import numpy as np
import pytest
from support.captions import write_animals

from scene_describer.cli.main import main
from scene_describer.language.captions.captioner import Captioner
from scene_describer.language.captions.object_layout import LayoutObject
from scene_describer.language.captions.weights import load_weights
from scene_describer.research.training.captioner import training

SMALL = ["width=32", "batch_size=32", "learning_rate=0.02", "dropout=0.05", "epochs=10"]


def train(data, output, variants, *settings):
    options = ["--output", str(output), "--device", "cpu", "--variant", *variants.split()]
    return main(["train", "captioner", str(data), *options, "--set", *SMALL, *settings])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_animals(tmp_path_factory.mktemp("coco") / "animals.jsonl")


@pytest.fixture(scope="module")
def trained(data, tmp_path_factory):
    output = tmp_path_factory.mktemp("captioner")
    assert train(data, output, "obj2text") == 0
    return output


def check_knows_animals(captioner):
    assert captioner.caption((LayoutObject("cat", (0.3, 0.0, 0.2, 0.2)),)) == "A cat up a tree."
    assert captioner.caption((LayoutObject("cow", (0.3, 0.8, 0.2, 0.2)),)) == "A cow on the ground."


def test_learns_categories_and_locations(trained):
    check_knows_animals(Captioner("obj2text", models=trained))


def test_the_reward_alone_improves_a_weak_model(data, tmp_path, caplog):
    assert train(data, tmp_path, "obj2text", "epochs=2") == 0
    settings = "base=obj2text ranked=false likelihood_weight=0 base_share=0 learning_rate=0.005 epochs=12"
    assert train(data, tmp_path, "self-critical", *settings.split()) == 0
    ciders = [record.args[-1] for record in caplog.records]
    assert ciders[-1] > ciders[1] + 1


def test_the_stored_weights_lie_part_of_the_way_back_to_the_base(data, tmp_path):
    def stored(share):
        folder = tmp_path / str(share)
        assert (
            train(
                data, folder, "ranked self-critical", "epochs=1", "learning_rate=0.05", f"base_share={share}"
            )
            == 0
        )
        return [
            load_weights(folder / f"{name}.safetensors").tensors["output.bias"]
            for name in ("ranked", "self-critical")
        ]

    (base, whole), (same_base, part) = stored(0), stored(0.75)
    assert same_base == pytest.approx(base) and whole != pytest.approx(base, abs=1e-3)
    assert part == pytest.approx(base + (whole - base) / 4, abs=1e-5)


def test_a_stopped_run_ends_with_the_same_weights(data, trained, tmp_path, monkeypatch):
    save = training.save_checkpoint

    def stop_after_two(path, run, ciders, *state):
        save(path, run, ciders, *state)
        if len(ciders) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "save_checkpoint", stop_after_two)
    assert train(data, tmp_path, "obj2text") == 130
    assert train(data, tmp_path, "obj2text") == 0
    assert (tmp_path / "obj2text.safetensors").read_bytes() == (trained / "obj2text.safetensors").read_bytes()


def test_other_settings_do_not_overwrite_a_run(data, trained, capsys):
    before = (trained / "obj2text.safetensors").read_bytes()
    assert train(data, trained, "obj2text", "dropout=0.2") == 1
    assert "other settings" in capsys.readouterr().err
    assert (trained / "obj2text.safetensors").read_bytes() == before


def test_the_image_tells_what_the_detector_missed(data, trained, tmp_path):
    shutil.copy(trained / "obj2text.safetensors", tmp_path)
    vectors = np.random.default_rng(0).normal(size=(8, 384))
    records = [
        {"version": 1, "image_id": index, "objects": [], "image_vector": vectors[index % 8].tolist()}
        for index in range(80)
    ]
    (tmp_path / "photographs.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert train(data, tmp_path, "detector-image", "learning_rate=0.001") == 0
    assert Captioner("detector-image", models=tmp_path).caption((), vectors[1]) == "A dog up a tree."
    base, tuned = (load_weights(tmp_path / f"{name}.safetensors") for name in ("obj2text", "detector-image"))
    assert np.array_equal(base.tensors["words.weight"], tuned.tensors["words.weight"])


@pytest.mark.parametrize(
    ("variant", "setting", "message"),
    [
        ("obj2text", "colour=red", "unknown setting 'colour'"),
        ("obj2text", "epochs=many", "not 'many'"),
        ("obj2text", "epochs=0", "cannot be 0"),
        ("obj2text", "dropout=1.5", "cannot be 1.5"),
        ("detector", "epochs=1", "needs --photographs"),
        ("self-critical", "epochs=1", "no captioner variant 'ranked'"),
    ],
)
def test_bad_requests(data, tmp_path, capsys, variant, setting, message):
    assert train(data, tmp_path, variant, setting) == 1
    assert message in capsys.readouterr().err


def test_evaluation_prints_each_variant_beside_the_baseline(data, trained, capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")  # Java takes many seconds to load METEOR.
    assert main(["evaluate", "captions", str(data), "--models", str(trained)]) == 0
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[4:]]
    bleu = {row[0].removeprefix("| "): float(row[1]) for row in rows}
    assert bleu["obj2text"] == 1
    assert 0.3 < bleu["nearest-neighbour"] < 0.7
