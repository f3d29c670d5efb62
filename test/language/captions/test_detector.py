import numpy as np
import pytest
import torch
from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

from scene_describer.core.errors import InputError
from scene_describer.language.captions.detector import Detector


def test_centred_boxes_become_a_layout(tmp_path):
    config = DetrConfig(
        backbone_config=ResNetConfig(out_features=["stage4"]),
        encoder_layers=1,
        decoder_layers=1,
        num_queries=2,
        id2label={0: "N/A", 1: "cat"},
    )
    network = DetrForObjectDetection(config)
    with torch.no_grad():
        for head, values in [
            (network.class_labels_classifier, torch.tensor([0.0, 9.0, 0.0])),
            (network.bbox_predictor.layers[-1], torch.tensor([0.5, 0.75, 0.5, 0.25]).logit()),
        ]:
            head.weight.zero_()
            head.bias.copy_(values)
    network.save_pretrained(tmp_path)
    layout = Detector(tmp_path).detect(np.zeros((2, 300, 3), np.uint8))
    assert [thing.category for thing in layout] == ["cat", "cat"]
    assert layout[0].box == pytest.approx((0.25, 0.625, 0.5, 0.25), abs=0.01)


def test_a_folder_without_the_model_is_named(tmp_path):
    with pytest.raises(InputError, match=r"needs config\.json"):
        Detector(tmp_path)
