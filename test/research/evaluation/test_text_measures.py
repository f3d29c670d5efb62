from types import SimpleNamespace

import numpy as np
import pytest
from support.rooms import UP, bedroom

from scene_describer.geometry.upright import to_box, upright_rotation
from scene_describer.graph.scene_graph import Relation
from scene_describer.research.evaluation.reporting import bootstrap_interval
from scene_describer.research.evaluation.text_relations import RelationTally, measure_agreement
from scene_describer.research.evaluation.text_rouge import read_references, retrieve, rouge


def test_rouge_on_the_example_of_lin_2004():
    one, two, su4 = rouge("Police kill the gunman.", ["police killed the gunman"])
    assert one.tolist() == [3 / 4] * 3
    assert two.tolist() == [1 / 3] * 3
    assert su4.tolist() == [(3 + 3) / (6 + 4)] * 3


def test_rouge_clips_repeats_skips_at_most_four_words_and_averages_references():
    assert rouge("bed bed bed bed", ["a bed"])[0].tolist() == [1 / 2, 1 / 4, 1 / 3]
    assert rouge("a f", ["a b c d e f g"])[2, 1] == 1
    assert rouge("a g", ["a b c d e f g"])[2, 1] == 2 / 3
    assert rouge("bed", ["bed", "sofa"])[0].tolist() == [0.5] * 3
    assert not rouge("", ["bed"]).any()


def test_the_interval_is_about_two_standard_errors():
    low, high = bootstrap_interval(np.tile([0.0, 1.0], 50))
    assert (low, high) == pytest.approx((0.4, 0.6), abs=0.015)


def test_single_sentences_are_pooled_and_descriptions_are_not(tmp_path):
    (tmp_path / "text.jsonl").write_text(
        '{"frame": "0007", "sentence": "A."}\n{"frame": 7, "sentence": "B."}\n'
        '{"frame": null, "sentence": "X."}\n'
        '{"frame": "8", "sentences": ["C.", "D."]}\n{"frame": "8", "text": "E."}\n'
    )
    frames = [SimpleNamespace(name=name) for name in ("0007", "0008", "0009")]
    assert read_references(tmp_path / "text.jsonl", frames) == {"0007": ["A. B."], "0008": ["C. D.", "E."]}


def test_retrieval_goes_by_angle_not_length():
    assert retrieve(np.array([[1.0, 0.1]]), np.array([[9.0, 9.0], [0.1, 0.0]]), ["far", "close"]) == ["close"]


def test_only_relations_between_matched_boxes_are_checked():
    scene, rotation = bedroom(), upright_rotation(UP)
    boxes = [(one.label, to_box(one.cuboid, rotation)) for one in scene.objects if one.id in (1, 4)]
    tally = RelationTally()
    spoken = [Relation(4, "to-left-of", 1), Relation(4, "to-right-of", 1), Relation(5, "on-top-of", 4)]
    tally.add(spoken, scene, boxes, rotation)
    tally.add(spoken, scene, [], rotation)
    assert (tally.spoken.total(), tally.checked.total(), +tally.true) == (6, 2, {"to-left-of": 1})


def test_answers_are_compared_with_the_rules():
    asked = [
        ("what is on the left side of the bed ?", "nightstand"),
        ("what is to the right of the bed ?", "nightstand"),
        ("what are the objects on the bed ?", "pillow"),
        ("what is on the wall ?", "picture"),
    ]
    questions = [{"frame": "test", "question": question, "answers": [answer]} for question, answer in asked]
    results = measure_agreement(questions, [bedroom()])
    assert {name: (one.cases, one.holds, one.opposite) for name, one in results.items() if one.cases} == {
        "to-left-of": (1, 1, 0),
        "to-right-of": (1, 0, 1),
        "on-top-of": (1, 1, 0),
    }
