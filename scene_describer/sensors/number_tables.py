"""Text files that hold rows of numbers: matrices and trajectories."""

import re

from scene_describer.core.errors import InputError

_DECIMAL_COMMA = re.compile(r"[-+]?\d+(,\d+)?([eE][-+]?\d+)?")


def number_rows(text: str) -> list[list[float]]:
    """Without comments, empty rows, brackets, or a title above the first row."""
    rows: list[list[float]] = []
    for number, line in enumerate(text.splitlines(), 1):
        cells = _cells(line.partition("#")[0].replace("\N{MINUS SIGN}", "-"))
        try:
            rows += [[float(cell) for cell in cells]] if cells else []
        except ValueError:
            if rows or 2 * sum(bool(re.fullmatch(r"[-+.\deE]*\d", cell)) for cell in cells) > len(cells):
                raise InputError(f"line {number} is not a row of numbers: {line.strip()[:60]!r}") from None
    return rows


def _cells(line: str) -> list[str]:
    """A lone number in round brackets stays in them, since a spreadsheet means a negative one by that."""
    words = re.findall(r"""[^\s;"']+""", line)
    if len(words) > 2 and all(_DECIMAL_COMMA.fullmatch(word) for word in words):
        return [word.replace(",", ".") for word in words]
    return re.findall(r"""\([\d.]+\)|[^\s,;\[\]()"']+""", line)
