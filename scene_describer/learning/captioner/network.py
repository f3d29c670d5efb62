"""OBJ2TEXT in torch: the paper's equations 3 to 8, and our variant with attention."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from scene_describer.language.obj2text.inputs import ATTENTION_HEADS, IMAGE_VECTOR_SIZE, Architecture
from scene_describer.language.obj2text.layout import CATEGORIES
from scene_describer.language.obj2text.weights import END, UNKNOWN

PADDING = -1
"""Fills rows of categories and of words."""


@dataclass(frozen=True)
class Encoded:
    summary: Tensor
    """(images, width): the paper's h_L, plus the image's share."""
    objects: Tensor | None = None
    absent: Tensor | None = None


class Obj2Text(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary_size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.architecture = architecture
        width = architecture.width
        self.dropout = nn.Dropout(dropout)
        self.words = nn.Embedding(vocabulary_size, width)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        if architecture.layout:
            self.categories = nn.Embedding(len(CATEGORIES), width)
            nn.init.normal_(self.categories.weight, std=0.5)
        if architecture.layout and architecture.locations:
            self.boxes = nn.Linear(architecture.box_size, width)
        if architecture.image:
            # Starting at zero leaves a trained layout model as it was.
            self.image = nn.Linear(IMAGE_VECTOR_SIZE, width)
            nn.init.zeros_(self.image.weight)
            nn.init.zeros_(self.image.bias)
        self.encoder: nn.Module
        if architecture.attention_layers:
            self.encoder = nn.ModuleList(
                nn.TransformerEncoderLayer(
                    width, ATTENTION_HEADS, 2 * width, dropout / 2, batch_first=True, norm_first=True
                )
                for _ in range(architecture.attention_layers)
            )
            self.encoder_norm = nn.LayerNorm(width)
            self.summary_token = nn.Parameter(torch.zeros(width))
            self.reader = _Reader(width, dropout / 2)
            self.word_bias = nn.Parameter(torch.zeros(vocabulary_size))
            nn.init.normal_(self.words.weight, std=0.5 * width**-0.5)
        else:
            if architecture.layout:
                self.encoder = nn.LSTM(width, width, batch_first=True)
            self.output = nn.Linear(width, vocabulary_size)
            nn.init.normal_(self.words.weight, std=0.2)
            if architecture.layout and architecture.locations:
                # Boxes vary little, so at torch's usual scale the categories drown them.
                nn.init.normal_(self.boxes.weight, std=0.8)
                self.boxes.bias.data = -0.35 * self.boxes.weight.data.sum(dim=1)
        for lstm in self.children():
            if isinstance(lstm, nn.LSTM):
                # An open forget gate carries the layout, which comes only once, to the sentence's end.
                nn.init.ones_(lstm.get_parameter("bias_hh_l0")[width : 2 * width])

    def encode(self, categories: Tensor, boxes: Tensor, images: Tensor | None = None) -> Encoded:
        """From (images, objects) padded categories, their box features and unit image vectors."""
        summary = boxes.new_zeros(len(boxes), self.architecture.width)
        objects = absent = None
        if self.architecture.attention_layers:
            token = self.summary_token.expand(len(boxes), 1, -1)
            objects = torch.cat([token, self._embed(categories, boxes)], dim=1)
            absent = nn.functional.pad(categories == PADDING, (1, 0))
            for layer in self.encoder.children():
                objects = layer(objects, src_key_padding_mask=absent)
            objects = self.encoder_norm(objects)
            summary = objects[:, 0]
        elif self.architecture.layout:
            states, _ = self.encoder(self._embed(categories, boxes))
            states = torch.cat([summary[:, None], states], dim=1)
            summary = states.take_along_dim((categories != PADDING).sum(dim=1)[:, None, None], dim=1)[:, 0]
        if self.architecture.image:
            summary = summary + self.image(self.dropout(images))
        return Encoded(summary, objects, absent)

    def forward(self, encoded: Encoded, sentences: Tensor) -> Tensor:
        """Logits for each real word of padded (images, sentences, words), given the words before it."""
        first = encoded.summary[:, None, None].expand(-1, sentences.shape[1], 1, -1)
        inputs = torch.cat([first, self._word_inputs(encoded, sentences[..., :-1])], dim=2)
        return self._logits(self._decode(encoded, inputs, None)[0][sentences != PADDING])

    @torch.no_grad()
    def generate(self, encoded: Encoded, length: int, samples: int = 0) -> Tensor:
        """Padded (images, samples, words) sentences; with no `samples`, each image's greedy one."""
        inputs = encoded.summary[:, None, None].expand(-1, max(samples, 1), 1, -1)
        state = None
        chosen: list[Tensor] = []
        going = torch.ones(inputs.shape[:3], dtype=torch.bool, device=inputs.device)
        while len(chosen) < length and going.any():
            hidden, state = self._decode(encoded, inputs, state)
            logits = self._logits(hidden[going]).float()
            logits[:, UNKNOWN] = -torch.inf
            words = torch.full_like(going, PADDING, dtype=torch.long)
            words[going] = _draw(logits) if samples else logits.argmax(dim=1)
            chosen.append(words)
            going = going & (words != END)
            inputs = self._word_inputs(encoded, words)
        return torch.cat(chosen, dim=2)

    def _embed(self, categories: Tensor, boxes: Tensor) -> Tensor:
        embedded = self.categories(categories.clamp(min=0))
        if self.architecture.locations:
            embedded = embedded + self.boxes(boxes)
        return nn.functional.dropout(embedded, self.dropout.p / 2, self.training)

    def _word_inputs(self, encoded: Encoded, words: Tensor) -> Tensor:
        inputs = self.dropout(self.words(words.clamp(min=0)))
        if self.architecture.attention_layers:
            return inputs * self.architecture.width**0.5 + encoded.summary[:, None, None]
        return inputs

    def _decode(
        self, encoded: Encoded, inputs: Tensor, state: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        hidden, after = self.decoder(inputs.flatten(0, 1), state)
        hidden = self.dropout(hidden).reshape(inputs.shape)
        if self.architecture.attention_layers:
            hidden = self.reader(hidden.flatten(1, 2), encoded).reshape(inputs.shape)
        return hidden, after

    def _logits(self, hidden: Tensor) -> Tensor:
        if self.architecture.attention_layers:
            return nn.functional.linear(hidden, self.words.weight, self.word_bias)
        return self.output(hidden)


def _draw(logits: Tensor) -> Tensor:
    """One random number a row; `torch.multinomial` takes one for every word of the vocabulary."""
    cumulative = logits.softmax(dim=1).cumsum(dim=1)
    return torch.searchsorted(cumulative, torch.rand_like(cumulative[:, :1]) * cumulative[:, -1:])[:, 0]


class _Reader(nn.Module):
    """Lets each decoder state look at the encoded objects."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, ATTENTION_HEADS, dropout, batch_first=True)
        self.linear1, self.linear2 = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.norm1, self.norm2, self.norm3 = (nn.LayerNorm(width) for _ in range(3))
        self.dropout = nn.Dropout(dropout)

    def forward(self, hidden: Tensor, encoded: Encoded) -> Tensor:
        seen, _ = self.attention(
            self.norm1(hidden), encoded.objects, encoded.objects, encoded.absent, need_weights=False
        )
        hidden = hidden + self.dropout(seen)
        widened = self.dropout(self.linear1(self.norm2(hidden)).relu())
        return self.norm3(hidden + self.dropout(self.linear2(widened)))
