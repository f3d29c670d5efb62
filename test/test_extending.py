"""The examples of docs/extending.md."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from scene_describer.core.ontology import KINDS_TABLE, kinds, read_kinds

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "extending.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("code", blocks("python"), ids=range(len(blocks("python"))))
def test_python_example(code):
    # An example may add to a registry, so each has its own process.
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_new_row_inherits_what_it_leaves_blank(tmp_path):
    header, row = blocks("csv")[0].splitlines()
    assert KINDS_TABLE.read_text().startswith(header)
    (tmp_path / "kinds.csv").write_text(KINDS_TABLE.read_text() + row)
    new, sofa = read_kinds(tmp_path / "kinds.csv")["fainting couch"], kinds()["sofa"]
    assert (new.label, new.traits, new.purposes) == ("sofa", sofa.traits, sofa.purposes)
    assert (new.words, new.size) == (("fainting couch", "recamier"), (1.7, 0.7, 0.8))


def test_every_column_is_explained():
    for column in KINDS_TABLE.read_text().splitlines()[0].split(","):
        assert f"| `{column}` |" in PAGE
