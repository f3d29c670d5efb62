"""What is said, and which objects it rests on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mention:
    """The characters `start:end` of a sentence refer to these objects."""

    start: int
    end: int
    objects: tuple[int, ...]


@dataclass(frozen=True)
class Sentence:
    text: str
    tree: str
    objects: tuple[int, ...]
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True)
class Description:
    sentences: tuple[Sentence, ...]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)
