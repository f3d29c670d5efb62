"""OBJ2TEXT in torch: the paper's equations 3 to 8, and our `ranked` variant."""

import torch
from torch import Tensor, nn

from scene_describer.language.captions.inputs import IMAGE_VECTOR_SIZE, Architecture
from scene_describer.language.captions.object_layout import CATEGORIES
from scene_describer.language.captions.weights import END, UNKNOWN

PADDING = -1
"""Fills rows of categories and of words."""


class Obj2Text(nn.Module):
    def __init__(self, architecture: Architecture, vocabulary_size: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.architecture = architecture
        width = architecture.width
        self.dropout = nn.Dropout(dropout)
        self.words = nn.Embedding(vocabulary_size, width)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.output = nn.Linear(width, vocabulary_size)
        nn.init.normal_(self.words.weight, std=0.2)
        if architecture.layout:
            self.categories = nn.Embedding(len(CATEGORIES), width)
            self.encoder = nn.LSTM(width, width, batch_first=True)
            nn.init.normal_(self.categories.weight, std=0.5)
        if architecture.layout and architecture.locations:
            self.boxes = nn.Linear(architecture.box_size, width)
        if architecture.layout and architecture.locations and not architecture.ranked:
            # Bare boxes vary little, so at torch's usual scale the categories drown them.
            nn.init.normal_(self.boxes.weight, std=0.8)
            self.boxes.bias.data = -0.35 * self.boxes.weight.data.sum(dim=1)
        if architecture.image:
            # Starting at zero leaves a trained layout model as it was.
            self.image = nn.Linear(IMAGE_VECTOR_SIZE, width)
            nn.init.zeros_(self.image.weight)
            nn.init.zeros_(self.image.bias)
        for lstm in self.children():
            if isinstance(lstm, nn.LSTM):
                # An open forget gate carries the layout, which comes only once, to the sentence's end.
                nn.init.ones_(lstm.get_parameter("bias_hh_l0")[width : 2 * width])

    def encode(self, categories: Tensor, boxes: Tensor, images: Tensor | None = None) -> Tensor:
        """The paper's h_L plus the image's share, from padded categories, boxes and unit image vectors."""
        summary = boxes.new_zeros(len(boxes), self.architecture.width)
        if self.architecture.layout:
            states, _ = self.encoder(self._embed(categories, boxes))
            states = torch.cat([summary[:, None], states], dim=1)
            summary = states.take_along_dim((categories != PADDING).sum(dim=1)[:, None, None], dim=1)[:, 0]
        if self.architecture.image:
            summary = summary + self.image(self.dropout(images))
        return summary

    def forward(self, summary: Tensor, sentences: Tensor) -> Tensor:
        """Logits for each real word of padded (images, sentences, words), given the words before it."""
        first = summary[:, None, None].expand(-1, sentences.shape[1], 1, -1)
        inputs = torch.cat([first, self._word_inputs(sentences[..., :-1], summary)], dim=2)
        return self.output(self._decode(inputs, None)[0][sentences != PADDING])

    @torch.no_grad()
    def generate(self, summary: Tensor, length: int, samples: int = 0) -> Tensor:
        """Padded (images, samples, words) sentences; with no `samples`, each image's greedy one."""
        inputs = summary[:, None, None].expand(-1, max(samples, 1), 1, -1)
        state = None
        chosen: list[Tensor] = []
        going = torch.ones(inputs.shape[:3], dtype=torch.bool, device=inputs.device)
        while len(chosen) < length and going.any():
            hidden, state = self._decode(inputs, state)
            logits = self.output(hidden[going]).float()
            logits[:, UNKNOWN] = -torch.inf
            words = torch.full_like(going, PADDING, dtype=torch.long)
            words[going] = _draw(logits) if samples else logits.argmax(dim=1)
            chosen.append(words)
            going = going & (words != END)
            inputs = self._word_inputs(words, summary)
        return torch.cat(chosen, dim=2)

    def _embed(self, categories: Tensor, boxes: Tensor) -> Tensor:
        embedded = self.categories(categories.clamp(min=0))
        if self.architecture.locations:
            embedded = embedded + self.boxes(boxes)
        return nn.functional.dropout(embedded, self.dropout.p / 2, self.training)

    def _word_inputs(self, words: Tensor, summary: Tensor) -> Tensor:
        inputs = self.dropout(self.words(words.clamp(min=0)))
        return inputs + summary[:, None, None] if self.architecture.ranked else inputs

    def _decode(
        self, inputs: Tensor, state: tuple[Tensor, Tensor] | None
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        hidden, after = self.decoder(inputs.flatten(0, 1), state)
        return self.dropout(hidden).reshape(inputs.shape), after


def _draw(logits: Tensor) -> Tensor:
    """One random number a row; `torch.multinomial` takes one for every word of the vocabulary."""
    cumulative = logits.softmax(dim=1).cumsum(dim=1)
    return torch.searchsorted(cumulative, torch.rand_like(cumulative[:, :1]) * cumulative[:, -1:])[:, 0]
