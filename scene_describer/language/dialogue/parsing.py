"""From the words of a question to a Query."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.query import Constraint, Intent, Query, Reference
from scene_describer.language.english import number_of
from scene_describer.language.tree import Number

MAX_LINKS = 6
_MAX_UNKNOWN_WORDS = 3
_NEGATION = re.compile(r"\b(?:not|no|except|without)\b")
_BEYOND_IT = re.compile(
    r"\bwith .* (?:it|them)$|^(?:ring|watch|iron|switch|light) (?:it|them)\b|\b(?:second|third) .*\bfrom\b"
    r"|^(?:where|what) (?:(?:can|could|should|do) (?:i|we)|i can) (?!find|see)|\b(?:my|a|any) name\b"
)
"""What the rules below would misread: "with a lamp on it", "second from the left", "where can I put"."""
_POSSESSIVE = re.compile(r"\b(?:its|their) (left|right)(?: side)?\b")
_NEAR_A_PLACE = {"on-wall": "by-wall"}
_Link = tuple[str, str, str]
"""The relation, the place meant if no noun follows, and the words up to the next link."""


class Parser:
    def __init__(self, lexicon: Lexicon) -> None:
        self._forms = lexicon.forms
        self._understood = True

    def parse(self, cleaned: Sequence[str]) -> Query:
        """The words are as `cleaning` leaves them."""
        words = tuple(" ".join(cleaned).replace("_", " ").split())
        text = re.sub(r"(?<=^if )(.+?) (is|are)\b", r"\2 \1", phrases.HERE.sub("", " ".join(cleaned)))
        text = re.sub(r"^if (?=is |are )|\b(?:still|currently|anywhere|else) ?", "", text).strip()
        text = _POSSESSIVE.sub(
            r"\1 of it", " ".join(word for word in text.split() if word not in phrases.ARTICLES)
        )
        kind, opening = next(
            ((kind, match[0]) for kind, pattern in phrases.OPENINGS if (match := pattern.match(text))),
            (Intent.PHRASE, ""),
        )
        body = re.sub(r"\bcan (?=(?:be|you|i|we|see)\b)", "", text[len(opening) :])
        if kind is Intent.ROOM and body:
            return Query(
                kind,
                Reference((phrases.ROOM_SYNONYMS.get(body, body),)),
                words,
                literal=body in phrases.ROOMS,
            )
        if kind is Intent.WHAT:
            # "What is the lamp on?" and "what does it stand on?" ask what is under it.
            body = re.sub(
                r"^(?:is|are|does|do) (.+?)(?: (?:stand|sit|rest|lie))? on(?: top of)?$", r"under \1", body
            )
        self._understood = not _NEGATION.search(body) and not _BEYOND_IT.search(text)
        subject = self._subject(body, kind)
        if kind is Intent.WHAT:
            plural = subject.plural or (body.startswith("are ") and not subject.nouns)
            subject = replace(subject, plural=plural)
            # "What is the weather in Paris?" has the form of a question about the room, but not its nouns.
            self._understood &= all(noun in self._forms for noun in subject.nouns)
        if kind is Intent.PHRASE:  # "Both lamps are there" is a statement.
            self._understood &= not re.search(
                r"(?<!that )(?<!which )\b(?:is|are|was|were|i|you|do|does)\b", body
            )
        if opening == "who ":
            self._understood &= not subject.nouns or subject.nouns == ("person",)
            self._understood &= bool(re.match(r"(?:is|are|do|can)\b", body))  # Not "who left this here?".
            subject = replace(subject, nouns=("anyone",))
        if kind is Intent.MORE and subject == Reference():
            subject = Reference(pronoun=True)
        if kind is Intent.EXISTS and subject.extreme in phrases.ORDINALS and "there" in opening:
            subject = replace(subject, extreme="", count=phrases.ORDINALS.index(subject.extreme) + 1)
        if kind is Intent.EXISTS:
            self._understood &= _is_checkable(subject, body) and not self._has_predicate(opening, subject)
            # "Is it on the floor or on the sofa?" asks which, and not whether.
            self._understood &= not (subject.constraints and "or" in body.split())
            # "Is the man sitting?" and "is the bed" ask something else than whether there is one.
            predicate = (
                subject.constraints or subject.adjectives or re.search(r"\b(?:t?here|visible|present)$", text)
            )
            self._understood &= opening not in ("is ", "are ") or bool(predicate)
            self._understood &= bool(subject.constraints) or phrases.POSTURES.isdisjoint(body.split())
        self._understood &= not phrases.NOT_OBJECTS.intersection(subject.nouns).difference(self._forms)
        understood = self._understood and _is_complete(kind, subject)
        known = all(
            self._forms.keys() >= set(one.nouns) and not one.unchecked for one in subject.with_targets()
        )
        return Query(kind, subject, words, understood, literal=understood and known)

    def _has_predicate(self, opening: str, subject: Reference) -> bool:
        """In "is the bed soft?" and "is the bed a sofa?", the last word is no part of a noun."""
        unknown = any((" " in noun or _is_verb(noun)) and noun not in self._forms for noun in subject.nouns)
        return opening in ("is ", "are ") and (unknown or bool(subject.unchecked))

    def _subject(self, body: str, kind: Intent) -> Reference:
        matches = list(phrases.LINK.finditer(body))
        self._understood &= len(matches) <= MAX_LINKS
        matches = matches[:MAX_LINKS]
        ends = [*(match.start() for match in matches), len(body)]
        links: list[_Link] = [
            (*phrases.LINK_MEANINGS[(match.lastindex or 1) - 1], body[match.end() : end])
            for match, end in zip(matches, ends[1:], strict=True)
        ]
        head = body[: ends[0]]
        subject = self._reference(head, drop_verbs=kind is Intent.WHAT)
        pointing = kind not in (Intent.EXISTS, Intent.DISTANCE) and re.search(r"\b(?:that|this)\b", head)
        if links and subject.pronoun and pointing:
            subject = replace(subject, pronoun=False)
        constraints = self._constraints(links)
        # "Nearest to me" says no more than "nearest".
        if subject.extreme or kind is Intent.DISTANCE:
            constraints = [one for one in constraints if one.relation != "close-to-camera"]
        return replace(subject, constraints=tuple(constraints))

    def _constraints(self, links: Sequence[_Link]) -> list[Constraint]:
        """A link belongs to the noun before it, unless "and" or a place such as the wall comes between."""
        constraints: list[Constraint] = []
        for index, (relation, place, text) in enumerate(links):
            parts = re.split(r"\band\b", text) if relation == "between" else [text]
            targets = [self._reference(part) for part in parts if part.strip()] or [Reference()]
            target = targets[0]
            if target.nouns and target.nouns[0] in phrases.PLACES:
                place = phrases.PLACES[target.nouns[0]]
                touching = relation in ("on-top-of", "in", "from")
                constraints.append(Constraint(place if touching else _NEAR_A_PLACE.get(place, place)))
            elif not relation or (target == Reference() and not set(text.split()) & phrases.ANYTHING):
                self._understood &= bool(place) or index + 1 < len(links)
                constraints += [Constraint(place)] if place else []
            elif relation == "between" or re.search(r"\band\b( is| are)? *$", text):
                constraints.append(Constraint(relation, tuple(targets[:2])))
            else:
                nested = tuple(self._constraints(links[index + 1 :]))
                return [*constraints, Constraint(relation, (replace(target, constraints=nested),))]
        return constraints

    def _reference(self, text: str, drop_verbs: bool = False) -> Reference:
        reference = Reference()
        nouns: list[str] = []
        count = 0
        for part in re.split(r"\b(?:and|or)\b", text):
            content: list[str] = []
            for word in part.split():
                if word in ("other", "another"):
                    reference = replace(reference, other=True)
                elif word in phrases.ADJECTIVES and not (
                    word == "orange" == part.split()[-1] and not content
                ):
                    reference = replace(
                        reference, adjectives=(*reference.adjectives, phrases.ADJECTIVES[word])
                    )
                elif word in phrases.EXTREMES or word in phrases.ORDINALS:
                    reference = replace(reference, extreme=phrases.EXTREMES.get(word, word))
                elif word in phrases.COUNTS and word not in self._forms:
                    count = phrases.COUNTS[word]
                elif word in phrases.ANYTHINGS or word in phrases.PRONOUNS:
                    plural = word in phrases.ANYTHINGS or word in ("they", "them", "those", "these")
                    reference = replace(reference, pronoun=word in phrases.PRONOUNS, plural=plural)
                elif word.replace("_", " ") in self._forms or not (
                    word in phrases.FILLERS or word in phrases.ANYTHING or (drop_verbs and _is_verb(word))
                ):
                    content.append(word.replace("_", " "))
            if content and content[-1] not in self._forms and phrases.ANYTHINGS.intersection(part.split()):
                self._understood = False  # In "things altogether", the noun has been said already.
            if content and "one" in part.split()[1:] and content[-1] not in self._forms:  # "The round one".
                reference = replace(reference, unchecked=tuple(content))
            elif content:
                noun, plural, unchecked = self._noun(content, part)
                reference = replace(reference, plural=plural, unchecked=unchecked)
                nouns.append(noun)
        is_pronoun = (
            reference.pronoun
            and not nouns
            and not (
                reference.extreme
                or reference.other
                or re.search(r"^(?:is )?th(?:at|is) \w+ \w+", text.strip())
                or "one" in text.split()[2:]
            )
        )
        self._understood &= bool(nouns) or not count  # "Three of them" is not just "them".
        joined = len(nouns) > 1 and "and" in text.split()
        return replace(
            reference, nouns=tuple(nouns), pronoun=is_pronoun, count=count if nouns else 0, joined=joined
        )

    def _noun(self, content: Sequence[str], text: str) -> tuple[str, bool, tuple[str, ...]]:
        """The noun, whether it is plural, and the words before it. An unknown noun keeps all its words."""
        *before, last = content
        # Words after a verb say something of the noun, as in "books are open", and are not part of it.
        if before and re.search(
            rf"{re.escape(before[-1])} (?:is|are|does|do|have|has)\b", text.replace("_", " ")
        ):
            self._understood = False
            return self._noun(before, text)
        if last in self._forms or last in phrases.PLACES:
            noun = self._forms.get(last, last)
            return noun, noun != last or number_of(last) is Number.PLURAL, tuple(before)
        self._understood &= len(content) <= _MAX_UNKNOWN_WORDS and not _is_state(last)
        return " ".join(content), number_of(last) is Number.PLURAL, ()


def _is_verb(word: str) -> bool:
    return len(word) > 5 and word.endswith(("ed", "ing"))


def _is_state(word: str) -> bool:
    return word in ("open", "closed", "shut", "off", "made", "empty", "full", "clean", "dirty", "have", "has")


def _is_checkable(subject: Reference, body: str) -> bool:
    """Whether finding the subject would justify a yes. It would not for "is the pillow the largest?"."""
    # Which of several nouns an adjective, a count or a place belongs to is not kept.
    scattered = (subject.joined and (subject.adjectives or subject.count)) or any(
        target.joined for one in subject.constraints for target in one.targets
    )
    compared = subject.extreme and not (subject.adjectives or subject.constraints)
    return not (scattered or compared or phrases.QUALIFIERS.intersection(body.split()))


def _is_complete(kind: Intent, subject: Reference) -> bool:
    if kind in (Intent.ROOM, Intent.CHANGES, Intent.OVERVIEW, Intent.SURROUNDINGS, Intent.COUNT):
        return True
    return (
        subject.narrowed or subject.nouns == ("anyone",) or (kind is not Intent.WHAT and bool(subject.nouns))
    )
