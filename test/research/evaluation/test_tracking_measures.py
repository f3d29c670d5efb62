from dataclasses import replace

import pytest
from support.worlds import Block, looking, view

from scene_describer.core.scene import Change, ChangeKind
from scene_describer.research.evaluation.tracking_measures import (
    Identity,
    largest_identities,
    match_changes,
    position_errors,
)

POSE = looking(5, 0.2)
SCENE = view([Block("chair", -0.7, 3.0), Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75))], POSE)[1]
CHAIR, DESK = SCENE.objects


def test_a_changed_id_and_a_dropped_sighting_both_count_against_an_object():
    tracked = [SCENE] * 7 + [replace(SCENE, objects=(CHAIR, replace(DESK, id=9)))] * 2
    tracked.append(replace(SCENE, objects=(CHAIR,)))
    assert largest_identities([SCENE] * 10, tracked, [POSE] * 10) == [
        Identity("desk", 10, 7),
        Identity("chair", 10, 10),
    ]


@pytest.mark.parametrize(
    ("reports", "in_time", "false"),
    [
        ([(ChangeKind.GONE, 12.0, CHAIR)], True, 0),
        ([(ChangeKind.GONE, 13.5, CHAIR)], False, 0),
        ([(ChangeKind.GONE, 9.0, CHAIR)], False, 1),
        ([(ChangeKind.MOVED, 12.0, CHAIR)], False, 1),
        ([(ChangeKind.GONE, 12.0, DESK)], False, 1),
        (
            [
                (ChangeKind.GONE, 11.0, CHAIR),
                (ChangeKind.GONE, 12.0, CHAIR),
                (ChangeKind.NEW_ROOM, 12.0, None),
            ],
            True,
            2,
        ),
    ],
)
def test_a_report_must_be_of_the_right_kind_place_and_time(reports, in_time, false):
    script = [{"kind": "gone", "stamp": 10.0, "label": "chair", "center": [-0.7, 3.0, 0.45]}]
    scene = replace(SCENE, changes=tuple(Change(*report) for report in reports))
    (outcome,), unfounded = match_changes(script, [scene], [POSE])
    assert (outcome.in_time, len(unfounded)) == (in_time, false)


def test_position_errors_do_not_depend_on_the_fixed_frame():
    truth = [looking(0, 0), looking(0, 1), looking(0, 2)]
    estimates = [looking(40, 3) @ looking(0, 0), None, looking(40, 3) @ looking(0, 2.1)]
    assert position_errors(estimates, truth) == pytest.approx([0, 0.1])
