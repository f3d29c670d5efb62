"""From what a speech recogniser wrote to the words that were meant."""

# ruff: noqa: E501 (one pattern to a line reads better than a wrapped one)

import re
from collections.abc import Sequence

from scene_describer.core.ontology import key_of
from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.lexicon import Lexicon, nouns_by_sound
from scene_describer.language.dialogue.mentions import spot_mentions
from scene_describer.language.dialogue.spelling import mended, sound_of

_NOISE = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|<\|?\w+\|?>|♪[^♪]*♪?")
_BROKEN_OFF = re.compile(r"\b(the|my|an?) \w+- (?=\1 )", re.IGNORECASE)  # "My tab- my laptop."
_SUPERLATIVES = {"big": "largest", "large": "largest", "small": "smallest", "tall": "tallest", "near": "nearest", "close": "nearest", "far": "farthest"}  # fmt: skip
_CONTRACTIONS = (
    (r"\b(?:can ?not|can ?t)\b", "can not"),
    (r"\b(?:won|shan) ?t\b", "will not"),
    (r"\b(is|are|was|were|do|does|did|has|have|could|would|should)n ?t\b", r"\1 not"),
    (r"\b(what|where|who|there|that|how|here)s\b|\b(what|where|who|there|that|how|here|it|colou?r|far|big|which) s\b", r"\1\2 is"),
    (r"\b(?:i m|im)\b", "i am"),
    (r"\b(?:(i|we|you|they) ve|(i)ve)\b", r"\1\2 have"),
    (r"\b(i|we|you|it|that) ll\b", r"\1 will"),
    (r"\b(\w+) s (?=(?:still|on|in|by|to|a|an|the|not|under|next|near|gone|here|there|behind|missing|lying|sitting|black|white|gr[ae]y|brown|red|green|blue|yellow|\w+ is ?n)\b)", r"\1 is "),
    (r"\b(\w+) re\b", r"\1 are"),
    (r"\b(i|you|we) d\b", r"\1 would"),
    (r"\bwhere d\b", "where did"),
    (r"\bwhereabouts\b", "where"),
    (r"^wears (?=the |my )", "where is "),
    (r"\bwanna\b", "want to"),
    (r"\b(near|behind|under|beside) of\b", r"\1"),
    (r"\bnot (?:that|this) one$", "the other one"),
    (r"\bno (?:, )?not the \w+ (?=(?:, )?the )", "no "),
    (r"\b(?:most|more) (big|large|small|tall|near|close|far)\b", lambda said: _SUPERLATIVES[said[1]]),
    (r"\b(?:teeniest|littlest)\b", "smallest"),
    (r"\bways out\b", "exits"),
    (r"\b(or|and|is there|are there) like (?=(?:an?|any|some|the|my) )", r"\1 "),
    (r"\b(is|are|was|were|it|thing|one|anything|something|there) right (?=(?:in the (?:middle|cent|corner)|at the|next to|beside|by the|behind|under|above|below|near|on top))", r"\1 "),
    (r"\bgimme\b", "give me"),
    (r"\b(?:u+[hm]+|e+r+m*|a+h+|h+m+|m+h*m+|oh+|eh)\b", ""),
)  # fmt: skip
_OPENING = re.compile(
    r"^(?:(?:hey|hi|hiya|hello|(?:good )?(?:morning|afternoon|evening)|ok|okay|alright|right(?= (?:wh|how|is |so ))|yes|yeah|so|well|now(?: then)?|ooh|aw+|robot|please|excuse me|sorry|thanks|thank you(?! very| so)|like|just|no(?= the | not | i mean)|i meant?(?= the )|and(?= (?:wh|how|is |are |there )))\b )*"
    r"(?:(?:can|could|would|will|may) you (?:please |just |possibly |kindly |mind )*(?!see |hear |read $|reach |move $|walk $|still )|do you (?:happen to )?know (?=wh|how|if)|i (?:want|need|would like) to know |i (?:was wondering|wonder) (?:if you could )?|i (?:want|need|would like) you to )?"
    r"(?:(?:(?:tell|show|remind) me(?: again| once more)?|let me know|check|see) (?=wh|how|if))?"
)  # fmt: skip
_CLOSING = re.compile(
    r"(?<!\ba)(?<!\bthe)(?<!\bmy)(?: (?:please|thanks|thank you|robot|mate|love|dear|right now|for me|by any chance|you know|(?:would|will|could|can|do) you(?: not)?"
    r"|(?:is|are) not (?:it|there|they)))+$"
)  # fmt: skip
_AFTERTHOUGHT = re.compile(
    r"^((?:wh\w+|how|is|are) \w+ .+?)(?: (?:then|though|again|anyway|by the way|at the moment))+$"
)
_CORRECTION = re.compile(
    r"(?P<before>.*?)(?<!\bis)(?<!\bare)(?<!\bhave)(?<!\bhas)(?<!\bwith)(?<!\bsee)(?<!\bgot)(?:^| )"
    r"(?:(?:no|sorry|wait|actually|i mean|i meant|i said|or rather|scratch that|make that) )+(?P<after>.+)"
)


def words_of(text: str, lexicon: Lexicon, expected: frozenset[str] = frozenset()) -> list[str]:
    """Without noise, hesitations and stutters, with typos mended and nouns joined. "," marks any break."""
    parts = re.split(r"[,;:.!?]+(?:\s|$)|\s-+\s", _NOISE.sub(" ", _BROKEN_OFF.sub("", text)))
    plain = " , ".join(filter(None, map(key_of, parts)))
    for pattern, full in _CONTRACTIONS:
        plain = re.sub(pattern, full, plain)
    plain = re.sub(r"\b((?:\w+ ){1,4}?)(?:, )*(?:\1)+", r"\1", " ".join(plain.split()) + " ")
    known = phrases.FUNCTION_WORDS | lexicon.words | expected
    return lexicon.joined(_reheard([mended(word, known) for word in plain.split()], lexicon))


def _reheard(words: list[str], lexicon: Lexicon) -> list[str]:
    """Mends a noun that was heard as two other words: "the key bored", "the so far"."""
    for at in range(1, len(words) - 1):
        first, second = words[at : at + 2]
        as_meant = first in phrases.ADJECTIVES or f"{first} {second}" in lexicon.forms
        as_meant |= first in lexicon.forms and (second in phrases.FUNCTION_WORDS or len(second) < 4)
        as_meant |= first in phrases.FUNCTION_WORDS
        if words[at - 1] in phrases.ARTICLES and not as_meant:
            noun = nouns_by_sound().get(sound_of(first + second, roughly=True))
            if noun and noun != first:
                return [*words[:at], *noun.split(), *words[at + 2 :]]
    return words


def without_courtesies(words: Sequence[str]) -> list[str]:
    """Without greetings, politeness and question tags, unless they are all that was said."""
    text = " ".join(word for word in words if word != ",")
    bare = _CLOSING.sub("", _OPENING.sub("", text + " ").strip())
    return _AFTERTHOUGHT.sub(r"\1", bare).split() or text.split()


def corrected(words: Sequence[str], lexicon: Lexicon) -> list[str]:
    """ "Where is the lamp, sorry, the plant" is "where is the plant"."""
    text = " ".join(word for word in words if word != ",")
    match = _CORRECTION.fullmatch(text)
    if not match or not spot_mentions(match["after"].split(), lexicon):
        return list(words)
    before, after = match["before"].split(), match["after"].split()
    if after[0] not in phrases.ARTICLES and spot_mentions(after, lexicon)[0].start:
        return after
    slips = spot_mentions(before, lexicon)
    if not slips:
        lacking = before in ([], ["so"], ["and"]) and after[0] not in phrases.ARTICLES  # "No milk either."
        return list(words) if lacking and text.split()[len(before)] == "no" else ["and", *after]
    return [
        *before[
            : slips[-1].start - (slips[-1].determiner in phrases.ARTICLES and after[0] in phrases.ARTICLES)
        ],
        *after,
    ]
