"""Logs predictions to cascadeboard, and asks it questions. All scoring is done by the `cascadeboard` binary."""

from ._board import Board
from ._bulk import Deletion
from ._errors import BoardWarning, Error
from ._gym import Gym
from ._results import Curves, Listing, Result, Run, Verdict

__all__ = ["Board", "BoardWarning", "Curves", "Deletion", "Error", "Gym", "Listing", "Result", "Run", "Verdict"]
