"""What a conversation has been about."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from scene_describer.language.dialogue import phrases
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.lexicon import NAMELESS, Lexicon
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.grouping import by_name

_REFERENTS_KEPT = 6
IS_IT_ONE = re.compile(r"is it (?:an?|my) ")


@dataclass
class Thread:
    last: Query | None = None
    """The last question that was answered from the scene, with its pronouns bound."""
    focus: tuple[int, ...] = ()
    """The ids that "it" means."""
    spoken: tuple[int, ...] = ()
    """Those that "them" means."""
    told: tuple[int, ...] = ()
    """All that the last question and its follow-ups have named, which "what else" leaves out."""
    nouns: tuple[str, ...] = ()
    earlier: tuple[int, ...] = ()
    """The objects that were spoken of singly, the latest first."""
    owned: tuple[int, ...] = ()
    """Those that the listener has called "my", which are kept for longer."""
    need: Query | None = None
    """The need that "it" was offered for, to which "anything softer?" returns."""
    missing: Reference | None = None
    """What was sought in vain. "It" means that until something is found."""
    unmet: Query | None = None
    """Likewise, a need for which nothing was found."""
    aliases: Mapping[int, str] = field(default_factory=dict)
    """What the objects that were last found by their looks were called."""
    listing: Query | None = None
    """The last question for what is on something, without what it has named. "On there" returns to it."""
    pair: tuple[Reference, ...] = ()
    """The two things that were last compared or related."""

    def note(self, query: Query, reply: Reply, lexicon: Lexicon) -> None:
        subject, spoken_of = query.subject, reply.objects or reply.mentioned
        named = next((one.nouns for one in subject.with_targets() if one.nouns), ())
        if query.kind is Intent.REMARK and self.focus and IS_IT_ONE.match(" ".join(query.words)):
            named, spoken_of = (), ()  # "Is it my phone?" is still about the same thing.
        if query.kind in (Intent.REMARK, Intent.SILENCE) and not lexicon.names(named):
            named = ()  # A stray word of a remark is no thing to come back to.
        if spoken_of or query.kind is Intent.NEED or (named and query.kind is not Intent.REMARK):
            self.unmet = query if query.kind is Intent.NEED and not spoken_of else None
        if self.unmet:
            self.focus, self.spoken, self.missing, named = (), (), None, ()
        elif spoken_of:
            first = by_name(spoken_of)[0]  # After "a lamp and two books", "it" is the lamp.
            self.focus, self.spoken = tuple(one.id for one in first), tuple(one.id for one in spoken_of)
            own = lexicon.forms.get(first[0].name.lower()) if first[0].name != NAMELESS else None
            named = subject.nouns or ((own,) if own and not subject.pronoun else ())
            self.missing = None
            if len(reply.objects) > 1 and len(reply.mentioned) == 1:
                self.focus = (reply.mentioned[0].id,)  # But after "what is on the desk?", the desk.
            if len(self.focus) == 1:
                self.earlier = tuple(dict.fromkeys((*self.focus, *self.earlier)))[:_REFERENTS_KEPT]
                if any(
                    re.search(rf"\bmy (?:\w+ )?{re.escape(noun)}\b", " ".join(query.words))
                    for noun in subject.nouns
                ):
                    self.owned = tuple(dict.fromkeys((*self.focus, *self.owned)))[:_REFERENTS_KEPT]
        elif self.focus and subject.has_pronoun and not subject.pronoun:
            named = ()  # "Is anyone on it?" leaves "it" as it was.
        elif named and not (subject.other or subject.without or (self.focus and named[0] in phrases.PARTS)):
            self.focus = self.spoken = ()
            self.missing = Reference(named[:1], subject.plural, subject.adjectives if subject.nouns else ())
        elif reply.status is Status.NOT_SEEN and not (subject.has_pronoun or subject.without):
            self.focus = self.spoken = ()
        elif query.kind in (Intent.ROOM, Intent.EXTENT):  # "It" is now the room.
            self.focus, self.spoken, self.missing = (), (), None
        if query.kind is Intent.NEED:
            without = (*subject.without, *self.focus)
            self.need = replace(query, subject=replace(subject, without=without, ids=()))
        elif subject.nouns and not subject.has_pronoun and query.kind is not Intent.REMARK:
            self.need = None
        self.nouns = named if named and named[0] not in phrases.PARTS else self.nouns
        if query is self.last:
            self.told = (*subject.without, *(one.id for one in spoken_of))
            self.pair = pair_of(query) or self.pair
            if query.kind is Intent.WHAT and [one.relation for one in subject.constraints] == ["on-top-of"]:
                self.listing = replace(query, subject=replace(subject, without=self.told, plural=True))


def pair_of(query: Query) -> tuple[Reference, ...]:
    subject = query.subject
    targets = [target for one in subject.constraints for target in one.targets]
    if query.landmark:
        return subject, query.landmark
    if len(subject.nouns) == 2:
        return tuple(Reference((noun,)) for noun in subject.nouns)
    if len(targets) == 1 and (subject.nouns or subject.pronoun):
        return replace(subject, constraints=()), targets[0]
    return tuple(targets) if len(targets) == 2 else ()
