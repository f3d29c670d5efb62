import json
from dataclasses import replace
from random import Random

import numpy as np
from support.rooms import scene_of, thing

from scene_describer.cli.main import main
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.finding.finder import load_finder
from scene_describer.language.dialogue.intents import load_intents
from scene_describer.language.dialogue.lexicon import lexicon_for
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


def test_an_unseen_word_is_read_by_its_meaning(tmp_path):
    meanings = dict(zip(("cheers", "gratitude", "farewell", "adieu"), np.eye(2)[[0, 0, 1, 1]], strict=True))
    learn_intents([("cheers", "thanks"), ("farewell", "goodbye")], meanings).save(tmp_path / "intents")
    model = load_intents(tmp_path / "intents")
    assert [model.classify([word], lexicon_for(()))[0] for word in ("gratitude", "adieu")] == [
        "thanks",
        "goodbye",
    ]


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
