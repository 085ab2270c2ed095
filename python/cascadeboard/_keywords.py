"""The keywords that questions and bulk changes take, for type checkers and for the check at run time."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict

from ._results import Run

Values = str | int | Iterable[str | int]
TagFilter = str | Iterable[str] | Mapping[str, Any]


class _OfRuns(TypedDict, total=False):
    run: str | Run | Iterable[str | Run]
    method: Values
    model: Values
    run_tag: TagFilter
    run_label: Values


class RunFilters(_OfRuns, total=False):
    except_tag: TagFilter
    q: str
    state: Literal["shown", "archived"]
    all: bool


class View(_OfRuns, total=False):
    metric: str | None
    profile: str | None
    failed: Literal["zero", "skip", "empty"] | None
    trials: Literal["mean", "any", "all"] | None
    common: bool
    mode: Literal["at", "upto", "unbroken"] | None
    reference: str | None
    baselines: bool
    pin: str | None
    split: Values | None
    world: Values | None
    trajectory: Values | None
    step: Values | None
    tool: Values | None
    size: Values | None
    tag: TagFilter | None
    label: Values | None
    not_split: Values | None
    not_world: Values | None
    not_trajectory: Values | None
    not_step: Values | None
    not_tool: Values | None
    not_size: Values | None
    not_tag: TagFilter | None
    not_label: Values | None


class SampleView(View, total=False):
    sort: Literal["worst", "best", "disagreement", "id"]
    q: str
    tier: int
    status: Literal["answered", "failed", "absent"]
    error: str
    truth: str
    predicted: str
    difference: str
    class_: str
    retrieval: Literal["never_read", "refused", "read"]
    table: str
    field: str
    rule: str
    base: str | Run
    candidate: str | Run
    scored: bool
    failed_trial: bool
    seen: Literal["answered", "missed"]
    last_step: int
    streak: Values
    slice: Values
    fix: str
    progress: Literal["fixed", "better", "same", "worse"]
    suspect: Literal["only_noise", "empty", "oversized"]
    focus: str | Run | Iterable[str | Run]
