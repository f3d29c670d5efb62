import json
from dataclasses import replace
from random import Random

import numpy as np
import torch
from support.rooms import scene_of, thing
from transformers import BertConfig, BertModel

from scene_describer.cli.main import main
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.finding.finder import load_finder
from scene_describer.language.dialogue.intents import load_intents
from scene_describer.language.dialogue.sentence_encoder import Pieces, encode
from scene_describer.pipeline.scene_json import to_json, to_line
from scene_describer.research.training.answers.intents import learn_intents

PHRASE = "Pick the chair that's right beside the door"


def room(seed):
    """Chair 0 is the one at the door."""
    xs = Random(seed).sample(range(-4, 5, 2), 3)
    chairs = [thing(index, "chair", x, 3, (0.5, 0.5, 0.9)) for index, x in enumerate(xs)]
    return replace(
        scene_of(*chairs[::-1], thing(9, "door", xs[0], 3.5, (0.9, 0.05, 2))), frame=f"room{seed}_00"
    )


def test_the_finder_learns_from_phrases_and_is_measured_on_other_rooms(tmp_path, capsys):
    scenes, phrases, output = (tmp_path / name for name in ("scenes.jsonl", "phrases.jsonl", "finder"))
    scenes.write_text("\n".join(to_line(to_json(room(seed))) for seed in range(12)))
    phrases.write_text(
        "\n".join(
            json.dumps({"frame": f"room{seed}_00", "question": PHRASE, "target": 0}) for seed in range(12)
        )
    )
    assert main(["train", "references", str(scenes), str(phrases), "--output", str(output)]) == 0
    assert Answerer(finder=load_finder(output)).find(build_graph(room(99)), PHRASE, guess=True).objects == (
        0,
    )
    assert main(["evaluate", "references", str(scenes), str(phrases), "--folds", "2"]) == 0
    assert "| phrases.jsonl | 12 | 12 | 100.0%" in capsys.readouterr().out


def tiny_encoder():
    pieces = Pieces(["[UNK]", "[CLS]", "[SEP]", "cheers", "fare", "##well"])
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces.vocabulary), initializer_range=0.2, **sizes)
    return BertModel(config, add_pooling_layer=False).eval(), pieces


def test_the_encoder_in_numpy_is_the_reference_one():
    encoder, pieces = tiny_encoder()
    rows, owners = pieces.split(["farewell", "cheers"])
    assert owners == [-1, 0, 0, 1, -1]
    weights = {name: one.numpy() for name, one in encoder.state_dict().items()}
    expected = encoder(torch.tensor([rows])).last_hidden_state[0].detach().numpy()
    np.testing.assert_allclose(encode(weights, rows), expected, atol=1e-4)


def test_intents_are_learned_and_survive_their_file(tmp_path):
    learn_intents([("cheers", "thanks"), ("farewell", "goodbye")], *tiny_encoder(), 2).save(tmp_path / "file")
    model = load_intents(tmp_path / "file")
    assert [model.guess([word]).label for word in ("cheers", "farewell")] == ["thanks", "goodbye"]


def test_other_peoples_utterances_are_scored(tmp_path, capsys):
    (tmp_path / "1.hrc").write_text(
        '<c><sentence>bring me the mug</sentence><tokens><token id="4" pos="NN" surface="mug"/></tokens>'
        '<frame name="Bringing"><frameElement type="Theme" semanticHead="4"/></frame></c>'
    )
    (tmp_path / "eqa.json").write_text(
        '[{"question": "How big is the mug?", "category": "object localization"}]'
    )
    assert main(["evaluate", "understanding", str(tmp_path), str(tmp_path / "eqa.json")]) == 0
    *_, command, noun, where = capsys.readouterr().out.splitlines()
    assert ["100% of 1" in row for row in (command, noun, where)] == [True, True, False]
