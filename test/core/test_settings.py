"""Every setting is described, and checked alike in a profile and on a node's command line."""

import subprocess
import sys

import pytest
import yaml
from rcl_interfaces.srv import DescribeParameters, GetParameters
from stack import ros_node, until

from nicol_core.body import ARMS, HEAD
from nicol_core.errors import NicolError
from nicol_core.kinematics import top_speed
from nicol_core.pictures import LIVE_RATE
from nicol_core.profiles import load_profile
from nicol_core.settings.reference import reference_files
from nicol_core.settings.registry import declared

pytestmark = pytest.mark.ros

ALL = [setting for node in declared().values() for setting in node.values()]
GAZE = [
    sys.executable,
    "-m",
    "nicol_actions.gaze.node",
    "--ros-args",
    "--disable-external-lib-logs",
]


def loaded(tmp_path, name, text):
    node, key = name.split(".")
    (file := tmp_path / "mine.yaml").write_text(f"{node}:\n  ros__parameters:\n    {key}: {text}\n")
    return load_profile(str(file))[node][key]


def test_each_has_a_description_and_a_default_that_keeps_its_rule():
    for setting in ALL:
        assert setting.description and "[" not in setting.description, setting.name
        assert setting.read(setting.default) == setting.default


def test_the_reference_files_are_up_to_date_and_show_no_wiring():
    for path, text in reference_files().items():
        assert path.read_text() == text, "Run python -m nicol_core.settings.reference"
        assert load_profile(str(path)) == load_profile() and "wait_for" not in text


def test_a_profile_may_still_hold_the_launchers_wiring(tmp_path):
    assert loaded(tmp_path, "chat_manager.wait_for", "[llm]") == ["llm"]


def test_what_picks_an_implementation_has_its_choices():
    keys = ("backend", "device", "mode", "memory", "deliberate", "planner", "engine", ".plan")
    keys += ("asr.language",)
    assert all(setting.choices for setting in ALL if setting.name.endswith(keys))


def test_the_ranges_end_where_the_code_does():
    assert declared()["arms"]["speed"].bounds[1] == min(map(top_speed, ARMS.values()))
    assert declared()["gaze"]["speed"].bounds[1] == top_speed(HEAD)
    assert declared()["eye"]["rate"].bounds[1] == LIVE_RATE


def test_a_wrong_choice_names_the_file_the_key_and_the_choices(tmp_path):
    for setting in filter(lambda each: each.choices, ALL):
        with pytest.raises(NicolError) as refusal:
            loaded(tmp_path, setting.name, "wrong")
        assert str(refusal.value) == (
            f"{tmp_path}/mine.yaml: {setting.name} must be one of {', '.join(setting.choices)}, "
            "not 'wrong'."
        )


def test_a_range_holds_at_both_ends(tmp_path):
    for setting in filter(lambda each: each.bounds, ALL):
        many = isinstance(setting.default, list)
        for end, step in zip(setting.bounds, (-1, 1), strict=True):
            end = int(end) if isinstance(setting.default, int) else end
            inside, outside = ([n] * len(setting.default) if many else n for n in (end, end + step))
            assert loaded(tmp_path, setting.name, inside) == inside
            with pytest.raises(NicolError, match=f"mine.yaml: {setting.name} must be .* from "):
                loaded(tmp_path, setting.name, outside)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("chat_manager.memory", "off", "off"),
        ("chat_manager.memory", "Keep", "keep"),
        ("asr.language", "no", "no"),
        ("camera.source", "0", "0"),
        ("people.camera_position", "[0, 1, 1.5]", [0.0, 1.0, 1.5]),
    ],
)
def test_a_value_is_read_as_it_was_meant(tmp_path, name, text, value):
    assert repr(loaded(tmp_path, name, text)) == repr(value)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("people.camera_rotation", "[0, 15, 0]", "a list of 3 numbers from -6.3 to 6.3 rad"),
        ("people.camera_position", "[1.0]", "a list of 3 numbers"),
        ("arms.speed", ".nan", "a number from 0.01 to 2 rad/s, not nan"),
        ("arms.speed", "", "a number .*, not empty"),
        ("arms.speed", "9" * 400, "a number"),
        ("arms.planner", "[moveit]", "one of builtin, moveit"),
        ("chat_manager.steps", "true", "a whole number"),
        ("chat_manager.steps", "2.5", "a whole number"),
        ("gaze.attentive", "1", "true or false"),
    ],
)
def test_a_value_of_another_kind_is_refused(tmp_path, name, text, words):
    with pytest.raises(NicolError, match=f"{name} must be {words}"):
        loaded(tmp_path, name, text)


def test_a_loaded_profile_is_the_callers_own():
    load_profile()["objects"]["vocabulary"].clear()
    assert load_profile()["objects"]["vocabulary"]


def parameter_file(tmp_path, sections):
    content = {heading: {"ros__parameters": values} for heading, values in sections.items()}
    (file := tmp_path / "mine.yaml").write_text(yaml.dump(content))
    return ["--params-file", str(file)]


def test_a_node_describes_its_parameters_and_takes_what_is_meant_for_it(tmp_path):
    sections = {
        "/**": {"device": "cpu", "use_sim_time": False},
        "gaze": {"speed": 1},
        "x": {"y": 1},
    }
    command = [*GAZE, *parameter_file(tmp_path, sections), "-p", "linger:=7"]
    with subprocess.Popen(command) as process, ros_node() as node:

        def ask(kind, name):
            client = node.create_client(kind, f"gaze/{name}")
            until(client.service_is_ready)
            return client.call(kind.Request(names=["speed", "linger"]), 5)

        try:
            values = until(lambda: (got := ask(GetParameters, "get_parameters")) and got.values)
            speed, _ = ask(DescribeParameters, "describe_parameters").descriptors
        finally:
            process.terminate()
    assert [each.double_value for each in values] == [1.0, 7.0]
    assert speed.description == declared()["gaze"]["speed"].description and speed.read_only
    assert [(each.from_value, each.to_value) for each in speed.floating_point_range] == [(0.01, 2)]
    assert speed.additional_constraints == "a number from 0.01 to 2 rad/s"


@pytest.mark.parametrize(
    ("sections", "more", "line"),
    [
        ({"/**/gaze": {"sped": 1.0}}, [], "FILE: gaze has no setting 'sped'; it has speed, linger"),
        ({"gaze": {"device": "cpu"}}, [], "FILE: gaze has no setting 'device'"),
        ({"/**": {"sped": 1.0}}, [], "FILE: gaze has no setting 'sped'"),
        ({"/**": {"speed": 9.0}}, [], "FILE: gaze.speed must be a number from 0.01 to 2 rad/s"),
        ({"gaze": {"speed": 1.0}}, ["-p", "speed:=fast"], "gaze.speed must be a number"),
        ({"gaze": {"speed": 1.0}}, ["-p", "device:=cpu"], "gaze has no setting 'device'"),
    ],
)
def test_a_node_that_is_started_by_hand_refuses_a_mistake(tmp_path, sections, more, line):
    arguments = parameter_file(tmp_path, sections)
    ended = subprocess.run([*GAZE, *arguments, *more], capture_output=True, text=True, timeout=60)
    (said,) = ended.stderr.splitlines()
    assert ended.returncode == 1 and said.startswith(line.replace("FILE", arguments[1]))


def test_a_parameter_file_that_ros_cannot_read_is_named_without_a_traceback(tmp_path):
    arguments = parameter_file(tmp_path, {"gaze": {"speed": [1, 0.5]}})
    ended = subprocess.run([*GAZE, *arguments], capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    assert "mine.yaml" in ended.stderr.splitlines()[-1]
