"""Checks a ROS parameter file. The launch file imports this, so it needs only what ROS itself has."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_text

LAUNCH_VARIABLE = "SCENE_DESCRIBER_LAUNCH"
"""Set, to a new value for each launch, in the environment of the nodes that are respawned."""
_MAX_BYTES = 1 << 20
_PARAMETERS = "ros__parameters"


def read_sections(path: Path) -> dict[str, list[str]]:
    """The names of the parameters under each node's name or pattern, such as /**/speech."""
    with errors_prefixed_with(path):
        text = read_text(path, _MAX_BYTES)
        try:
            document = yaml.load(text, yaml.BaseLoader)
            return dict(_sections(document or {}, ""))
        except (yaml.YAMLError, RecursionError) as error:
            advice = "; indent with spaces, not tabs" if "\t" in text else ""
            raise InputError(f"not valid YAML: {' '.join(str(error).split())[:200]}{advice}") from None


def unread_sections(sections: Collection[str], namespace: str, nodes: Collection[str]) -> Iterator[str]:
    """A warning for each section that seems meant for one of the nodes, but does not reach it."""
    for section in sections:
        name = section.rpartition("/")[2]
        for node in get_close_matches(name, nodes, 1, cutoff=0.75):
            full_name = f"/{namespace.strip('/')}/{node}".replace("//", "/")
            named = [other for other in sections if other.endswith(f"/{node}") and _matches(other, full_name)]
            if name != node or not named:
                yield f"the parameter section {section} does not apply to {full_name}; call it /**/{node}"


def _matches(pattern: str, node: str) -> bool:
    parts = (
        {"**": r"(/\w+)*", "*": r"/\w+"}.get(part, f"/{re.escape(part)}") for part in pattern.split("/")[1:]
    )
    return bool(re.fullmatch("".join(parts), node))


def _sections(level: Any, prefix: str) -> Iterator[tuple[str, list[str]]]:
    if not isinstance(level, dict) or (not prefix and _PARAMETERS in level):
        raise InputError(
            f"{prefix or 'its top'} is not under a node's name and {_PARAMETERS}, with two underscores"
        )
    for key, value in level.items():
        if key != _PARAMETERS:
            yield from _sections(value, f"{prefix}/{key.strip('/')}")
        elif isinstance(value, dict):
            yield prefix, list(value)
