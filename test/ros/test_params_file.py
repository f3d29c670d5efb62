import pytest

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.params_file import read_sections, unread_sections


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("/**/speech:\n\tros__parameters:\n\t\trate: 100\n", "line 2.*spaces, not tabs"),
        ("/**/speech:\n  ros_parameters:\n    rate: 100\n", "ros_parameters/rate .* two underscores"),
        ("mode: on_request\n", "/mode is not under a node's name"),
    ],
)
def test_a_file_that_ros_would_refuse_is_named(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{cause}"):
        read_sections(tmp_path / "mine.yaml")


@pytest.mark.parametrize(
    ("sections", "unread"),
    [
        (["/**/speech", "/**", "/amcl"], 0),
        (["/head/speech", "/wrist/speech"], 0),
        (["/speech"], 1),
        (["/**/speach", "/**/speech"], 1),
    ],
)
def test_a_section_that_reaches_no_node_is_warned_of(sections, unread):
    assert len(list(unread_sections(sections, "head", ["speech", "language"]))) == unread


def test_names_may_be_nested(tmp_path):
    (tmp_path / "mine.yaml").write_text("head:\n  speech:\n    ros__parameters: {rate: 100}\n")
    assert read_sections(tmp_path / "mine.yaml") == {"/head/speech": ["rate"]}
