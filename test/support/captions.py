"""Made-up layouts with captions, and untrained networks."""

import json
from random import Random

import torch

from scene_describer.language.captions.object_layout import CATEGORIES, LayoutObject
from scene_describer.language.captions.weights import Weights
from scene_describer.research.training.captioner.network import Obj2Text

ANIMALS = ("cat", "dog", "horse", "cow")
VOCABULARY = ("<end>", "<unknown>", *"a an and in on with two next to room bed chair chairs table tv".split())  # noqa: SIM905


def random_layout(random, count):
    corners = [(random.uniform(0, 0.5), random.uniform(0, 0.5)) for _ in range(count)]
    return tuple(
        LayoutObject(
            random.choice(CATEGORIES[55:62]), (*corner, random.uniform(0.01, 0.5), random.uniform(0.01, 0.5))
        )
        for corner in corners
    )


def untrained(architecture, seed=0):
    """A torch network with every tensor random, and its weights."""
    torch.manual_seed(seed)
    network = Obj2Text(architecture, len(VOCABULARY)).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    return network, Weights(architecture, VOCABULARY, {k: v.numpy() for k, v in network.state_dict().items()})


def write_animals(path):
    """Images of one animal, whose five captions say which it is and whether it is high or low."""
    random = Random(0)
    with path.open("w") as file:
        for image_id, split in enumerate(["train"] * 64 + ["val"] * 16 + ["test"] * 16):
            animal, high = ANIMALS[image_id % 4], image_id % 8 < 4
            box = [random.uniform(0, 0.7), 0.0 if high else 0.8, 0.2, 0.2]
            record = {
                "image_id": image_id,
                "split": split,
                "objects": [{"category": animal, "box": box}],
                "captions": [f"A {animal} {'up a tree' if high else 'on the ground'}."] * 5,
            }
            print(json.dumps(record), file=file)
    return path
