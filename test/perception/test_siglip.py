import numpy as np
import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import SiglipConfig, SiglipModel

from scene_describer.perception.naming.siglip import Siglip


def test_the_vectors_give_the_logits_of_the_reference_model(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    torch.manual_seed(0)
    tiny = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = SiglipModel(
        SiglipConfig(
            text_config=tiny | {"vocab_size": 8, "max_position_embeddings": 8},
            vision_config=tiny | {"image_size": 224, "patch_size": 56},
        )
    ).eval()
    model.logit_scale.data.fill_(2.0)
    model.logit_bias.data.fill_(-3.0)
    model.save_pretrained(tmp_path)
    words = ["?", "</s>", "a", "photo", "of", "guitar", "."]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    image = np.random.default_rng(0).integers(0, 256, (224, 224, 3), dtype=np.uint8)
    pixels = torch.from_numpy(image).permute(2, 0, 1)[None] / 127.5 - 1
    expected = model(input_ids=torch.tensor([[2, 3, 4, 2, 5, 6, 1, 1]]), pixel_values=pixels).logits_per_image
    siglip = Siglip(tmp_path, "cpu-torch")
    for _ in ("computed", "cached"):
        logit = (
            siglip.scale * siglip.encode_texts(["A photo of a guitar."])[0] @ siglip.encode_image(image) - 3
        )
        assert logit == pytest.approx(expected.item(), abs=1e-4)
