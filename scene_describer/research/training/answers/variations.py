"""The intent model's examples, and the ways in which people would pad them out."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from scene_describer.core.ontology import kinds
from scene_describer.language.dialogue.circumlocutions import DESCRIPTIONS, listed, read_labelled
from scene_describer.language.dialogue.cleaning import without_courtesies, words_of
from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.phrases import COLORS
from scene_describer.language.english import plural

UTTERANCES = Path(__file__).with_name("utterances.txt")

_OPENERS = listed(
    """i wonder | right | listen | sorry to bother you | quick question | by the way | actually | tell me
    now then | right so | ooh | aw | great | fair enough | and | but | oh right | one last thing
    now dear | quick | oh dear | oh no | go on then | one more thing | mister robot | look | anyway
    be honest"""
)
_CLOSERS = listed(
    """then | now | at all | for a moment | or not | dear | today | here | if you can | i think | though
    anyway | for me | by the way | mate | i wonder | just roughly | again | roughly | or something
    exactly | in here | if you do not mind | at the moment"""
)
_PLACES = listed(
    """on the Y | by the Y | near the Y | next to the Y | behind the Y | under the Y | that is on the Y
    in front of the Y | with the Y | over there | on the left | on the right | in the corner
    for the Y"""
)
_ADJECTIVES = (*COLORS, *listed("big | little | old | new | round | long | small | spare | wooden | other"))
_STRANGE_NOUNS = listed(
    """gizmo | thingy | giraffe | printout | lanyard | docking station | qr code | chess set | yoghurt
    sugar | olive oil | earphone case | dongle | name badge | knitting | crossword | inhaler case
    bus pass | doggy | shopping list | hair clip | phone stand | biscuit tin | tea caddy | library book
    homework | lego | rattle | dinosaur | gym kit | sewing kit | extension lead | defibrillator
    notice | harmonica | ticket | raincoat | spare key | memory card | cough syrup | nail file
    dog lead | place card | salt | jam | cufflink | menu | crate | buffet | canister | projector cable
    dashboard | lift | hob | socket | nuts | spray | tub | rucksack | sweetener | monster | charger case
    label maker | flask | spanner | wipes | stick | drink | coffee | tea | milk | cereal | lunch"""
)
"""The ontology lacks most of these, as it lacks many words that people use."""
_LEARNERS_SLIPS = (
    (r"\b(?:the|a) ", ""),
    (r"^(where|what|how \w+) (is|can|are|do) (it|i|they|you)\b", r"\1 \3 \2"),
    (r"^(is|are|can) (it|there|they|i|you|the XS?)\b", r"\2 \1"),
    (r"\b(want|need|like) to\b", r"\1"),
    (r"\b(something|somewhere|thing|anything) to\b", r"\1 for"),
    (r"\b(?:do|does|did) (?=you|i|it|the)", ""),
    (r"^(where|what colou?r|how \w+) (is|are) ((?:the|my) XS?|it|they)$", r"\3 \2 \1"),
    (r"\b(?:is|are) ", ""),
    (r"\bXS\b", "X"),
)
"""How someone who is learning English might put it."""
_NO_REASONS = (
    "noted",
    "silence",
    "chat",
    "detail",
    "greeting",
    "stop",
    "thanks",
    "goodbye",
    "wrong",
)
_COMMON_KINDS = listed(
    """table | chair | sofa | desk | door | window | cup | mug | bowl | bag | box | lamp | plant | phone
    keys | laptop | keyboard | screen | bottle | sink | cabinet | bed | hat | coat | glasses | book
    fridge | mouse"""
)


_VAGUE_NOUNS = (
    *["thing"] * 8,
    "one",
    "object",
    "thingy",
    "whatsit",
    "gadget",
    "how do you say",
    "what do you call it",
)
_IDLE_WORDS = listed(
    "like | just | actually | really | even | maybe | you know | sort of | basically | literally"
)
_SAID_FIRST = ("thanks", "noted", "greeting", "chat")
"""Before a request, these are mere remarks."""
_SLOT = re.compile(r"\b(?:(?:the|my|that|an?) (?=[XY]\b))?(?:[XYZ]S?|C)\b")
_SECOND_CLAUSE = re.compile(r"\w+ \w+ .*\b(?:i|where|what|how|is (?:there|it)|are there|can you|could you)\b")


@dataclass(frozen=True)
class Example:
    words: tuple[str, ...]
    """As the interpreter has them when it guesses."""
    label: str
    roles: tuple[tuple[bool | None, ...], ...]
    """For each word, whether it has each of `intents.ROLES`; None if the text does not mark that."""


def read_utterances(path: Path = UTTERANCES) -> list[tuple[str, str]]:
    """Each text, with its label."""
    return read_labelled(path)


def varied(text: str, label: str, random: Random) -> Example:
    """With random things for X, Y and Z, and at times with slips, idle words, a remark or a place."""
    marked = bool(re.search(r"\bXS?\b", text))
    delimited = "{" in text or len(text.split()) < 8 or not _SECOND_CLAUSE.match(text)
    if random.random() < 0.12 and label not in _NO_REASONS:
        for pattern, slip in random.sample(_LEARNERS_SLIPS, 3):
            text = re.sub(pattern, slip, text)
    if random.random() < 0.12 and len(parts := text.split()) > 3:
        parts.insert(random.randrange(1, len(parts)), random.choice(_IDLE_WORDS))
        text = " ".join(parts)
    lexicon, topic = lexicon_for(()), _noun(random)
    words: list[str] = []
    roles: list[tuple[bool | None, ...]] = []
    for index, part in enumerate(re.split(r"[{}]", _padded(text, label, random))):
        asked = False if index % 2 else delimited or None
        for slot, filling, described in _filled(part, topic, random):
            for word in (own := words_of(filling, lexicon)):
                head = described or word == own[-1] or (slot == "X" and word in topic.split())
                unsure = not (marked or slot or index % 2) and word.replace("_", " ") in lexicon.forms
                words.append(word)
                roles.append((None if unsure else slot == "X" and head, asked, slot == "Z", described))
    kept = without_courtesies(words)
    start = next((at for at in range(len(words)) if words[at : at + len(kept)] == kept), 0)
    return Example(tuple(words[start : start + len(kept)]), label, tuple(roles[start : start + len(kept)]))


def _padded(text: str, label: str, random: Random) -> str:
    draw = random.random()
    if len(text.split()) > 1 and draw < 0.2:
        return random.choice(
            [f"{{{random.choice(_OPENERS)}}} {text}", f"{text} {{{random.choice(_CLOSERS)}}}"]
        )
    if len(text.split()) > 2 and draw < 0.48 and label not in _NO_REASONS and "{" not in text:
        remarks, replies = _remarks()
        if random.random() < 0.3:
            return f"{text} {{{random.choice(remarks)}}}"
        return f"{{{random.choice(remarks if random.random() < 0.75 else replies)}}} {text}"
    if draw < 0.56 and "Y" not in text:
        return re.sub(r"\bXS?$", lambda noun: f"{noun[0]} {random.choice(_PLACES)}", text)
    return text


def _filled(text: str, topic: str, random: Random) -> list[tuple[str, str, bool]]:
    """The text in runs: the slot that each fills, if any, its words, and whether they describe a thing."""
    runs, end = [], 0
    for match in _SLOT.finditer(text):
        determiner, _, slot = match[0].rpartition(" ")
        runs.append(("", text[end : match.start()] + determiner, False))
        end = match.end()
        if slot == "C":
            runs.append(("", random.choice(COLORS), False))
            continue
        adjective = f"{random.choice(_ADJECTIVES)} " * (random.random() < (0.5 if slot == "Z" else 0.15))
        if determiner and random.random() < 0.11:
            description = random.choice(_descriptions()).replace("thing", random.choice(_VAGUE_NOUNS), 1)
            runs += [("", adjective, False), (slot, description, True)]
        else:
            noun = topic if slot[0] == "X" else _noun(random)
            runs.append((slot[0], adjective + (plural(noun) if slot.endswith("S") else noun), False))
    return [*runs, ("", text[end:], False)]


@cache
def _remarks() -> tuple[list[str], list[str]]:
    """Those that may stand anywhere, and those that only come first."""
    first = [text.replace("X", "Y") for text, label in read_utterances() if label in _SAID_FIRST]
    return (
        listed(UTTERANCES.with_name("remarks.txt").read_text(encoding="utf-8")),
        [text for text in first if not re.search(r"\b(?:you|what|how|is this)\b|{", text)],
    )


@cache
def _descriptions() -> list[str]:
    return [text for text, _ in read_labelled(DESCRIPTIONS)]


def _noun(random: Random) -> str:
    return random.choice(random.choices([_COMMON_KINDS, list(kinds())[1:], _STRANGE_NOUNS], [5, 3, 2])[0])
