"""CSV files, however a spreadsheet saved them."""

import csv
from itertools import dropwhile
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_text

_MAX_BYTES = 64 << 20


def read_table(path: Path, *columns: str) -> list[dict[str, str]]:
    """The rows under the first line that names the columns, whichever separator that line uses."""
    with errors_prefixed_with(path):
        lines = read_text(path, _MAX_BYTES).splitlines()
        for separator in ",;\t":
            rows = (
                [cell.strip() for cell in row]
                for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)
            )
            try:
                table = list(dropwhile(lambda row: not set(columns) <= set(map(str.lower, row)), rows))
            except csv.Error as error:
                raise InputError(f"not a CSV table: {error}") from error
            if table:
                header = [cell.lower() for cell in table[0]]
                padding = [""] * len(header)
                return [dict(zip(header, row + padding, strict=False)) for row in table[1:] if any(row)]
        raise InputError(f"no line names the columns {', '.join(columns)}")
