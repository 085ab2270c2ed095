"""Checks an installed wheel, with nothing else installed: python python/tests/check_wheel.py"""

import tempfile
from pathlib import Path

from data import MIXED, SAMPLES, column

import cascadeboard

package = Path(cascadeboard.__file__).parent
assert "site-packages" in package.parts and (package / "py.typed").is_file()
with tempfile.TemporaryDirectory() as folder, cascadeboard.Board(Path(folder, "board.db")) as board:
    board.add_benchmark("b", SAMPLES)
    board.log("b", iter(MIXED), name="r")
    assert column(board, "iou") == [1, 0.5, 0.25, 0]
    assert board.leaderboard("b")["runs"][0]["metrics"]["iou"]["mean"] == 0.4375
print(f"{package} works")
