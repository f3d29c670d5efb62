import pytest
from support.rooms import dining_room

from scene_describer.core.errors import InputError
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.grammar import Template, load_grammar, save_grammar

CLEAN = "version 1\naround 3 {1} stands around {2}\nnear 2.5 {1} is near {2}\n"


def loaded(tmp_path, text):
    path = tmp_path / "grammar.txt"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_grammar(path)


def test_an_edited_template_is_used_and_made_to_agree(tmp_path):
    text = describe(build_graph(dining_room()), grammar=loaded(tmp_path, CLEAN)).text
    assert "Four chairs stand around " in text


def test_what_a_file_leaves_out_is_written_in_and_marked(tmp_path):
    grammar = loaded(tmp_path, CLEAN)
    assert grammar.templates["near"] == (
        Template("{1} is near {2}", 2.5),
        Template("_ near {2}", fallback=True),
    )
    assert all(one.fallback for one in grammar.templates["behind"])


def test_saving_and_loading_changes_nothing(tmp_path):
    save_grammar(load_grammar(), tmp_path / "copy.txt", "two\nlines")
    assert load_grammar(tmp_path / "copy.txt") == load_grammar()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "# Mine\n\n" + CLEAN.replace(" ", " \t").replace("\n", "  # why\n\n"),
        CLEAN.replace("version", "Version").replace("near 2.5", "NEAR 2.5").replace("{2}\n", "{2}.\n"),
        CLEAN.replace(" ", "\u00a0"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, text):
    assert loaded(tmp_path, text) == loaded(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("nxt-to 3 {1} is next to {2}", "did you mean next-to"),
        ("near {1} is near {2}", "weight '{1}'"),
        ("near 0 {1} is by {2}", "positive number"),
        ("near nan {1} is by {2}", "positive number"),
        ("near 2,5 {1} is by {2}", "such as 2.5"),
        ("near 3 {1} is near", "same slots"),
        ("near 3 {1} is near {3}", "same slots"),
        ("near 3 {1} is near {2} {x}", "same slots"),
        ("near 3 {1} is near {2}", "already has"),
        ("indet 3 _ a {1}", "no phrases"),
        ("to-left-of 3 {1} is to the right of {2}", "opposite"),
        ("above 3 {2} is above {1}", "opposite"),
        ("near 3", "expected a relation"),
        ("dark 3 .", "no words"),
        ("near 3 {1} {2} " + "very " * 50, "at most 200"),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=r"grammar\.txt: line 4: ") as raised:
        loaded(tmp_path, CLEAN + line)
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no templates"),
        ("version 2\n", "version 1"),
        (CLEAN.encode("utf-16"), "UTF-8"),
        ("#" * 2**21, "limit"),
    ],
    ids=["empty", "version", "utf-16", "large"],
)
def test_an_unusable_file_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        loaded(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt"):
        load_grammar(tmp_path / "absent.txt")
