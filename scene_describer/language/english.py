"""Spelling and number of English nouns, for any name that a user may give an object."""

import re

from scene_describer.core.ontology import kinds
from scene_describer.language.tree import Number

_IRREGULAR = {
    "person": "people",
    "man": "men",
    "woman": "women",
    "child": "children",
    "mouse": "mice",
    "foot": "feet",
    "cactus": "cacti",
    "tomato": "tomatoes",
    "potato": "potatoes",
    "mango": "mangoes",
    "die": "dice",
    "fish": "fish",
    "sheep": "sheep",
}
_MASS = frozenset(
    {"paper", "furniture", "equipment", "luggage", "clothing", "bedding", "laundry", "food", "fruit", "bread"}
    | {"soap", "cutlery", "silverware", "trash", "garbage", "rubbish", "artwork", "shelving", "tape", "wood"}
    | {"mail", "money", "water", "milk", "detergent", "shampoo", "toothpaste", "medicine", "jewelry", "foil"}
    | {"sugar", "salt", "oil", "coffee", "tea", "juice", "rice", "cereal", "flour", "butter", "jam", "glue"}
    | {"chocolate", "cheese", "wine", "beer", "soup", "cash", "string", "candy", "honey", "yoghurt", "pasta"}
)
_SINGULAR_IN_S = re.compile(r"(ss|us|(?<!sk)is|'s|^lens|^canvas|^atlas|^thermos|^gas)$")
_AFTER_HEAD = re.compile(r" (?:of|for|with|on|in) .*")
_VOWEL_SOUND = re.compile(
    r"[AEFHILMNORSX](?:[A-Z]{1,2}|)\b|8|1[18]\b|(?i:hour|honest|heir|x-|(?!uni|u[bkrst][aeiou]|usb|u\b|uv|eu|one\b)[aeiou])"
)
NUMBERS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
)  # fmt: skip


def number_of(name: str) -> Number:
    """ "Blinds" and "scissors" are plural even when they name one object; "paper" is not counted."""
    head = _split(name)[1].lower()
    if head in _MASS or (name in kinds() and kinds()[name].mass):
        return Number.MASS
    irregular = head in _IRREGULAR.values() and head not in _IRREGULAR
    regular = head.endswith("s") and not _SINGULAR_IN_S.search(head) and not name.isupper()
    return Number.PLURAL if irregular or regular else Number.SINGULAR


def plural(name: str) -> str:
    if number_of(name) is not Number.SINGULAR:
        return name
    before, head, after = _split(name)
    if head.lower() in _IRREGULAR:
        head = head[0] + _IRREGULAR[head.lower()][1:]
    elif re.search(r"(shel|kni|scar|lea|loa|hal)fe?$", head):
        head = re.sub(r"fe?$", "ves", head)
    elif re.search(r"[^aeiou]y$", head):
        head = head[:-1] + "ies"
    else:
        head += "es" if re.search(r"(s|x|z|ch|sh)$", head) else "s"
    return before + head + after


def is_possessive(name: str) -> bool:
    """ "My mug" and "Ann's keys" take no article."""
    return bool(re.match(r"(?i)(my|your|our|his|her|their|\S+(['\u2019]s|s['\u2019])) ", name))


def addressed(name: str) -> str:
    """What a person taught as "my mug" is "your mug" when it is said back."""
    return re.sub(r"(?i)^(my|our) ", "your ", name)


def article(following: str) -> str:
    return "an" if _VOWEL_SOUND.match(following) else "a"


def spell(count: int) -> str:
    return NUMBERS[count] if count < len(NUMBERS) else str(count)


def _split(name: str) -> tuple[str, str, str]:
    """The words before the head noun, the head, and the words after it: "", "chest", " of drawers"."""
    after = _AFTER_HEAD.search(name)
    end = after.start() if after else len(name)
    before, space, head = name[:end].rpartition(" ")
    return before + space, head, name[end:]
