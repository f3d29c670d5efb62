"""Text files that hold rows of numbers: matrices and trajectories."""

import re

from scene_describer.core.errors import InputError


def number_rows(text: str) -> list[list[float]]:
    """Without comments, empty rows, brackets, or a title above the first row."""
    rows: list[list[float]] = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = re.findall(r"""[^\s,;\[\]()"']+""", line.partition("#")[0])
        try:
            rows += [[float(cell) for cell in cells]] if cells else []
        except ValueError:
            if rows or 2 * sum(bool(re.fullmatch(r"[-+.\deE]*\d", cell)) for cell in cells) > len(cells):
                raise InputError(f"line {number} is not a row of numbers: {line.strip()[:60]!r}") from None
    return rows
