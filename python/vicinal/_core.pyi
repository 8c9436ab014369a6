from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Value = bool | int | float | str | None

class Option:
    key: str
    help: str
    default: _Value
    rule: str

class Method:
    name: str
    options: list[Option]

class Solver:
    name: str
    converged: bool
    iterations: int

class Report:
    tuned: dict[str, _Value]
    validation_accuracy: float | None
    solvers: list[Solver]
    given: int
    inferred: int
    transduction: list[str]
    views: dict[str, float]

class Suspect:
    row: int
    looks_like: str
    doubt: float
    damage: float

class Match:
    name: str
    label: str
    similarity: float

class Units:
    values: str
    axis: str

class Schema:
    feature_names: list[str]
    label_type: str
    axis: list[float]
    units: Units
    has_builtin_encoder: bool
    image: list[int] | None

class Context:
    threads: int
    progress: Callable[[str, float], None]
    notice: Callable[[str], None]

class Model:
    method: str
    settings: dict[str, _Value]
    report: Report
    classes: list[str]
    n_features: int
    alarm_threshold: float
    notes: list[tuple[bool, bytes]]
    schema: Schema
    @staticmethod
    def load(path: str | PathLike[str], /) -> Model: ...
    def save(self, path: str | PathLike[str], /) -> None: ...
    def scores(self, samples: _Floats, context: Context, /) -> _Floats: ...
    def probabilities(self, samples: _Floats, context: Context, /) -> _Floats: ...
    def transform(self, samples: _Floats, context: Context, /) -> _Floats: ...
    def winners(
        self, samples: _Floats, assess_all: bool, context: Context, /
    ) -> tuple[list[int], list[float], list[float]]: ...
    def mismatch(
        self, samples: _Floats, familiarity: list[float], reject: float | None, /
    ) -> list[tuple[bool, bytes]]: ...
    def ignored(self, samples: _Floats, context: Context, /) -> list[float]: ...
    def calibrate(self, samples: _Floats, labels: list[str], context: Context, /) -> Model: ...
    def inspect(self, samples: _Floats, context: Context, /) -> tuple[_Floats, int]: ...
    def familiarity(self, samples: _Floats, context: Context, /) -> _Floats: ...
    def rejection_threshold(self, rate: float, /) -> float: ...
    def doubts_about(self, rate: float, /) -> list[tuple[bool, bytes]]: ...
    def repair(self, samples: _Floats, context: Context, /) -> _Floats: ...
    def fill_missing(self, samples: _Floats, context: Context, /) -> _Floats: ...
    def matches(self, samples: _Floats, count: int, context: Context, /) -> list[list[Match]]: ...
    def unmix(self, samples: _Floats, context: Context, /) -> tuple[_Floats, list[float]]: ...
    def mixtures_among(self, samples: _Floats, context: Context, /) -> list[tuple[bool, bytes]]: ...
    def enroll(
        self,
        samples: _Floats,
        labels: list[str],
        groups: list[str],
        names: list[str],
        context: Context,
        /,
    ) -> Model: ...
    def without(self, labels: list[str], context: Context, /) -> Model: ...
    def array(self, name: str, /) -> _Floats: ...

def fit(
    samples: _Floats,
    labels: list[str],
    schema: Schema,
    groups: list[str],
    names: list[str],
    unlabelled: str | None,
    method: str,
    given: Mapping[str, _Value],
    suggested: Mapping[str, _Value],
    class_weights: Mapping[str, float],
    context: Context,
    /,
) -> Model: ...
def find_suspects(
    samples: _Floats,
    labels: list[str],
    schema: Schema,
    groups: list[str],
    settings: Mapping[str, _Value],
    context: Context,
    /,
) -> list[Suspect]: ...
def suggest(
    samples: _Floats,
    labels: list[str],
    schema: Schema,
    unlabelled: str,
    count: int,
    settings: Mapping[str, _Value],
    context: Context,
    /,
) -> list[int]: ...
def methods() -> list[Method]: ...
def version() -> str: ...
def read_for_fit(options: ReadOptions, method: str, settings: Mapping[str, _Value], /) -> None: ...
def gate_inputs(
    model: Model, batch: _Floats, /
) -> list[tuple[list[int], float, dict[str, _Floats], _Floats]]: ...
def corrupted(samples: _Floats, damage: str, seed: int, /) -> _Floats: ...

class ReadOptions:
    header: str
    missing: float | None
    photographs: bool
    unlabelled: bool
    encoder: str
    def encode_at(self, width: int, height: int, /) -> None: ...
    def resize_to(self, width: int, height: int, /) -> None: ...
    def expect(self, model: Model, /) -> None: ...

class Reading:
    labels: list[str]
    groups: list[str]
    names: list[PathLike[str]]
    schema: Schema
    split: tuple[list[int], list[int]] | None
    def notes(self, decisions_too: bool, /) -> list[tuple[bool, bytes]]: ...
    def take_samples(self) -> _Floats: ...

def read_paths(paths: Any, options: ReadOptions, context: Context, /) -> Reading: ...
def read_items(items: list[Any], options: ReadOptions, context: Context, /) -> Reading: ...
def read_stack(stack: _Floats, options: ReadOptions, context: Context, /) -> Reading: ...
def read_on_axis(
    samples: _Floats, axis: list[float], heading: str, options: ReadOptions, context: Context, /
) -> Reading: ...
def units_of(axis_heading: str, value_heading: str, options: ReadOptions, /) -> Units: ...
def axis_in(names: list[str], /) -> list[float]: ...
def write_report(
    model: Model,
    samples: _Floats,
    labels: list[str],
    names: list[str],
    path: str | PathLike[str],
    context: Context,
    /,
) -> None: ...
