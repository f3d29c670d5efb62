from random import Random

import numpy as np
import pytest
import torch
from pycocoevalcap.cider.cider import Cider as Established

from scene_describer.research.training.captioner.cider import Cider
from scene_describer.research.training.captioner.network import PADDING


def padded(images):
    rows = [[sentence + [PADDING] * (12 - len(sentence)) for sentence in image] for image in images]
    return torch.tensor([image + [[PADDING] * 12] * (max(map(len, rows)) - len(image)) for image in rows])


def as_text(images):
    return {index: [" ".join(map(str, sentence)) for sentence in image] for index, image in enumerate(images)}


@pytest.mark.parametrize("seed", range(5))
def test_equals_pycocoevalcap(seed):
    random = Random(seed)

    def sentences(count):
        return [random.choices([0, 1, 2, 3, 4, 40_000], k=random.randint(1, 12)) for _ in range(count)]

    references, captions = (
        [sentences(random.randint(1, 5)) for _ in range(30)],
        [sentences(1) for _ in range(30)],
    )
    expected = Established().compute_score(as_text(references), as_text(captions))[1]
    found = Cider(padded(references)).score(torch.arange(30), padded(captions))[:, 0]
    assert expected.max() > 0.5
    np.testing.assert_allclose(found, expected, atol=1e-4)
