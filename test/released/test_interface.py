"""What users' programs rely on. A line of interface.txt may be added, but never changed or removed.

`python test/released/test_interface.py` prints today's lines.
"""

import argparse
import inspect
import re
from pathlib import Path

import scene_describer
from scene_describer.cli.main import _COMMANDS, _parser

ROOT = Path(__file__).parents[2]


def python_lines():
    for name in scene_describer.__all__:
        value = getattr(scene_describer, name)
        yield f"python {name}"
        if name in ("Answer", "Frame", "InputError", "Result"):
            continue
        methods = vars(value).items() if name == "SceneDescriber" else ()
        functions = {name: value} | {f"{name}.{key}": one for key, one in methods if key[0] != "_"}
        for title, function in functions.items():
            yield f"python {title}"
            for place, one in enumerate(inspect.signature(function).parameters.values()):
                where = "keyword" if one.kind is one.KEYWORD_ONLY else place
                yield f"python {title} {where} {one.replace(annotation=one.empty)}"


def command_lines():
    for command in _COMMANDS:
        parser = _parser(command.split())
        for word in command.split():
            (commands,) = (one for one in parser._actions if isinstance(one, argparse._SubParsersAction))
            parser = commands.choices[word]
        for action in parser._actions[1:]:
            yield f"command {command} {'/'.join(action.option_strings) or action.dest.upper()}"


def message_lines():
    """A message is one line, because a field added to it would break its users' bags."""
    for path in sorted([*ROOT.glob("msg/*.msg"), *ROOT.glob("srv/*.srv")]):
        fields = (line.partition("#")[0].strip() for line in path.read_text().splitlines())
        yield f"message {path.name}: {'; '.join(filter(None, fields))}"


def node_lines():
    """From the manual's tables, which test/ros/test_docs.py holds equal to the code."""
    for section in (ROOT / "docs" / "nodes.md").read_text().split("\n## ")[1:]:
        for block in re.findall(
            r"^\| (Argument|Parameter|Topic.*?|Name) \|.*\n.*\n((?:\|.*\n)+)", section, re.M
        ):
            for row in block[1].splitlines():
                yield f"node {section.splitlines()[0]}: {block[0].lower()} {row.split('|')[1].strip(' `')}"


def interface():
    return list(dict.fromkeys([*python_lines(), *command_lines(), *message_lines(), *node_lines()]))


def test_the_interface_changes_only_by_deliberate_additions():
    released, current = (
        set(Path(__file__).with_name("interface.txt").read_text().splitlines()),
        set(interface()),
    )
    assert sorted(released - current) == [], "this would break users' programs"
    assert sorted(current - released) == [], "add these to interface.txt, and keep them working from then on"


if __name__ == "__main__":
    print(*interface(), sep="\n")
