"""A gym's tasks as an environment, for agents that are written in Python."""

from __future__ import annotations

import json
import os
import subprocess
import weakref
from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any, Literal, cast

from ._binary import start
from ._errors import Error, reported_by
from ._values import plain

if TYPE_CHECKING:
    from typing_extensions import Self

Record = dict[str, Any]


class Gym:
    """Plays one episode at a time, with `reset` and `step` as in Gymnasium. Each thread or process needs its own.

    `gym` is a folder that `cascadeboard gym generate` wrote, and `tasks` a file that `cascadeboard gym tasks` wrote.
    With `observe="audit"` each reply has the audit rows too.
    """

    tasks: list[str]
    """The ids of the tasks."""
    episodes: list[Record]
    """The episodes that have ended, as predictions for `Board.log`. They name the rules, so keep them from the agent."""

    def __init__(
        self,
        gym: str | os.PathLike[str],
        tasks: str | os.PathLike[str],
        observe: Literal["reply", "audit"] = "reply",
    ) -> None:
        if observe not in ("reply", "audit"):
            raise ValueError('observe is "reply" or "audit"')
        flags = [f"--gym={os.fspath(gym)}", f"--tasks={os.fspath(tasks)}", f"--observe={observe}"]
        self._process, self._errors = start(["gym", "play", *flags])
        self._stop = weakref.finalize(self, _stop, self._process, self._errors)
        self._splits = {task["id"]: task["split"] for task in self._exchange(None)["tasks"]}
        self.tasks = list(self._splits)
        self.episodes = []
        self._resets = 0
        self._trials: dict[str, int] = {}

    def reset(self, task: str | None = None) -> tuple[Record, Record]:
        """Starts `task`, or else the next in turn. Gives the briefing, and the task's `id` and `split`.

        An episode that is under way is dropped.
        """
        if task is None:
            task = self.tasks[self._resets % len(self.tasks)]
            self._resets += 1
        return self._exchange({"reset": task}), {"id": task, "split": self._splits[task]}

    def step(self, action: Mapping[str, Any]) -> tuple[Record, float, bool, bool, Record]:
        """Takes `{"tool": ..., "parameters": {...}}`, perhaps with `"reasoning"`. The tool `finish` ends the episode.

        Gives the reply, the reward, whether the agent finished, whether it ran out of turns, and the metrics. The reward
        is 0 and the metrics are empty until the end. An invalid action costs a turn, and its reply has an `error`.
        """
        answer = self._exchange({"step": plain(action)})
        episode = answer["episode"]
        if episode is None:
            return answer["reply"], 0.0, False, False, {}
        self._trials[episode["id"]] = trial = self._trials.get(episode["id"], 0) + 1
        self.episodes.append(episode | {"trial": trial})
        finished = answer["finished"]
        return answer["reply"], float(episode["score"]), finished, not finished, dict(episode["metrics"])

    def close(self) -> None:
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _exchange(self, request: Record | None) -> Record:
        if not self._stop.alive:
            raise Error("this gym is closed", "make a new Gym")
        sent = b"" if request is None else json.dumps(request, allow_nan=False).encode() + b"\n"
        input, output = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)
        try:
            if self._process.poll() is None:
                input.write(sent)
                input.flush()
            if not (line := output.readline()):
                raise reported_by(self._process.wait(), self._errors)
        except BaseException:
            # After Ctrl-C too: the rest of this answer would pass for the next one.
            self.close()
            raise
        answer: Record = json.loads(line)
        if refused := answer.get("refused"):
            raise Error(refused["detail"], refused["help"])
        return answer


def _stop(process: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
    with errors, process:
        process.kill()
