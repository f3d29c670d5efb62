from dataclasses import replace

import numpy as np
import pytest
from support.worlds import CAMERA, Block, Robot, ids, looking, view

from scene_describer.core.poses import separation, transform
from scene_describer.core.recognition import Naming
from scene_describer.core.scene import View, Visibility
from scene_describer.mapping import memory
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.tracker import Tracker

CHAIR = Block("chair", -0.7, 3.0)
DESK = Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75), "white")
PERSON = Block("person", -0.6, 2.8, (0.45, 0.3, 1.7))


def named(scene, name):
    (item,) = (item for item in scene.objects if item.name == name)
    return item


def test_ids_and_places_hold_while_the_camera_moves():
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    for step in range(1, 6):
        pose = looking(2 * step, 0.08 * step)
        scene = robot.watch([DESK, CHAIR], 1, pose)
        assert ids(scene) == ids(first)
    assert transform(pose, np.array(named(scene, "chair").cuboid.center)) == pytest.approx(
        CHAIR.center, abs=0.02
    )
    assert named(scene, "chair").cuboid.axes[:, 2] == pytest.approx(scene.up)
    assert robot.news == []


def test_one_bad_frame_changes_neither_name_nor_colour_nor_much_of_the_size():
    robot = Robot()
    robot.watch([CHAIR], 6)

    def misread(scene):
        (item,) = scene.objects
        cuboid = replace(item.cuboid, size=(0.6, 0.6, 0.9))
        wrong = replace(
            item, label="sofa", name="sofa", attributes=("blue",), likely_color="blue", cuboid=cuboid
        )
        return replace(scene, objects=(wrong,))

    (item,) = robot.watch([CHAIR], 1, parse=misread).objects
    assert (item.name, item.attributes, item.likely_color, item.doubtful) == ("chair", ("red",), "red", False)
    assert 0.5 < item.cuboid.size[0] < 0.53
    (later,) = robot.watch([CHAIR], 14, parse=misread).objects
    assert (later.id, later.name, later.attributes) == (item.id, "sofa", ("blue",))


def test_out_of_view_is_not_gone_until_the_place_is_seen_empty():
    robot = Robot()
    robot.watch([CHAIR, DESK])
    seen_at = robot.stamp
    chair = named(robot.watch([DESK], 10, looking(150)), "chair")
    assert (chair.visibility, chair.last_seen, chair.box2d) == (Visibility.OUT_OF_VIEW, seen_at, (0, 0, 0, 0))
    assert robot.news == []
    assert list(ids(robot.watch([DESK]))) == ["desk"]
    assert robot.news == [("gone", "chair")]


def test_hidden_is_not_gone():
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    screen = Block("", -0.5, 2.2, (0.8, 0.05, 1.6))
    assert named(robot.watch([CHAIR, DESK, screen], 10), "chair").visibility is Visibility.HIDDEN
    assert ids(robot.watch([CHAIR, DESK])) == ids(first)
    assert robot.news == []


def test_what_the_parser_misses_is_not_gone_and_what_it_finds_late_is_not_new():
    robot = Robot()
    robot.watch([CHAIR, replace(DESK, label="")], 10)
    scene = robot.watch([replace(CHAIR, label=""), DESK], 10)
    assert named(scene, "chair").visibility is Visibility.VISIBLE
    assert robot.news == []


def test_holes_in_the_depth_are_not_empty_space():
    robot = Robot()
    robot.watch([CHAIR, DESK])
    frame, scene = view([DESK], looking())
    frame.depth[:, :150] = 0
    for step in range(1, 9):
        assert not robot.tracker.update(
            replace(frame, stamp=robot.stamp + step / 2), scene, looking()
        ).changes


def test_first_sight_of_a_corner_is_not_an_arrival():
    robot = Robot()
    for yaw in range(60, -1, -15):
        scene = robot.watch([DESK], 2, looking(yaw))
    assert list(ids(scene)) == ["desk"]
    assert robot.news == []


def test_an_arrival_is_reported_once():
    robot = Robot()
    robot.watch([DESK])
    robot.watch([DESK, CHAIR], 2)
    assert robot.news == [("appeared", "chair")]
    robot.watch([DESK, CHAIR], 12)
    assert len(robot.news) == 1


def test_a_moved_object_keeps_its_id():
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    scene = robot.watch([replace(CHAIR, x=0.1, y=2.6), DESK], 8)
    assert robot.news == [("moved", "chair")]
    assert ids(scene) == ids(first)
    assert len(scene.objects) == 2
    assert robot.changes[0].previous.center == pytest.approx(named(first, "chair").cuboid.center, abs=0.005)


def test_an_object_found_elsewhere_later_has_moved():
    robot = Robot()
    robot.watch([], pose=looking(60))
    first = robot.watch([CHAIR])
    robot.watch([], 5)
    scene = robot.watch([replace(CHAIR, x=-2.3, y=1.4)], pose=looking(60))
    assert robot.news == [("gone", "chair"), ("moved", "chair")]
    assert ids(scene) == ids(first)


def test_a_chair_of_another_colour_is_another_chair():
    robot = Robot()
    robot.watch([CHAIR])
    robot.watch([replace(CHAIR, x=0.5, color="blue")], 5)
    assert robot.news == [("appeared", "chair"), ("gone", "chair")]


def test_a_doubtful_object_that_is_named_in_time_is_seen_to_come_and_go():
    robot, thing = Robot(), replace(CHAIR, label="otherprop", confidence=0.3)
    robot.watch([])
    scene = robot.watch([thing], 2)
    assert robot.news == []
    robot.tracker.note_names({ids(scene)["otherprop"]: Naming("guitar", "guitar", 0.9)})
    assert not named(robot.watch([thing], 2), "otherprop").doubtful
    robot.watch([], 5)
    assert robot.news == [("appeared", "otherprop"), ("gone", "otherprop")]


@pytest.mark.parametrize("stride", [0.1, 0.4])
def test_people_only_come_and_leave(stride):
    robot = Robot()
    robot.watch([DESK])
    walk = [
        ids(robot.watch([DESK, replace(PERSON, x=-0.8 + stride * step)], 1))["person"] for step in range(5)
    ]
    assert len(set(walk)) == 1
    robot.watch([DESK], 6)
    assert robot.news == [("person-came", "person"), ("person-left", "person")]


@pytest.mark.parametrize("told", [lambda pose: None, lambda pose: pose * np.nan])
def test_nothing_is_reported_while_the_pose_is_lost(told):
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    lost = robot.watch([DESK], 10, told=told)
    assert (robot.news, lost.camera_pose, ids(lost)) == ([], None, {"desk": ids(first)["desk"]})
    robot.watch([DESK])
    assert robot.news == [("gone", "chair")]


def test_a_dark_frame_is_passed_on_and_costs_no_memory():
    robot = Robot()
    first = robot.watch([CHAIR])
    dark = robot.watch([], 10, parse=lambda scene: replace(scene, view=View.DARK))
    assert (dark.view, dark.objects) == (View.DARK, ())
    assert ids(robot.watch([CHAIR])) == ids(first)
    assert robot.news == []


@pytest.mark.parametrize("seed", range(6))
def test_a_jump_of_the_fixed_frame_changes_nothing(seed):
    random = np.random.default_rng(seed)
    jump = looking(*random.uniform(-1, 1, 3) * (20, 0.5, 0.5) * (1 + 4 * (seed % 2))) @ np.linalg.inv(
        looking()
    )
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    scene = robot.watch([CHAIR, DESK], 10, looking(5, 0.1), told=lambda pose: jump @ pose)
    assert (robot.news, ids(scene), len(scene.objects)) == ([], ids(first), 2)


@pytest.mark.parametrize("jump", [-90.0, 1e6])
def test_memory_outlasts_a_jump_in_time(jump):
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    robot.stamp += jump
    assert named(robot.watch([CHAIR, DESK], 1, looking(150)), "desk").last_seen <= robot.stamp
    assert ids(robot.watch([DESK], 5))["desk"] == ids(first)["desk"]
    assert robot.news == [("gone", "chair")]


def test_memory_outlasts_a_new_resolution():
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    assert ids(
        robot.watch([CHAIR, DESK], camera=replace(CAMERA, height=180, cy=89.5).resized(640, 360))
    ) == ids(first)
    assert robot.news == []


def test_a_new_room_has_its_own_objects_and_the_old_one_is_remembered():
    robot = Robot()
    first = robot.watch([CHAIR])
    there = {"room": "bedroom", "bounds": ((3.2, -3, 0), (9, 4.5, 2.6)), "pose": looking(0, 6)}
    scene = robot.watch([Block("bed", 6, 3.2)], 8, **there)
    assert (robot.news, scene.room.label, list(ids(scene))) == ([("new-room", None)], "bedroom", ["bed"])
    back = robot.watch([], 8, looking(150))
    assert (robot.news[1:], back.room.label, ids(back)) == ([("new-room", None)], "office", ids(first))


def test_another_room_label_alone_is_no_new_room():
    robot = Robot()
    robot.watch([CHAIR], 10)
    assert robot.watch([CHAIR], 6, room="kitchen").room.label == "office"
    assert robot.news == []


def test_a_robot_that_is_carried_off_starts_afresh_and_knows_its_old_place_again():
    robot = Robot()
    first = robot.watch([CHAIR, DESK])
    elsewhere = {
        "bounds": ((-1, -2, 0), (1.2, 2.2, 2.6)),
        "pose": looking(10),
        "told": lambda pose: looking(),
    }
    assert robot.watch([], 12, **elsewhere).objects == ()
    assert robot.news == [("new-room", None)]
    assert ids(robot.watch([CHAIR, DESK])) == ids(first)


def test_a_view_that_odometry_lost_for_a_moment_is_no_new_room_when_it_is_seen_again():
    robot, box = Robot(), Block("box", 0.0, -2.2)
    for robot.restarts, yaw in enumerate((0, 180, 0)):
        robot.watch([CHAIR, box], 3, looking(yaw))
    for yaw in range(15, 181, 15):
        scene = robot.watch([CHAIR, box], 1, looking(yaw))
    assert (robot.news, scene.other_rooms, sorted(ids(scene))) == ([], (), ["box", "chair"])


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(memory, "MAX_TRACKS", 2)
    robot = Robot()
    for yaw, x, y in ((0, 0, 3), (90, -2.6, 0), (180, 0, -2.6), (270, 2.6, 0)):
        scene = robot.watch([Block(f"at {yaw}", x, y)], 2, looking(yaw))
    assert set(ids(scene)) == {"at 180", "at 270"}


def test_clearing_forgets_but_uses_no_id_again():
    robot = Robot()
    first = robot.watch([CHAIR])
    robot.tracker.clear()
    scene = robot.watch([DESK], 6)
    assert (robot.news, list(ids(scene))) == ([], ["desk"])
    assert ids(scene)["desk"] > ids(first)["chair"]


def test_a_still_is_not_tracked():
    frame, scene = view([CHAIR], looking(), stamp=None)
    tracked = Tracker().update(frame, scene, looking())
    assert (tracked, tracked.camera_pose) == (scene, None)


@pytest.mark.parametrize("label", ["person", ""])
def test_someone_who_fills_the_view_is_no_new_room(label):
    robot, odometry = Robot(), Odometry()
    near = [[Block(label, x, 0.8, (0.6, 0.3, 1.7))] for x in (0.0, 0.1, 0.0, -0.1) * 3]
    for index, visitors in enumerate([[]] * 3 + near + [[]] * 5):
        frame, scene = view([CHAIR, DESK, *visitors], looking(), index / 2)
        tracked = robot.tracker.update(frame, scene, odometry.pose(frame))
        robot.changes += tracked.changes
    assert robot.news == [("person-came", "person"), ("person-left", "person")] * bool(label)
    assert ids(tracked) == {"chair": 0, "desk": 1}


def test_a_person_parsed_in_pieces_comes_and_leaves_once():
    robot = Robot()
    robot.watch([DESK], 10)

    def in_pieces(scene):
        whole = named(scene, "person")
        legs = replace(whole, id=9, cuboid=replace(whole.cuboid, size=(0.3, 0.4, 0.6)), confidence=0.8)
        return replace(scene, objects=(*scene.objects, legs))

    robot.watch([DESK, PERSON], 8, parse=in_pieces)
    robot.watch([DESK], 8)
    assert robot.news == [("person-came", "person"), ("person-left", "person")]


def test_two_people_side_by_side_each_come():
    robot = Robot()
    for people in ([], [PERSON], [PERSON, replace(PERSON, x=0.0)]):
        robot.watch([DESK, *people], 10)
    assert robot.news == [("person-came", "person")] * 2


def test_a_thing_that_is_misread_in_its_new_place_has_still_moved():
    robot = Robot()
    robot.watch([DESK, replace(CHAIR, label="box")], 10)
    robot.watch([DESK, replace(CHAIR, label="cabinet", x=0.3, y=2.4)], 8)
    assert [kind for kind, _ in robot.news] == ["moved"]


def test_a_doubtful_thing_is_reported_only_if_it_was_seen_to_come():
    robot, shaky = Robot(), replace(CHAIR, confidence=0.3)
    for blocks in ([DESK, shaky], [DESK]):
        robot.watch(blocks, 12)
    assert robot.news == []
    for blocks in ([DESK, shaky], [DESK]):
        robot.watch(blocks, 6)
    assert [(one.kind.value, one.subject.doubtful) for one in robot.changes] == [
        ("appeared", True),
        ("gone", True),
    ]


def test_a_doubtful_thing_at_the_edge_of_the_image_waits_until_it_is_seen_whole():
    robot, shaky = Robot(), replace(CHAIR, x=-1.7, confidence=0.3)
    robot.watch([DESK], 12)
    scene = robot.watch([DESK, shaky], 8)
    assert (named(scene, "chair").box2d[0], robot.news) == (0, [])
    robot.watch([DESK, shaky], 4, looking(12))
    assert robot.news == [("appeared", "chair")]


@pytest.mark.parametrize("told", [lambda pose: pose, lambda _: None], ids=["with a pose", "without"])
def test_a_doubtful_double_does_not_take_over_a_new_object(told):
    def doubled(scene):
        (item,) = scene.objects
        narrow = replace(item, confidence=0.9, cuboid=replace(item.cuboid, size=(0.4, 0.5, 0.9)))
        return replace(scene, objects=(narrow, replace(item, id=item.id + 1, confidence=0.3)))

    robot = Robot()
    (sure,) = (one for one in robot.watch([CHAIR], 1, told=told, parse=doubled).objects if not one.doubtful)
    assert ids(robot.watch([CHAIR], 1, told=told)) == {"chair": sure.id}


def test_a_name_outlasts_frames_in_which_the_object_is_found_only_by_its_shape():
    robot = Robot()
    known = ids(robot.watch([CHAIR]))["chair"]
    scene = robot.watch([replace(CHAIR, label="object", confidence=1.0)], 12)
    assert ids(scene) == {"chair": known} and not named(scene, "chair").doubtful


def test_a_desk_that_is_called_a_table_from_close_up_stays_one_sure_object():
    robot, desk = Robot(), Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75))
    robot.watch([desk])
    scene = robot.watch([replace(desk, label="table")], 2)
    assert [one.doubtful for one in scene.objects] == [False]


@pytest.mark.parametrize(("size", "news"), [((0.25, 0.04, 0.2), []), ((0.25, 0.2, 0.2), [("gone", "box")])])
def test_only_a_thing_thicker_than_the_poses_error_is_missed(size, news):
    robot = Robot()
    robot.watch([Block("box", 0.0, 2.2, size)])
    assert robot.watch([], 6).objects == ()
    assert robot.news == news


def test_a_robot_that_turns_past_walls_that_look_alike_is_believed():
    robot, (frame, scene) = Robot(), view([], looking(), bounds=((-9, -9, -9), (9, 1.5, 9)))
    for step in range(4):
        robot.tracker.update(replace(frame, stamp=step), scene, looking(90 * step))
    path = robot.tracker.trajectory()
    assert [separation(pose, looking(90 * index)) for index, (_, pose) in enumerate(path)] == pytest.approx(
        [0] * 4, abs=0.02
    )


def test_a_person_leaves_though_a_stored_view_holds_their_fringe():
    def tightly(scene):
        def cut(one):
            left, top, width, height = one.box2d
            return replace(one, box2d=(left + 3, top, width - 3, height))

        return scene.with_each_object(cut)

    robot = Robot()
    for people in ([], [PERSON], []):
        robot.watch([DESK, *people], 9, parse=tightly)
    assert robot.news == [("person-came", "person"), ("person-left", "person")]
