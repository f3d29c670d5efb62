"""The one rule for "stop", by plain words and not by a model. Hearing, dialogue and navigation share it."""

import re

_ORDERS = re.compile(
    r"\b(?:stop|halt|freeze|abort|cancel|wait|stay|(?:stand|hold|keep) still|hold (?:on|it)"
    r"|(?:dont|do not|never) (?:move|go|drive)|quiet|shut up|hush"
    r"|(?:that(?:s| is) )?enough(?= please| now| robot| thank|$))\b"
)
_MORE_THAN_A_STOP = re.compile(
    r"\b(?:wh(?:at|ere(?! you are)|ich|o|en|y)s?|how|is|are(?<!you are)|it is|its"
    r"|the|my|any\w*|some\w*|dont|not)\b"
)
_MOST_OTHER_WORDS = 3  # As in "stop talking, please, robot".


def stop_words(text: str) -> set[str]:
    """Wherever they stand. Any of them halts the wheels, since a needless halt does no harm."""
    return {one.removeprefix("thats ").removeprefix("that is ") for one in _ORDERS.findall(_plain(text))}


def is_stop(text: str) -> bool:
    """Whether it is an order to stop, and no more than that."""
    rest, orders = _ORDERS.subn("", _plain(text))
    return bool(orders) and len(rest.split()) <= _MOST_OTHER_WORDS and not _MORE_THAN_A_STOP.search(rest)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=\w)['\u2019`]", "", text.lower())))
