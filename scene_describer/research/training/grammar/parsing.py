"""Dependency parses, as plain values. This is the only module that needs spaCy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tqdm import tqdm

from scene_describer.core.errors import InputError

DEFAULT_PARSER = "en_core_web_sm"


@dataclass(frozen=True)
class Token:
    text: str
    """In lower case."""
    pos: str
    dep: str
    head: int
    """An index into the sentence. The root is its own head."""


def parse(sentences: Sequence[str], parser: str = DEFAULT_PARSER) -> Iterator[tuple[Token, ...]]:
    try:
        import spacy

        model = spacy.load(parser, exclude=["ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise InputError(
            f"spaCy or its parser {parser} is missing: run 'pip install spacy' "
            f"and 'python -m spacy download {DEFAULT_PARSER}'"
        ) from error
    parsed = model.pipe((sentence.lower() + "." for sentence in sentences), batch_size=256)
    for tokens in tqdm(parsed, total=len(sentences), desc="parsing", unit=" sentences", disable=None):
        yield tuple(Token(one.text, one.pos_, one.dep_, one.head.i) for one in tokens)
