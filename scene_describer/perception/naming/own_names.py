"""Names as users type them."""

import re
from collections.abc import Sequence

from scene_describer.core.errors import InputError, check_type

MAX_NAMES = 100
MAX_NAME_LENGTH = 60


def clean_names(names: Sequence[str]) -> tuple[str, ...]:
    """Without blanks, articles and repeats. An entry may itself be a list, split by commas or lines."""
    if len(names) > 10 * MAX_NAMES or sum(map(len, names)) > 10 * MAX_NAMES * MAX_NAME_LENGTH:
        raise InputError(f"the list of own names is too long; the limit is {MAX_NAMES} names")
    cleaned: dict[str, str] = {}
    for entry in re.split(r"[,;\r\n]", "\n".join([names] if isinstance(names, str) else names)):
        name = re.sub(r"(?i)^(an?|the) ", "", " ".join(entry.replace("_", " ").split()).strip("\"'"))
        if len(name) > MAX_NAME_LENGTH or not name.isprintable():
            raise InputError(f"own name {name[:70]!r} is not text of at most {MAX_NAME_LENGTH} characters")
        if name:
            cleaned.setdefault(
                name.lower(), name.lower() if name.istitle() or name == name.capitalize() else name
            )
    if not 0 < len(cleaned) <= MAX_NAMES:
        raise InputError(f"there are {len(cleaned)} own names; list from 1 to {MAX_NAMES}")
    return tuple(cleaned.values())


def clean_name(name: str) -> str:
    check_type("the name", name, str, "a string")
    names = clean_names(name) if name.strip() else ()
    if len(names) != 1:
        raise InputError(f"give one name, with no comma in it, and not {name[:70]!r}")
    # Lists are put in lower case, but an owner keeps her capital: "Ann's mug".
    owner = re.search(r"\S+['\u2019]s ", name)
    return (
        owner[0] + names[0][len(owner[0]) :] if owner and names[0].startswith(owner[0].lower()) else names[0]
    )
