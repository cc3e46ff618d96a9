import pytest

from nicol_app.start.graph import _NODES
from nicol_bench.soak.run import summed_up
from nicol_bench.soak.visitor import STUCK, has_noticed

OLD = [{"id": "1", "name": "pear", "x": 0.5, "y": 0.1}]
LAID = [{"name": "can", "x": 0.5, "y": 0.1}]


@pytest.mark.parametrize(
    ("seen", "noticed"),
    [
        ([{"id": "2", "name": "can", "x": 0.51, "y": 0.1}], True),
        ([{"id": "2", "name": "apple", "x": 0.51, "y": 0.1}], True),
        ([{"id": "1", "name": "can", "x": 0.5, "y": 0.1}], True),
        (OLD, False),
        ([], False),
        ([{"id": "2", "name": "can", "x": 0.5, "y": 0.3}], False),
        ([*OLD, {"id": "2", "name": "can", "x": 0.5, "y": 0.1}], False),
    ],
)
def test_a_new_table_is_noticed_only_when_nothing_stale_is_left(seen, noticed):
    assert has_noticed(seen, LAID, OLD) is noticed


def test_stuck_turns_faults_orphans_and_a_leak_each_miss_their_target():
    trials = [
        {"kind": "question", "at": 0.1, "faults": [], "memory_mb": 4000},
        {"kind": "kill", "at": 0.5, "faults": [STUCK], "memory_mb": 4100},
        {"kind": "scene", "at": 0.9, "faults": [], "misnamed": ["can"], "memory_mb": 4600},
    ]
    result = summed_up({"idle_load": 20, "start_s": 30}, trials, unfinished=1, orphans=1)
    assert {each.name: each.value for each in result.targets if not each.met} == {
        "stuck turns": 2,
        "kills with a fault": 1,
        "orphan processes": 1,
        "change of memory, in per cent": 15,
    }
    assert result.figures["misnamed_objects"] == 1


def test_sight_comes_before_the_models_idle_work_and_after_hearing_and_motion():
    nice = {name: niceness for name, _, niceness in _NODES}
    assert max(nice["asr"], nice["speech"], nice["arms"]) < nice["objects"] < nice["llm"]
