from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from support.rooms import scene_of, thing

from scene_describer.core.errors import InputError
from scene_describer.graph.build import build_graph
from scene_describer.language.dialogue.ranker import load_ranker
from scene_describer.research.evaluation.answers import Question, ask_all, report
from scene_describer.research.training.answers.lessons import learn_ranker, make_examples
from scene_describer.research.training.answers.training import RankerNetwork, as_tensors


def questions(seed, count):
    """Of two things on a table, these people always name the taller."""
    random, asked = Random(seed), []
    for index in range(count):
        tall, short = random.sample(["lamp", "box", "vase", "bottle"], 2)
        x = random.choice([-0.3, 0.3])
        scene = scene_of(
            thing(0, "table", 0, 3, (1.4, 0.9, 0.75)),
            thing(1, tall, x, 3, (0.2, 0.2, 0.6), bottom=0.75),
            thing(2, short, -x, 3, (0.2, 0.2, 0.15), bottom=0.75),
        )
        graph = build_graph(replace(scene, frame=str(index)))
        asked.append(Question("what is on the table ?", frozenset([tall]), graph, f"room {index}"))
    return asked


@pytest.fixture(scope="module")
def ranker():
    return learn_ranker(questions(0, 40), coverage=1.0, epochs=30, seed=0)


def test_what_people_prefer_is_learned_and_survives_saving(ranker, tmp_path):
    ranker.save(tmp_path / "answers.safetensors")
    loaded = load_ranker(tmp_path / "answers.safetensors")
    guessed = list(ask_all(questions(1, 10), loaded, guess=True))
    assert all(one.right for one in guessed)
    silent = list(ask_all(questions(1, 10), replace(loaded, threshold=2.0), guess=False))
    table = report(silent[:4] + guessed[4:], guessed)
    assert "| Answered by default | 60.0%" in table and "| Right, of those answered | 100.0%" in table


def test_numpy_scores_as_the_trained_network_does(ranker):
    examples = list(make_examples(questions(2, 3)))
    alone = replace(ranker, weights={name: values[:1] for name, values in ranker.weights.items()})
    network = RankerNetwork(ranker.vocabulary, {}).eval()
    network.load_state_dict({name: torch.from_numpy(values[0]) for name, values in alone.weights.items()})
    expected = network(*as_tensors(examples, ranker.vocabulary)).detach().numpy()
    for example, chances in zip(examples, expected, strict=True):
        np.testing.assert_allclose(
            list(alone.score(example.evidence).answers.values()), chances[1:], atol=1e-5
        )


def test_another_file_is_not_taken_for_a_ranker(tmp_path):
    (tmp_path / "other").write_text("not a model")
    with pytest.raises(InputError, match="not an answer model"):
        load_ranker(tmp_path / "other")
