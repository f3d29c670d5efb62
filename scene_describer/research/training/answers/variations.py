"""The intent model's examples, and the ways in which people would pad them out."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

from scene_describer.core.ontology import kinds
from scene_describer.language.dialogue.cleaning import without_courtesies, words_of
from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.phrases import COLORS
from scene_describer.language.english import plural

UTTERANCES = Path(__file__).with_name("utterances.txt")


def _listed(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[|\n]", text) if part.strip()]


_OPENERS = _listed(
    """i wonder | right | listen | sorry to bother you | quick question | by the way | actually | tell me
    now then | right so | ooh | aw | great | fair enough | and | but | oh right | one last thing
    now dear | quick | oh dear | oh no | go on then | one more thing | mister robot | look | anyway
    be honest"""
)
_CLOSERS = _listed(
    """then | now | at all | for a moment | or not | dear | today | here | if you can | i think | though
    anyway | for me | by the way | mate | i wonder | just roughly | again | roughly | or something
    exactly | in here | if you do not mind | at the moment"""
)
_REASONS = _listed(
    """i am late | i am blind | i can not see very well | i am new here | i have just walked in
    i am in a wheelchair | i am in a hurry | i am visiting for the day | my eyes are bad
    it is my first day | i have got my hands full | i am working here today
    my daughter is coming round | we have guests later | i have finished with the Y
    i do not care about the Y | the Y is broken | i have already got the Y | my Y has stopped working
    it is a bit dark | it is stuffy in here | the power has gone | i am tidying up
    i have been asked to clean the YS | i want to use my Y | it is for my Y
    i am getting ready to go out | i do not want to knock it over | mum wants to know
    i have looked everywhere | i keep forgetting | i would like to wipe my Y | my Y is about to die
    i need to fix the Y | i have spilled something"""
)
"""Why someone asks, said before the request or after it."""
_PLACES = _listed(
    """on the Y | by the Y | near the Y | next to the Y | behind the Y | under the Y | that is on the Y
    in front of the Y | with the Y | over there | on the left | on the right | in the corner
    for the Y"""
)
_ADJECTIVES = (*COLORS, *_listed("big | little | old | new | round | long | small | spare | wooden | other"))
_STRANGE_NOUNS = _listed(
    """gizmo | thingy | giraffe | printout | lanyard | docking station | qr code | chess set | yoghurt
    sugar | olive oil | earphone case | dongle | name badge | knitting | crossword | inhaler case
    bus pass | doggy | shopping list | hair clip | phone stand | biscuit tin | tea caddy | library book
    homework | lego | rattle | dinosaur | gym kit | sewing kit | extension lead | defibrillator
    notice | harmonica | ticket | raincoat | spare key | memory card | cough syrup | nail file
    dog lead | place card | salt | jam | cufflink | menu"""
)
"""The ontology lacks most of these, as it lacks many words that people use."""
_LEARNERS_SLIPS = (
    (r"\b(?:the|a) ", ""),
    (r"^(where|what|how \w+) (is|can|are|do) (it|i|they|you)\b", r"\1 \3 \2"),
    (r"^(is|are|can) (it|there|they|i|you|the XS?)\b", r"\2 \1"),
    (r"\b(want|need|like) to\b", r"\1"),
    (r"\b(something|somewhere|thing|anything) to\b", r"\1 for"),
    (r"\b(?:do|does|did) (?=you|i|it|the)", ""),
)
"""How someone who is learning English might put it."""
_NO_REASONS = (
    "noted",
    "silence",
    "chat",
    "detail",
    "greeting",
    "stop",
    "instead",
    "thanks",
    "goodbye",
    "rest",
    "wrong",
)
_COMMON_KINDS = _listed(
    """table | chair | sofa | desk | door | window | cup | mug | bowl | bag | box | lamp | plant | phone
    keys | laptop | keyboard | screen | bottle | sink | cabinet | bed | hat | coat | glasses | book
    fridge | mouse"""
)


@dataclass(frozen=True)
class Example:
    words: tuple[str, ...]
    """As the interpreter has them when it guesses."""
    label: str
    topical: tuple[bool | None, ...]
    """For each word, whether it names what this is about; None if the text does not mark that."""


def read_utterances(path: Path = UTTERANCES) -> list[tuple[str, str]]:
    """Each text, with its label."""
    parts = re.split(r"^\[(.+)\]$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [
        (text, label)
        for label, block in zip(parts[1::2], parts[2::2], strict=True)
        for text in _listed(block)
    ]


def varied(text: str, label: str, random: Random) -> Example:
    """With random things for X and Y, and at times with slips, idle words, a reason or a place."""
    marked, draw = bool(re.search(r"\bXS?\b", text)), random.random()
    if random.random() < 0.15 and label not in _NO_REASONS:
        for pattern, slip in random.sample(_LEARNERS_SLIPS, 3):
            text = re.sub(pattern, slip, text)
    if len(text.split()) > 2 and draw < 0.25:
        text = random.choice([f"{random.choice(_OPENERS)} {text}", f"{text} {random.choice(_CLOSERS)}"])
    elif len(text.split()) > 2 and draw < 0.45 and label not in _NO_REASONS:
        reason = random.choice(_REASONS)
        if marked or not label.startswith("need"):  # A need is itself a reason.
            text = f"{reason} {text}" if random.random() < 0.75 else f"{text} {reason}"
    elif draw < 0.55 and "Y" not in text:
        text = re.sub(r"\bXS?$", lambda noun: f"{noun[0]} {random.choice(_PLACES)}", text)
    topic = _noun(random)

    def filled(slot: re.Match[str]) -> str:
        if slot[0] == "C":
            return random.choice(COLORS)
        noun = topic if slot[0][0] == "X" else _noun(random)
        adjective = f"{random.choice(_ADJECTIVES)} " * (random.random() < 0.15)
        return adjective + (plural(noun) if slot[0].endswith("S") else noun)

    lexicon = lexicon_for(())
    words = without_courtesies(words_of(re.sub(r"\b(?:[XY]S?|C)\b", filled, text), lexicon))
    own = {*topic.lower().split(), *plural(topic).lower().split()}
    nouns = (word.replace("_", " ") in lexicon.forms and "Y" not in text for word in words)
    topical = (
        word.split("_")[-1] in own if marked else None if is_noun else False
        for word, is_noun in zip(words, nouns, strict=True)
    )
    return Example(tuple(words), label, tuple(topical))


def _noun(random: Random) -> str:
    return random.choice(random.choices([_COMMON_KINDS, list(kinds())[1:], _STRANGE_NOUNS], [5, 3, 2])[0])
