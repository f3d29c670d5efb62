"""Which classes people's words name, and which colours they give them."""

import re
from collections.abc import Iterator, Sequence

from scene_describer.perception.vocabulary import Category
from scene_describer.research.datasets.nyu import DataSet

COLOR_WORDS = "white|brown|red|black|blue|pink|green|gr[ae]y|purple|yellow|orange"

_SYNONYMS = {
    "sofa": "couch|settee",
    "television": "tv",
    "refridgerator": "fridge",
    "cabinet": "cupboard",
    "picture": "painting|photo|poster",
    "bathtub": "bath tub|tub",
    "floor mat": "carpet|mat",
    "pillow": "cushion",
    "blinds": "blind",
    "counter": "countertop",
    "bookshelf": "book shelf|bookshelves|bookcase",
    "chair": "armchair",
    "sink": "basin",
}
_COLOR_QUESTION = re.compile(
    r"(?:what|which) (?:(?:is|are) (?:the )?colou?rs? of|colou?r (?:is|are)) (?:the )?(?P<after>.+?) ?\?"
    r"|what is the (?P<before>.+?) colou?r ?\?"
)


class Nouns:
    """Finds the vocabulary's classes in text."""

    def __init__(self, categories: Sequence[Category]) -> None:
        self._classes: dict[str, int] = {}
        for index, category in enumerate(categories):
            if category.name:
                words = (category.name.lower(), category.label, *_SYNONYMS.get(category.label, "").split("|"))
                self._classes |= dict.fromkeys(filter(None, words), index)
        nouns = "|".join(map(re.escape, sorted(self._classes, key=len, reverse=True)))
        # "The picture" is nearly always the photograph that is being described.
        self._pattern = re.compile(
            rf"\b(?<!in the )(?<!of the )(?<!this )({nouns})(?:e?s)?\b(?! of\b)"
            rf"|\b(?!picture|photo)({nouns})(?:e?s)?\b"
        )
        self._phrase = re.compile(
            rf"({nouns})(?:e?s)?(?: (?:on|in|near|at|to|above|under|behind|by|found|close)\b.*)?"
        )

    def named(self, text: str) -> set[int]:
        return {self._classes[first or second] for first, second in self._pattern.findall(text.lower())}

    def color_answers(self, data: DataSet, split: str) -> Iterator[tuple[str, int, str]]:
        """Frame, class and colour of each question about a colour whose answer is a single one."""
        for row in data.questions(split):
            question = _COLOR_QUESTION.fullmatch(row["question"].lower().strip())
            noun = question and self._phrase.fullmatch(question["after"] or question["before"])
            if noun and len(row["answers"]) == 1 and re.fullmatch(COLOR_WORDS, row["answers"][0]):
                yield row["frame"], self._classes[noun[1]], row["answers"][0]
