import gzip
import json

import pytest

from scene_describer.core.errors import InputError
from scene_describer.research.datasets.corpus import HELD_OUT_SPLITS, read_sentences


def test_plain_text_is_split_into_sentences(tmp_path):
    (tmp_path / "mine.txt").write_bytes(
        '\ufeffA bed. There\u2019s a lamp!\r\n\r\n- "A  1.5 m desk."\r\n'.encode()
    )
    assert read_sentences([tmp_path]) == ["A bed", "There's a lamp", "A 1.5 m desk"]


def test_held_out_rows_are_never_learned_from(tmp_path):
    rows = [{"split": "Train", "sentence": "a"}, {"split": "extra", "sentences": ["b", "c"]}, {"text": "d"}]
    rows += [{"split": "val", "sentence": "e"}, {"split": "reserved", "sentence": "f"}]
    (tmp_path / "rows.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    assert read_sentences([tmp_path]) == list("abcd")
    assert read_sentences([tmp_path], HELD_OUT_SPLITS) == ["e"]


def test_a_row_without_text_is_reported_with_its_line(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"text": "a"}\n{"words": "b"}\n')
    with pytest.raises(InputError, match="line 2: expected text"):
        read_sentences([tmp_path / "rows.jsonl"])
