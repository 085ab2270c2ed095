"""Four samples, few enough to score on paper."""


def changes(fields, new="1"):
    return [{"table": "t", "field": field, "old": "0", "new": new} for field in fields]


def predictions(*fields):
    return [{"id": id, "changes": changes(own)} for id, own in zip(IDS, fields, strict=True)]


def column(board, name, **view):
    return [row[name] for row in board.iter_scores("b", **view)]


def names(runs):
    return [run.name for run in runs]


IDS = ["1", "2", "007", "=4"]
SPLITS = ["validation", "validation", "test", "test"]
PERFECT = predictions("ab", "ab", "ab", "ab")
SAMPLES = [{**sample, "split": split} for sample, split in zip(PERFECT, SPLITS, strict=True)]
# IoU is 2/2, 1/2, 1/4 and 0/3, with a mean of 0.4375.
MIXED = predictions("ab", "a", "axy", "x")
