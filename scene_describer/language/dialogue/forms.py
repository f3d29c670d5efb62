"""Forms of speech that the grammar does not read: settings, paraphrases, commands and their destinations.

Patterns match the words that `cleaning` leaves.
"""

# ruff: noqa: E501 (one pattern to a line reads better than a wrapped one)

import re

from scene_describer.core.ontology import kind_of
from scene_describer.language.dialogue.lexicon import Lexicon
from scene_describer.language.dialogue.phrases import (
    ADJECTIVES,
    COLORS,
    COUNTS,
    EXTREMES,
    ROOM_SYNONYMS,
    ROOMS,
)

_ROOMS = "|".join(ROOMS)
_FEW = "two|three|four|five|six|[2-6]"

_PREFERENCES = (
    (re.compile(r"\b(?:in|use|using|prefer|to) (?:feet|yards|inches|imperial)\b(?: and inches)?"), "units", "feet"),
    (re.compile(r"\b(?:in|use|using|prefer) (?:steps|paces)\b|(?<=\bhow )many (?:steps|paces)(?= (?:to|is|away|would)|$)"), "units", "steps"),
    (re.compile(r"\b(?:in|use|using|prefer|to) (?:(?:centi|milli)?met(?:er|re)s|cm|mm|metric)\b"), "units", "meters"),
    (re.compile(r"\b(?:(?:in|use|using|prefer|as|like|on|with) (?:a |the )?)?(?:o )?clock (?:face|directions?|positions?)(?: directions?| positions?)?\b|(?<=directions )(?:like|as|by|with) (?:a|the) clock\b"), "directions", "clock"),
    (re.compile(r"\b(?:in|use|using|prefer) degrees\b"), "directions", "degrees"),
    (re.compile(r"\bi am (?:facing|opposite|standing opposite) you\b|\b(?:from|use) my (?:side|point of view|perspective|left and right)\b"), "facing_robot", True),
    (re.compile(r"\bi am (?:behind|beside|next to) you\b|\b(?:from|use) your (?:side|point of view|perspective|left and right)\b"), "facing_robot", False),
)  # fmt: skip
_IN_A_ROOM = re.compile(rf" (?:in|of|inside|from) (?:the|my|this|our) ({_ROOMS})(?=$| (?:and|on|in|near|next|by|is|are|to|behind|above|under)\b)")  # fmt: skip
_WHETHER_IN = ("are we in", "am i in", "are you in", "have you been in")
_ABOUT_A_ROOM = re.compile(rf"(?:describe|tell me about|what is in|what do you (?:know|remember) (?:of|about)) (?:the|my|our) ({_ROOMS})")  # fmt: skip
A_ROOM = re.compile(rf"\b(?:the|a|my) ({_ROOMS})\b")  # fmt: skip
UNFINISHED = re.compile(r"\b(?:the|a|an|my|if|whether)$|^(?:where|what|how many|how far|which)(?: is| are)$|^(?:is|are) there$")  # fmt: skip
_ASKING = re.compile(r"(?:wh\w+|how|is|are|and|or)\b")
_TAG = re.compile(
    r"(?:(?<= is )|(?<= are ))(.+?)(?:(?<!the)(?<!my)(?<!your)(?<!\bto)(?<!\bon)(?<!not) (?:(?:is|are) (?:it|there|they)|right|yeah))$"
)
_DOUBTING = re.compile(r"^(it|they|(?:the|my) (?:\w+ )?\w+) (is|are) not (.+) (?:is it|are they)$")  # fmt: skip
_PARAPHRASES = tuple(
    (re.compile(pattern), plainer)
    for pattern, plainer in (
        (r"(^is|how high(?: up)? is|height of) the (?:seat|top|surface|edge) (?:of|on)\b", r"\1"),
        (r"^(?:is|are) (.+) (bigger|larger|smaller|taller|higher|nearer|closer|farther|further)(?: away)? than (the .+)", r"which is \2 \1 or \3"),
        (r"^(?:is|are) (.+) (?:lower|shorter) than (the .+)", r"which is taller \1 or \2"),
        (r"^(?:will|would|can|could|does) .+ fit through (the .+)", r"how wide is \1"),
        (r".*\b(?:room|space|gap|fit|get|put|pass|squeeze|walk)\b.* between (the .+) and (the .+)", r"how far is \1 from \2"),
        (r".*\b(?:room|space|gap|fit|get|pass|squeeze|walk)\b.* between (?:the|those) (?:two )?(\w+s)$", r"how far apart are the \1"),
        (r"^(?:(?:what is )?(?:the )?distance|how far is it) from (?!me|you|here|us)(.+?) to (?!me|you|here|us)(.+)", r"how far is \1 from \2"),
        (r"^(what|which|how many)\b(?!.* (?:first|last) )(.+?)(?: that)? (?:(?:have|did) you (?:seen?|found|detect(?:ed)?|pass)|(?<!do )(?<!can )you (?:saw|have seen|found|detected|passed))(?: so far)?(?<!else)$", lambda said: said[0] if said[2] in ("", " else") else said[1] + said[2]),
        (r"\b(?:at|on) the (?:far|other|near|left|right|front|back) (?:end|edge) of\b", "on"),
        (rf"^(is|are) (it|they|the \w+) (?:{'|'.join(COLORS)}) or (?:{'|'.join(COLORS)})$", r"what color \1 \2"),
        (r"^what (?:is|are) (it|they|that)(?: \w+ing)? on$", r"where is \1"),
        (r"(?<=\bany )steps$|(?<=\bany )steps(?= (?:here|ahead|in|i|that)\b)", "stairs"),
        (r"\bevery(?:body|one)\b|(?<=is )(?:nobody|no one)\b", "anyone"),
        (r"\b(left|right) hand (?!side|corner)", r"\1 "),
        (r"^((?:where|how far|which way)\b.+) (?:from|(?:in relation|relative|compared) to) (?:here|me|you|us|where (?:i am|we are|you are))$", r"\1"),
        (r"^(what|how many(?: \w+)?) did you say (?:is|are|was|were) ", r"\1 is "),
        (rf"^(?:(?:do|can) you see )?(?:anything|something) ({'|'.join(COLORS)})$", r"what is \1"),
        (r"^(?:is|are) there (?:one|two|three) (\w+) or (?:two|three|four|more|several)$", r"how many \1 are there"),
        (rf"^is (?:it|that) a (big|large|small|tall|long) (?!(?:room|place|{_ROOMS})$)\w+$", r"how \1 is it"),
        (r"^(what (?:is|was|are|were) .+?) (?:earlier(?: on)?|just now|a (?:minute|moment) ago)$", r"\1"),
        (r"\b(?:at|on) the far (?:end|side)(?: of the room)?$", "in the background"),
        (r"^what is (?:\w+ )?(?:on|at|to) the (?:far|very|extreme) (left|right)$", r"what is the \1most thing"),
        (r"^(?:just |only )?(?:one|two|three|four|five|six) (\w+) (?:right|yeah|then)$", r"how many \1 are there"),
        (r"(?<!the )(?<!\ba )\bround (?=the |it$)", "around "),
        (r"\bthe (far|near) one\b", lambda said: f"the {'farthest' if said[1] == 'far' else 'nearest'} one"),
        (r"^what is in (?:this|the) room$", "describe the room"),
        (r"^(?:look|check|try) (?=(?:on|under|by|behind|near|next to) the \w+$)", "what about "),
        (r"\b(nearest|closest) (?=(?:the|my) )", r"\1 to "),
        (r"\b(?:furthest|farthest) (?:(?:to|on) the )?(left|right)$", r"\1most"),
        (r"^what (?:is|has|does) (it|the (?:\w+ )?\w+) (?:got|have) (on|under|behind) it$", r"what is \2 \1"),
        (r"^which is (\w+) the \w+ one or the \w+ one$", r"which is \1"),
        (rf"^is (?:it|that) the (?:{'|'.join(COLORS)}) one$", "what color is it"),
        (r"^what is in the middle$", "what is straight ahead"),
        (r"^(?:where|how far) is the (?:\w+ )?edge of (the .+)", r"how far is \1"),
        (r"^how many (?:people |of us )?(?:can|could) (?:sit|be seated)\b.*", "how many seats are there"),
        (r"^(it|they) (is|are) ((?:next to|by|near|behind|in front of|on) the \w+)$", r"\2 \1 \3"),
        (r"^what is all (?:this|that)(?: stuff)?$", "what do you see"),
        (r"^(?:will|would|can|could) (?:i|we|(?:my|a|the) \w+) (?:fit|get) through(?: it| that| t?here)?$|^(?:will|would) my \w+ fit$", "can i fit through"),
        (r"^ha(?:s|ve) (it|they|the \w+) got (.+) (?:a?round|by) (?:it|them)$", r"are there \2 around \1"),
        (r"\bat (?:eleven|twelve|one|11|12|1) o clock$", "straight ahead"),
        (r"\bat (?:two|three|four|2|3|4) o clock$", "on the right"),
        (r"\bat (?:five|six|seven|5|6|7) o clock$", "behind me"),
        (r"\bat (?:eight|nine|ten|8|9|10) o clock$", "on the left"),
        (r"^what is (?:there )?between (?:me|us|you|here) and (.+)", r"what is in the way to \1"),
        (r"^is (?:it|that) an? \w+(?: \w+)? or an? (?!big|small)\w+(?: \w+)?(?<! one)$", "what is it"),
        (r"\b(closer|nearer|closest|nearest|further|farther) (?:to|from) (?:me|you|us)\b", r"\1"),
        (r"^what (?:is|are) (.+?)(?: one)? (next to|beside|near|closest to|nearest to)$", r"what is \2 \1"),
        (r"^(?:and )?(?:past|beyond|after) (?:that|it)$", "what is behind it"),
        (r"\bover (?=on|to|by|near|at)", ""),
    )
)  # fmt: skip
_HAVING = re.compile(r"(?:do(?:es)?|did|has|have) (it|they|(?:the|this|that|my) \w+) (?:have(?: got)?|got) ((?:an?|any) )?(\w+)")  # fmt: skip
_PART_METRES = 0.3
_NONE = re.compile(r"(?:(?:so|and) )?no (\w+)(?: either| then| at all| right| yeah)*")
LOW_VISION = re.compile(r"\bi am (?:\w+ly |registered )?(?:blind|visually impaired|partially sighted)\b|\bi have low vision\b")  # fmt: skip
IN_PASSING = re.compile(r"\bhow many (?:steps|paces)\b")
"""It asks for a unit this once."""
_METRES = {"met": 1.0, "centimet": 0.01, "cm": 0.01, "foot": 0.3048, "feet": 0.3048, "step": 0.7}
_RANGE = re.compile(rf"\b(?:within|(?:closer|nearer|less) than) (\w+)(?: a)? ({'|'.join(_METRES)})\w*\b(?! (?:of|from) (?:the|it|my))")  # fmt: skip
_EXCEPT = re.compile(r"\b(?:apart from|other than|besides|except(?: for)?|not counting|never mind|ignoring) (?:the |my |all the )?(\w+(?: (?:(?:and|or) )?(?:the |my )?\w+)*)")  # fmt: skip
_TOP_FEW = re.compile(
    r"(?:(?:what|which|where|name|list|give|tell|show|just|only|and|is|are|me|the) )*"
    rf"(?:(?P<before>{_FEW}) (?:\w+ (?:are )?(?:the )?)?)?(?P<extreme>{'|'.join(one for one in EXTREMES if one.endswith('st'))})"
    rf"(?: (?P<after>{_FEW}))?(?: \w+)?(?: (?:to|from) (?:me|you|us)| here| you can see)?$"
)
CONVERTING = re.compile(r"(?:and )?(?:what|where) (?:is|would) (?:that|it|this)(?: be)?$")
"""What is left of "what is that in feet?"."""
PUZZLED = re.compile(r"\W*(?:huh|eh|what|pardon)\W*", re.IGNORECASE)
"""Within a sentence, the first two are mere hesitations."""
_MORE_THAN = re.compile(r"^are there (?:more|fewer|less) (\w+s) than (\w+s)$")
_IN_MY_WAY = re.compile(r"^(is|are) (it|they|that|the (?:\w+ )?\w+) in (?:my|our) way$")
HAS_VERB = re.compile(r"\b(?:is|are|was|were|do|does|did|can|have|has)\b")
LEAVING_OUT = re.compile(r"\b(?:excluding|without|leave out|ignore|skip|is not|but the)\b")
BETWEEN_ME_AND = re.compile(r"\bbetween (?:me|us|you|here) and ")
NOT_THAT_ONE = re.compile(rf"^(\w+ \w+ .+?)(?: but)? not the ({'|'.join(ADJECTIVES)}) one$")
IN_A_ROW = re.compile(r"\b(?:left to right|right to left)\b")
UNWANTED = re.compile(r"\b(?:not(?: want)?|no|without)\b")
SECOND_REQUEST = re.compile(r" ((?:(?:and|also|then|plus) )*)(?=(?:wh(?:at|ere|ich|en)|how|(?:is|are) (?:there|it|the|they|my|that)|(?:can|could|do|have) you|can i|tell me)\b)")  # fmt: skip
ASKS = re.compile(r"\b(?:wh(?:at|ere|ich|o|en|y)|how)\b|^(?:is|are|was|were|do|does|did|can|could|will|would|has|have|any)")  # fmt: skip
INTERROGATIVE = re.compile(r"\b(?:wh(?:at|ere|ich)|how|is there|are there)\b")
DESTINATION = re.compile(r"(?<!next)(?<!close)(?<!closest)(?<!nearest) (?:to(?! the (?:left|right) of)|into|onto|and)\b.*")  # fmt: skip
HANDLING = re.compile(r"\b(?:bring|fetch|take|grab|grasp|get|hand|pass|give|carry|put|leave|pick up|find|search for|look for|open|close|(?:turn|switch) o(?:n|ff))(?:(?: to)? (?:me|us))? (?:the|my|an?|some|this|that|those|both)\b")  # fmt: skip
UNKNOWN_OBJECT = re.compile(r".*?\b(?:the|my|an?|some) (?:\w+ )??\w+(?= (?:on|in|at|to|from|near|by|next|it|you|and|for)\b)")  # fmt: skip
_ALLOWED_LABELS = (
    (re.compile(r"what is in the way to |can i fit through$|.*\b(?:obstacles?|trip (?:over|on)|trip hazards?)\b"), "way"),
    (re.compile(r"where (?:(?:can|could|should|would) (?:i|we)|i can) (?!find|see|look|get an?\b)|(?:what|something|anything) (?:can |that )?i (?:can )?use\b"), "need|cannot-know"),
    (re.compile(r"where (?:is|are) (?:the|my)\b"), "where|need|relate|distance"),
    (re.compile(r"is (?:this|that) my \w+$"), "(?!room|command|go$|detail)"),
    (re.compile(r"(?:is|are) there .* on the \w+$"), "(?!cannot-state|command|go$|detail)"),
    (re.compile(r"(?:is|are|was|were|does|did|has|what|which|who|where|when|how)\b"), "(?!command|go$|detail)"),
    (re.compile(r"(?:put|bring|fetch|grab|hand|pass|carry|close|open)(?: me| us)? (?:the|my|this|that)\b"), "command|cannot-act|need"),
    (re.compile(r"(?:the|my) (?:\w+ ){1,2}(?:is|are) (?!.*\b(?:go|take|bring|get|fetch|can|could|would)\b)"), "(?!command|go$)"),
    (re.compile(r".*\b(?:can|could|would) you (?:turn|switch) (?:it|the \w+|my \w+) o(?:n|ff)$|(?:turn|switch) o(?:n|ff) (?:the|my)\b"), "command"),
    (re.compile(r".*\btake me$"), "(?!silence|noted)"),
    (re.compile(r".*\b(?:where|which way|how far)\b"), "(?!low-vision)"),
)  # fmt: skip
"""The labels that a sentence of each form may have."""
MEASURING = re.compile(r"^(?:how (?:far|big|high|wide|long|tall)|what (?:is|size|height)|where is|distance|gap)\b|\b(?:distance|height|width) (?:to|of)\b")  # fmt: skip
WALL = re.compile(r"(?:how (?:far|close)|distance|which way|where is)\b.*\bthe (?:\w+ )?wall(?: ahead| in front(?: of \w+)?)?$")  # fmt: skip
THE_SHELL = re.compile(r"^(?:and|(?:what|how) about) the (?:walls?|floor|ceiling)\b")
PLACING = re.compile(r"^(?:put|place|drop|leave|release|hang|set)\b")
WHO_IS_HERE = re.compile(r"who is (?:t?here|in the room)")
DENIED = re.compile(r"what (?:is|are) not\b")
SOMETHING_ELSE = re.compile(r"\b(?:not|no|except|besides|apart|other than|without)\b")
UNKNOWN_THING = re.compile(r"\b(?:the|my|an?|some|any) ((?:\w+ )?\w+)$")


def without_preferences(text: str) -> tuple[str, tuple[tuple[str, str | bool], ...]]:
    """The rest of the text, and the fields of `Listener` that it sets."""
    preferences = []
    for pattern, name, value in _PREFERENCES:
        text, found = pattern.subn(lambda match: "far" if match[0].startswith("many") else "", text)
        preferences += [(name, value)] * bool(found)
    return " ".join(text.split()), tuple(preferences)


def without_range(text: str) -> tuple[str, float]:
    """The rest of the text, and the metres of "within two feet", or zero."""
    match = _RANGE.search(text)
    count = match and {"half": 0.5, "a": 1, "an": 1, "one": 1, "1": 1, **COUNTS}.get(match[1])
    if not (match and count) or re.match(r"(?:is|are) (?:it|they|that|the|my)\b", text):
        return text, 0.0
    return _RANGE.sub("", text).strip() or "what", count * _METRES[match[2]]


def top_few(text: str) -> tuple[int, str] | None:
    """The number and the extreme of "what are the three nearest things?"."""
    match = _TOP_FEW.match(text)
    if not match:
        return None
    count = COUNTS.get(match["before"] or match["after"])
    return (count, EXTREMES[match["extreme"]]) if count else None


def without_exceptions(text: str, lexicon: Lexicon) -> tuple[str, tuple[str, ...]]:
    """ "Apart from the chairs, what is here?" as "what is here" and "chair"."""
    match = _EXCEPT.search(text)
    if not match:
        return text, ()
    nouns: list[str] = []
    end = 0
    for word in re.finditer(r"\w+", match[1]):
        if (noun := lexicon.forms.get(word[0].replace("_", " "))) and not (nouns and word[0] == "can"):
            nouns.append(noun)
            end = match.start(1) + word.end()
        elif word[0] not in ("and", "or", "the", "my"):
            break
    if not nouns:
        return text, ()
    rest = f"{text[: match.start()]} {text[end:]}".split()
    return " ".join(rest) if len(rest) > 2 or set(rest) & set(COLORS) else "what else", tuple(nouns)


def paraphrased(text: str) -> str:
    """In words that the grammar knows, and without a statement's question tag."""
    text = _DOUBTING.sub(r"\2 \1 \3", text)
    text = text if _ASKING.match(text) else _TAG.sub(r"\1", text)
    for pattern, plainer in _PARAPHRASES:
        text = pattern.sub(plainer, text)
    return text


def as_existence(text: str, lexicon: Lexicon) -> str:
    """ "Does the desk have drawers?" and "no milk either?" ask whether there are any. Empty for other forms."""
    if (none := _NONE.fullmatch(text)) and none[1].replace("_", " ") in lexicon.forms:
        return f"is there any {none[1]}"
    if past := re.fullmatch(r"(?:was|were) there (.+)", text):
        return f"is there {past[1]}"
    if not (having := _HAVING.fullmatch(text)) or having[3].replace("_", " ") not in lexicon.forms:
        return ""
    if having[1] in ("it", "they") and max(kind_of(having[3].replace("_", " ")).size or (0,)) < _PART_METRES:
        return ""  # "Does it have batteries?" is about its inside.
    anywhere = having[1].split()[-1] in ("room", "place", *ROOMS)
    return f"is there {having[2] or ''}{having[3]}" + ("" if anywhere else f" near {having[1]}")


def as_two_requests(text: str) -> str:
    """ "Are there more chairs than tables?" gets both numbers, and "is it in my way?" both places."""
    text = _IN_MY_WAY.sub(r"how far \1 \2 and what is in my way", text)
    return _MORE_THAN.sub(r"how many \1 are there and how many \2 are there", text)


def without_room(text: str) -> tuple[str, str]:
    """ "The mug in the kitchen" as "the mug" and "kitchen"."""
    if whole := _ABOUT_A_ROOM.fullmatch(text):
        return "describe the room", room_named(whole[1])
    room = None if text.startswith(_WHETHER_IN) else _IN_A_ROOM.search(text)
    return (_IN_A_ROOM.sub("", text), room_named(room[1])) if room else (text, "")


def room_named(words: str) -> str:
    return ROOM_SYNONYMS.get(words, words)


def allowed_labels(text: str) -> str:
    return next((labels for form, labels in _ALLOWED_LABELS if form.match(text)), "")
