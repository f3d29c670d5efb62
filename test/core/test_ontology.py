import pytest
from support.rooms import scene_of, thing

from scene_describer.core.errors import InputError
from scene_describer.core.ontology import KINDS_TABLE, Trait, kind_named, kind_of, kinds, read_kinds
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import Relation
from scene_describer.perception.vocabulary import read_categories


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Couch", "sofa"),
        ("refridgerator", "refrigerator"),
        ("tv-stand", "TV stand"),
        ("my red cup", "cup"),
        ("Anna's old coffee tables", "coffee table"),
        ("box for the cat", "box"),
        ("stack of boxes", "box"),
        ("books", "books"),
        ("otherprop", "object"),
    ],
)
def test_a_kind_is_found_by_any_of_its_words(text, name):
    assert kind_named(text).name == name


@pytest.mark.parametrize("text", ["", "s", "?!", "sofa gremlin"])
def test_other_words_fall_to_the_root(text):
    assert kind_named(text) is None
    assert (kind_of(text).label, kind_of(text).traits) == ("otherprop", frozenset())


def test_the_parsers_names_keep_their_labels():
    for category in read_categories():
        if category.name:
            assert kinds()[category.name].label == category.label
            assert kind_named(category.label).name == category.name


def test_the_table_refers_only_to_its_own_kinds():
    for kind in kinds().values():
        assert {*kind.stand_ins, kind.part_of or kind.name} <= set(kinds()), kind.name
        assert kind_named(kind.name) is kind


def test_a_finer_kind_may_drop_a_trait():
    assert kinds()["oven"].has(Trait.BUILT_IN) and not kinds()["toaster oven"].has(Trait.BUILT_IN)


@pytest.mark.parametrize(
    ("name", "parent", "on"),
    [("chaise longue", "", True), ("méridienne", "sofa", True), ("méridienne", "", False)],
)
def test_a_book_is_on_a_sofa_by_any_name(name, parent, on):
    seat = thing(1, name, 0, 3, (1.8, 0.8, 0.85), parent=parent)
    book = thing(2, "book", 0, 3, (0.25, 0.2, 0.04), bottom=0.42)
    assert (Relation(2, "on-top-of", 1) in build_graph(scene_of(seat, book)).relations) == on


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("wotsit,gizmo", "a parent in an earlier row"),
        ("sofa,seat", "a name of its own"),
        ("wotsit,sofa,,,1x2", "three lengths"),
        ("wotsit,sofa,,,,roof", "stands_on takes"),
        ("wotsit,sofa,,,,,,,comfy", "'comfy' is not a valid Trait"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    (tmp_path / "kinds.csv").write_text(KINDS_TABLE.read_text() + row)
    with pytest.raises(InputError, match=f"{row.split(',')[0]}: .*{message}"):
        read_kinds(tmp_path / "kinds.csv")
