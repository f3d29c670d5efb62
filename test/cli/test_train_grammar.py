from importlib.util import find_spec

import pytest

from scene_describer.cli.main import main
from scene_describer.language.grammar import Template, load_grammar


@pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="spaCy's English parser is not installed")
def test_a_grammar_is_learned_from_a_text_file(tmp_path, capsys):
    (tmp_path / "mine.txt").write_text("Behind the sofa there is a lamp. The walls are white.\n" * 20)
    assert main(["train", "grammar", str(tmp_path / "mine.txt"), "--output", str(tmp_path / "g.txt")]) == 0
    assert load_grammar(tmp_path / "g.txt").templates["behind"][0] == Template("behind {2} there is {1}", 20)
    assert "from 40 sentences" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "output", "cause"),
    [
        ("\n", "g.txt", "no training sentences"),
        ("A bed.", "mine.txt", "another --output"),
        ("A bed.", "no/g.txt", "cannot write"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(tmp_path, capsys, text, output, cause):
    (tmp_path / "mine.txt").write_text(text)
    assert main(["train", "grammar", str(tmp_path / "mine.txt"), "--output", str(tmp_path / output)]) == 1
    assert cause in capsys.readouterr().err
    assert (tmp_path / "mine.txt").read_text() == text
