import numpy as np

from scene_describer.perception.appearance.attributes import Appearance, judge_attributes
from scene_describer.perception.appearance.colors import balanced_lab, color_features
from scene_describer.perception.appearance.light import Light, cell_colors
from scene_describer.perception.models import load_models
from scene_describer.perception.vocabulary import SHIPPED_MODELS

MODELS = load_models(SHIPPED_MODELS)
LABELS = [category.label for category in MODELS.categories]
SHAPE = (48, 64)
DAYLIGHT, DIM = (1, 1, 1), (0.5, 0.5, 0.5)
WHITE = (225, 225, 225)


def attributes(rgb, light=DAYLIGHT, label="chair", size=(0.5, 0.85), cut_off=0.0):
    """Of a plain object before a white wall."""
    mask = np.zeros(SHAPE, bool)
    mask[20:40, 20:40] = True
    color = (np.where(mask[..., None], rgb, WHITE) * light).astype(np.uint8)
    cells = cell_colors(color, SHAPE)
    appearance = Appearance(
        np.array([LABELS.index(label)]),
        np.array([mask.sum()]),
        color_features(balanced_lab(cells, Light.of(cells, ~mask.ravel())), mask.reshape(1, -1)),
        np.zeros((1, 384)),
        np.log([[*size, np.prod(size)]]),
        np.array([cut_off]),
    )
    return judge_attributes(appearance, MODELS.attributes, MODELS.categories)[0]


def test_only_a_light_is_bright():
    assert "bright" in attributes((510, 510, 510), DIM, label="window")
    assert "bright" not in attributes((510, 510, 510), DIM, label="door")
    assert "bright" not in attributes(WHITE, DIM, label="window")


def test_size_is_relative_to_the_class():
    assert "large" in attributes(WHITE, label="picture", size=(1.6, 1.0))
    assert "large" not in attributes(WHITE, label="bed", size=(1.6, 1.0))


def test_what_is_partly_hidden_is_never_small():
    assert "small" in attributes(WHITE, label="table", size=(0.25, 0.3))
    assert "small" not in attributes(WHITE, label="table", size=(0.25, 0.3), cut_off=0.5)
