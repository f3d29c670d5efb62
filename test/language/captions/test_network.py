from itertools import product
from random import Random

import numpy as np
import pytest
import torch
from support.captions import VOCABULARY, random_layout, untrained

from scene_describer.language.captions.inputs import Architecture
from scene_describer.language.captions.language_model import LanguageModel
from scene_describer.language.captions.search import FreeWording, beam_search
from scene_describer.language.captions.weights import END
from scene_describer.research.datasets.coco import Example
from scene_describer.research.training.captioner.tensors import split_tensors

ARCHITECTURES = [
    Architecture(16),
    Architecture(16, locations=False),
    Architecture(16, locations=False, counts=False),
    Architecture(16, image=True),
    Architecture(16, ranked=True),
    Architecture(16, layout=False, image=True),
]


def likelihoods(network, layout, words, image_vector=None):
    state, rows = network.start(layout, image_vector), []
    for word in words:
        rows.append(network.next_words(state)[0])
        state = network.advance(state, [0], [word])
    return np.array(rows)


@pytest.mark.parametrize("architecture", ARCHITECTURES, ids=str)
def test_numpy_equals_torch(architecture):
    trained, weights = untrained(architecture)
    vectors = np.random.default_rng(0).normal(size=(4, 384)).astype(np.float32)
    examples = [
        Example(count, "val", random_layout(Random(count), count), ("a",), vector)
        for count, vector in zip((0, 1, 7, 50), vectors, strict=True)
    ]
    words = [2, 5, 9, 3, END]
    tensors = split_tensors(examples, architecture, VOCABULARY, torch.device("cpu"))
    with torch.no_grad():
        encoded = trained.encode(*tensors.inputs(torch.arange(4)))
        expected = (
            trained(encoded, torch.tensor(words).expand(4, 1, -1)).log_softmax(-1).unflatten(0, (4, -1))
        )
    for example, rows in zip(examples, expected.numpy(), strict=True):
        found = likelihoods(LanguageModel(weights), example.layout, words, example.image_vector)
        np.testing.assert_allclose(found, rows, atol=1e-4)


def test_each_ablation_is_blind_to_what_it_drops():
    layout = random_layout(Random(1), 3)
    moved = tuple(type(thing)(thing.category, (0.1, 0.1, 0.2, 0.2)) for thing in layout)

    def notices(architecture, other):
        network = LanguageModel(untrained(architecture)[1])
        return not np.allclose(likelihoods(network, layout, [2]), likelihoods(network, other, [2]), atol=1e-5)

    assert [notices(each, moved) for each in ARCHITECTURES[:3]] == [True, False, False]
    assert [notices(each, layout + layout[-1:]) for each in ARCHITECTURES[:3]] == [True, True, False]


class ThreeWords:
    def following(self, words):
        numbers = [2, 3, 4] if len(words) < 3 else [END]
        return [VOCABULARY[number] for number in numbers], np.array(numbers)


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_the_likeliest_sentence(seed):
    network, layout = LanguageModel(untrained(ARCHITECTURES[0], seed)[1]), random_layout(Random(seed), 3)
    best = max(
        product([2, 3, 4], repeat=3),
        key=lambda words: likelihoods(network, layout, [*words, END])[range(4), [*words, END]].sum(),
    )
    assert beam_search(network, network.start(layout), ThreeWords(), 27) == tuple(VOCABULARY[i] for i in best)


@pytest.mark.parametrize("seed", range(10))
def test_free_search_ends_and_never_says_unknown(seed):
    network = LanguageModel(untrained(ARCHITECTURES[0], seed)[1])
    words = beam_search(network, network.start(random_layout(Random(seed), 3)), FreeWording(VOCABULARY), 2)
    assert 1 <= len(words) <= 20
    assert set(words) <= set(VOCABULARY[2:])
