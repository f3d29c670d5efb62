"""Reads any referring phrase as a target, its qualities, its landmarks and a viewpoint. Nothing is refused."""

# ruff: noqa: E501 (one pattern to a line reads better than a wrapped one)

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.mentions import Mention, spot_mentions

_SIDE = r"(?: (?:hand|side|end|corner))*"
_RELATIONS = {
    "left": rf"left{_SIDE}",
    "right": rf"right{_SIDE}(?= (?:of|from|to)\b|$)",
    "farthest": r"(?:f[au]rth\w+|far|away|not close)(?: \w+)?(?= (?:from|to)\b|$)",
    "nearest": r"(?:clos|near)e(?:st|r|s|t)(?: \w+(?= to))?",
    "between": r"between|(?:middle|center) of(?= \w+$)",
    "across": r"across|opposite(?: \w+)?(?: of room)?",
    "front": r"(?:in)?front|before",
    "behind": r"behind|back|beyond",
    "under": r"under\w*|below|beneath|bottom",
    "above": r"above|over",
    "next": r"next|beside|besides|adjacent|alongside|touching|against|side|along|attached",
    "near": r"near|nearby|close|by|around|towards?|surround\w*",
    "end": r"end|foot|head|corner|edge",
    "in": r"in|inside|into|within",
    "on": r"on|top|atop|upon|onto|hanging",
    "at": r"at",
    "facing": r"facing|faces",
    "with": r"with|has|have|having|without|holding|holds|containing|contains|where",
    "among": r"of|than|as",
    "from": r"from|to",
}  # fmt: skip
_ENDING = r"(?: (?:of|to|from|by|with))?(?: (?:both|all|one|two|set|pair|row|group|stack|\d)(?: of)?)*$"
_LINKS = {name: re.compile(rf"\b(?:{pattern}){_ENDING}") for name, pattern in _RELATIONS.items()}
_BACK_TO_IT = {name: re.compile(rf"^(?:\w+ ){{0,3}}?(?:{pattern})(?: of| to| from)? (?:it|them)\b") for name, pattern in _RELATIONS.items() if name != "among"}  # fmt: skip
_FACING = re.compile(rf"\b(?:fac(?:e|ing)|watching|(?:look|star|view)\w*(?= at| to|$| directly| straight)|stand\w* in front)(?: (?:at|towards?|directly|straight|front|into))*{_ENDING}")  # fmt: skip
_FROM = re.compile(rf"(?:\bback(?: is)? (?:to|against|towards?)|\b(?:enter|walk|com(?:e|ing)|stand|sit|lay|lying)\w*(?: (?:in|into|at|on|by|near|next|through|room|foot|end|of))*|^from|\b(?:looking|view\w*) from){_ENDING}")  # fmt: skip
_CHOOSING = re.compile(r"\b(?:choose|select|pick|find|want|looking for|(?:go|move) to)$")
_OF_THE_LISTENER = re.compile(r"\b(?:if|when|while|you|your|as|i|my)\b")
_QUALITIES = {
    "left": r"left\w*",
    "right": r"right(?:most|hand)?(?! (?:next|beside|by|above|under|below|behind|in|near|there|now))",
    "leftmost": r"left ?most|(?:far\w*|furthest|extreme|way|most)(?: to| on)? left",
    "rightmost": r"right ?most|(?:far\w*|furthest|extreme|way|most)(?: to| on)? right",
    "middle": r"(?:middle\w*|cent(?:er|re|ral))(?! of room)",
    "room-middle": r"(?:middle|center|centre) of room",
    "near": r"(?:clos|near)e(?:st|r)(?! to (?:wall|corner|floor|ground|ceiling|middle|center))|front|foremost|(?:near|close to|next to|by) (?:me|you)",
    "far": r"(?:f[au]rth\w+|far)(?!(?: to| on)? (?:left|right))(?!(?: away)? from (?:wall|corner))|back|rear",
    "large": r"larg\w+|big\w*|huge|double|full|massive",
    "small": r"small\w*|little|tiny|mini",
    "tall": r"tall\w*",
    "short": r"short\w*",
    "long": r"long\w*|wide\w*|rectang\w+",
    "thin": r"thin\w{0,3}|narrow\w*|skinn\w+",
    "round": r"round|circ\w+|square|cylind\w+",
    "high": r"top\w*|high\w*|upper\w*|up|above|ceiling|hanging|mounted",
    "low": r"bottom\w*|low\w*|below|under\w*|down",
    "floor": r"floor|ground",
    "wall": r"(?<!from )walls?",
    "corner": r"(?<!from )corner",
    "open-space": r"from (?:wall|corner)",
    "alone": r"alone|itself|lone\w*|own|solo|single|isolated|only|separate\w*|away",
    "grouped": r"together|group|row|pair|stack\w*|cluster|others?|another",
    "end": r"end|last|edge|head",
    "dark": r"dark\w*",
    "light": r"light\w*|bright\w*|pale",
    "bare": r"empty|nothing|anything|clear|uncluttered|clean|bare",
    "laden": r"stuff|things|items|objects|clutter\w*|messy|something",
    "open": r"open\w*",
    "closed": r"closed|shut",
    "ordinal": r"first|second|third|fourth|fifth|2nd|3rd|4th",
}  # fmt: skip
_QUALITY_PATTERNS = {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in _QUALITIES.items()}
_ORDINALS = {"first": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3, "fifth": 4}
_SHADES = {"tan": "beige", "cream": "beige", "maroon": "red", "burgundy": "red", "gold": "yellow", "silver": "gray", "teal": "blue", "navy": "blue", "wooden": "brown", "wood": "brown"}  # fmt: skip
_NEGATION = re.compile(r"\b(?:not|no|without|nothing|none|except|never)\b")
_BREAK = re.compile(r",|\b(?:and|it|but|one|this|is(?<!that is)(?<!which is))\b")

RELATION_CUES = (
    *_RELATIONS,
    *(f"its-{name}" for name in _RELATIONS),
    "view",
    "unlinked",
    "any",
    "not",
    "nested",
)
QUALITY_CUES = (*_QUALITIES, "in-row", "color", "any")
WORDS = frozenset(re.findall(r"[a-z]{3,}", " ".join((*_RELATIONS.values(), *_QUALITIES.values()))))


@dataclass
class Phrase:
    """A noun, and all that is said of it."""

    noun: str = ""
    qualities: list[tuple[str, float]] = field(default_factory=list)
    """Each of `QUALITY_CUES`, with 1, or -1 if it is denied."""
    colors: set[str] = field(default_factory=set)
    ordinal: int | None = None
    from_right: bool = False
    """Whether the ordinal counts from the right."""
    clauses: list["Clause"] = field(default_factory=list)
    facing: "Phrase | None" = None
    seen_from: "Phrase | None" = None


@dataclass
class Clause:
    cue: str
    landmark: Phrase
    sign: float = 1.0
    nested: bool = False
    """Whether it follows another landmark, and so may be about that one instead."""
    second: Phrase | None = None
    """The other end of "between"."""


def read_phrase(words: Sequence[str], lexicon: Lexicon) -> Phrase:
    """`words` are as `Lexicon.joined` gives them, with "," for any break."""
    mentions = spot_mentions(words, lexicon)
    bounds = zip(
        [0, *(one.end for one in mentions)], [*(one.start for one in mentions), len(words)], strict=True
    )
    gaps = [" ".join(word for word in words[start:end] if word not in _SKIPPED) for start, end in bounds]
    links: list[tuple[str, int]] = []
    for gap in gaps[:-1]:
        links.append(_link(gap, not links, bool(links) and links[-1][0].endswith("-view")))
    head = _target(mentions, [cue for cue, _ in links])
    target = Phrase(head.noun if head else "")
    previous: Clause | None = None
    for index, (mention, (cue, start)) in enumerate(zip(mentions, links, strict=True)):
        gap, same = gaps[index], mention.noun == target.noun
        _qualify(target, gap[:start])
        denied = bool(_NEGATION.search(gap.rpartition(",")[2]))
        if (same and cue in ("", "among")) or (mention is head and cue not in ("facing-view", "from-view")):
            _qualify(target, "not " * denied + " ".join(mention.modifiers))
            previous = None
            continue
        landmark = Phrase(mention.noun)
        _qualify(landmark, " ".join(mention.modifiers))
        if cue.endswith("-view"):
            target.facing, target.seen_from = (
                (landmark, target.seen_from) if cue == "facing-view" else (target.facing, landmark)
            )
            cue = "view"
        elif previous and previous.cue == "between" and gap == "and":
            previous.second = landmark
            continue
        elif (
            head
            and mention.end <= head.start
            and not cue
            and not _BREAK.search(gaps[index + 1].removeprefix("is"))
        ):
            # In "a plant is next to this couch", the relation is said from the other end.
            cue = f"its-{links[index + 1][0]}" if links[index + 1][0] in _RELATIONS else ""
        elif cue in ("with", ""):
            for name, pattern in _BACK_TO_IT.items():
                if match := pattern.match(gaps[index + 1]):
                    cue, gaps[index + 1] = f"its-{name}", " " * match.end() + gaps[index + 1][match.end() :]
                    break
        nested = previous is not None and cue != "view" and not _BREAK.search(gap)
        clause = Clause(cue or "unlinked", landmark, -1.0 if denied else 1.0)
        if previous and nested:
            previous.landmark.clauses.append(clause)
        previous = Clause(clause.cue, landmark, clause.sign, nested)
        target.clauses.append(previous)
    _qualify(target, gaps[-1])
    if target.ordinal and (sides := {("left", 1.0), ("right", 1.0)}.intersection(target.qualities)):
        target.from_right = ("right", 1.0) in sides  # "The second from the left" is not the leftmost.
        target.qualities = [*(one for one in target.qualities if one not in sides), ("in-row", 1.0)]
    return target


_SKIPPED = (phrases.ARTICLES - {"your", "my"}) | {"directly", "very", "just", "immediately", "these", "those"}


def _link(gap: str, is_first: bool, after_view: bool) -> tuple[str, int]:
    """The cue that ends the words before a noun, and where it starts."""
    clause = gap.rpartition(",")[2]
    if _CHOOSING.search(clause):
        return "", len(gap)
    if is_first or "," in gap or clause == "facing" * after_view or _OF_THE_LISTENER.search(clause):
        for cue, pattern in (("facing-view", _FACING), ("from-view", _FROM)):
            if (match := pattern.search(gap)) and not re.search(
                r"\b(?:it|one|that|which) (?:is|s)\b", clause
            ):
                return cue, match.start()
    for cue, pattern in _LINKS.items():
        if match := pattern.search(gap):
            return cue, match.start()
    return "", len(gap)


def _target(mentions: Sequence[Mention], cues: Sequence[str]) -> Mention | None:
    """The first noun that no preposition governs. In "facing the beds, the left one" there is none."""
    for one in mentions:
        if one.determiner == "this" or "correct" in one.modifiers:
            return one
    for wanted in ("",), ("among",), ("facing-view",), ("with",):
        if found := [one for one, cue in zip(mentions, cues, strict=True) if cue in wanted]:
            return found[0]
    return mentions[0] if mentions else None


def _qualify(phrase: Phrase, text: str) -> None:
    for part in re.split(r",|\bbut\b", text):
        negation = _NEGATION.search(part)
        denied_from = negation.end() if negation else len(part)
        for name, pattern in _QUALITY_PATTERNS.items():
            if match := pattern.search(part):
                quality = name, -1.0 if match.start() >= denied_from and name != "bare" else 1.0
                phrase.qualities += [quality] * (quality not in phrase.qualities)
        for match in re.finditer(r"\w+", part):
            phrase.ordinal = _ORDINALS.get(match[0], phrase.ordinal)
            color = _SHADES.get(match[0]) or phrases.ADJECTIVES.get(match[0])
            if color in phrases.COLORS and not phrase.colors:
                phrase.colors.add(color)
                phrase.qualities.append(("color", -1.0 if match.start() >= denied_from else 1.0))
