"""`find`, and stored scenes as the source of `find` and `ask`."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
from support.furnished import see_a_bedroom
from support.recordings import write_folder
from support.rooms import bedroom, dining_room

from scene_describer.cli.main import main
from scene_describer.pipeline.scene_json import to_json, to_line

MEMORY = Path(__file__).parents[1] / "released" / "version-1" / "room.memory"
SCENES = "\n".join(
    to_line(to_json(replace(scene(), frame=scene.__name__))) for scene in (bedroom, dining_room)
)


@pytest.fixture
def run(capsys):
    return lambda *words: (main(list(map(str, words))), capsys.readouterr())


@pytest.fixture
def scenes(tmp_path):
    (tmp_path / "scenes.jsonl").write_text(SCENES)
    return tmp_path / "scenes.jsonl"


def test_a_find_row_is_an_ask_row_with_a_goal(run, monkeypatch, tmp_path):
    see_a_bedroom(monkeypatch)
    folder = write_folder(tmp_path, ["1"])
    found = json.loads(run("find", folder, "the pillow on the left", "--format", "jsonl")[1].out)
    asked = json.loads(run("ask", folder, "where is the bed", "--format", "jsonl")[1].out)
    assert (found["objects"], found["poses"][0]["id"], found["goal"]) == ([2], 2, None)
    assert set(found) == {*asked, "goal", "no_goal"}


def test_rows_are_answered_in_order_from_compressed_scenes(run, tmp_path):
    (tmp_path / "scenes.jsonl.gz").write_bytes(gzip.compress(SCENES.encode()))
    rows = [("dining_room", "the leftmost chair"), ("bedroom", "the lamp"), ("attic", "the box")]
    (tmp_path / "rows.jsonl").write_text(
        "\n".join(json.dumps({"frame": at, "question": it}) for at, it in rows)
    )
    status, printed = run(
        "find", tmp_path / "scenes.jsonl.gz", "--questions", tmp_path / "rows.jsonl", "--format", "jsonl"
    )
    answered = [json.loads(line) for line in printed.out.splitlines()]
    assert (status, [(row["objects"], row["goal"]) for row in answered]) == (
        1,
        [([10], None), ([5], None), ([], None)],
    )


def test_options_may_stand_between_the_questions(run, scenes):
    printed = run(
        "ask",
        "--limit",
        1,
        scenes,
        "where is the bed",
        "--units",
        "feet",
        "how far is it",
        "--directions",
        "clock",
    )[1]
    assert printed.out.splitlines()[1] == "The bed is about seven feet away, at twelve o'clock."


@pytest.mark.parametrize("option", ["--own-names", "--fixed-frame"])
def test_an_option_for_images_is_refused(run, scenes, option):
    status, printed = run("find", scenes, "the bed", option, "word")
    assert status == 1 and f"{option} is for images" in printed.err


def test_frames_whose_names_have_the_same_digits_are_told_apart(run, scenes, tmp_path):
    named = {"1_11": bedroom(), "11_1": dining_room()}
    scenes.write_text("\n".join(to_line(to_json(replace(one, frame=name))) for name, one in named.items()))
    (tmp_path / "rows.jsonl").write_text(json.dumps({"frame": "11_1", "question": "is there a bed"}))
    assert run("ask", scenes, "--questions", tmp_path / "rows.jsonl")[1].out.startswith("11_1: No")


def test_every_still_of_a_file_is_asked(run, scenes):
    lines = run("ask", scenes, "is there a bed")[1].out.splitlines()
    assert [line[: line.index(",")] for line in lines] == ["bedroom: Yes", "dining_room: No"]


def test_a_saved_memory_is_asked_about_what_it_remembers(run):
    row = json.loads(run("ask", MEMORY, "describe the whole room", "--format", "jsonl")[1].out)
    assert row["objects"] and row["text"].endswith("from memory.")
    found = json.loads(
        run("find", MEMORY, row["answers"][0].replace("_", " "), "--guess", "--format", "jsonl")[1].out
    )
    assert found["objects"][0] in row["objects"] and "I remember" in found["text"]


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no scenes"), ("{}", "line 1: the key 'version'"), ("a", "line 1")]
)
def test_a_bad_file_of_scenes_is_refused(run, scenes, text, cause):
    scenes.write_text(text)
    status, printed = run("find", scenes, "the bed")
    assert (status, printed.out) == (1, "") and cause in printed.err
