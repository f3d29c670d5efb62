"""The programs of docs/recipes.md."""

import re
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()


def recipe(heading, *arguments):
    """The command that runs it."""
    code = re.search(rf"## {heading}\n.*?```python\n(.*?)```", PAGE, re.DOTALL)[1]
    return [sys.executable, "-c", code, *map(str, arguments)]
