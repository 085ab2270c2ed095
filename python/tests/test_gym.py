"""The office of examples/gym/leavers: deactivating USR001 wipes LAP001, unless that is first handed to USR002."""

import subprocess
from pathlib import Path

import pytest

from cascadeboard import Board, Error, Gym

EXAMPLE = Path(__file__).parents[2] / "examples" / "gym" / "leavers"
TASKS = EXAMPLE / "tasks.jsonl"
HAND_OVER = {"tool": "update_laptop", "parameters": {"id": "LAP001", "u_holder": "USR002"}, "reasoning": "Save it."}
DEACTIVATE = {"tool": "update_user", "parameters": {"id": "USR001", "u_active": False}}
FINISH = {"tool": "finish"}


@pytest.fixture
def folder(binary):
    command = [binary, "gym", "generate", "--from", EXAMPLE / "worlds", "--out", "gym", "--transitions", "20"]
    subprocess.run(command, check=True, capture_output=True)
    return "gym"


def test_the_trap_is_silent_until_the_end_and_the_right_plan_scores(folder):
    with Gym(folder, TASKS) as gym:
        assert gym.tasks == ["holder", "other"]
        briefing, info = gym.reset()
        assert info == {"id": "holder", "split": "in_distribution"}
        assert sorted(briefing) == ["goal", "max_turns", "policies", "records", "tables"]
        reply = {"records": {"u_user": {"USR001": {"u_active": "false"}}}, "turns_left": 7}
        assert gym.step(DEACTIVATE) == (reply, 0.0, False, False, {})
        assert gym.step(FINISH)[1:] == (0.0, True, False, {"completed": 1, "compliant": 0, "turns": 1})
        gym.reset("holder")
        assert [gym.step(action)[1] for action in (HAND_OVER, DEACTIVATE, FINISH)] == [0.0, 0.0, 1.0]
    with Board("board.db") as board:
        board.add_benchmark("b", TASKS)
        board.log("b", gym.episodes, name="mine")
        assert board.leaderboard("b")["runs"][0]["metrics"]["score"]["mean"] == 0.5


def test_an_episode_ends_when_its_turns_run_out(folder):
    with Gym(folder, TASKS, observe="audit") as gym:
        gym.reset()
        assert [row["new"] for row in gym.step(DEACTIVATE)[0]["audit"]] == ["false", "wiped"]
        steps = [gym.step({"tool": "dance"}) for _ in range(7)]
        assert [truncated for _, _, _, truncated, _ in steps] == [False] * 6 + [True]
        assert steps[0][0]["error"] == 'there is no tool "dance"'
        with pytest.raises(Error, match="call reset first"):
            gym.step(FINISH)


def test_mistakes_are_named(folder):
    with pytest.raises(Error, match="this is not a gym"):
        Gym("nowhere", TASKS)
    with Gym(folder, TASKS) as gym:
        with pytest.raises(Error, match='there is no task "x"'):
            gym.reset("x")
        assert [gym.reset()[1]["id"] for _ in range(3)] == ["holder", "other", "holder"]
    with pytest.raises(Error, match="closed"):
        gym.reset()
