"""The tasks, kinds and routes of test_contract.py. Whatever is listed here gets every rule."""

import csv
import io
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import conftest
import numpy as np
import pandas as pd
import soundfile
import vicinal
from PIL import Image
from scipy.ndimage import gaussian_filter


@dataclass(frozen=True)
class Samples:
    X: np.ndarray
    y: np.ndarray | None = None
    groups: np.ndarray | None = None
    ids: np.ndarray | None = None

    def __len__(self):
        return len(self.X)

    def __getitem__(self, rows):
        return Samples(*(None if part is None else part[rows] for part in vars(self).values()))

    def __add__(self, other):
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Samples(*(None if a is None else np.concatenate([a, b]) for a, b in pairs))

    def labelled(self, label):
        return replace(self, y=None if label is None else np.full(len(self), label, object))


# Kinds


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    shape: tuple
    # Makes standard normal noise, of shape (n, *shape), look like this kind's variation.
    texture: Callable
    # Turns values around 0 into samples.
    finish: Callable
    # The forms that can hold it. The first of FILES among them is the usual one.
    forms: tuple
    columns: tuple = ()
    # Writes one sample to a path that lacks its ending.
    save: Callable | None = None
    # Its own units, and a conversion to each of those that a model takes in their place.
    units: str | None = None
    other_units: dict = field(default_factory=dict)
    # Options that mean nothing for it.
    idle: dict = field(default_factory=dict)

    def patterns(self, random, count):
        found = self.texture(random.normal(size=(count, *self.shape)))
        return found / found.std()

    def draw(self, clusters, seed, spread=1.0, shots=1):
        """`shots` samples of a new specimen of each of the clusters, which no seed changes."""
        random = np.random.default_rng([1, seed])
        centres = self.patterns(np.random.default_rng(0), 8)[clusters]
        specimens = (centres + 0.2 * spread * self.patterns(random, len(centres))).repeat(shots, 0)
        noise = 0.07 * self.patterns(random, len(specimens))
        noise += 0.01 * random.normal(size=noise.shape)
        return self.finish(specimens + spread * noise).astype(np.float32)


def as_pixels(values):
    return (128 + 35 * values).round().clip(0, 255)


def as_peaks(noise):
    return gaussian_filter(np.maximum(noise - 1, 0), (0, 2))


def as_hues(noise):
    """Smooth colours that are all one grey."""
    luma, colours = np.array([0.299, 0.587, 0.114]), gaussian_filter(noise, (0, 4, 4, 0))
    return colours - (colours @ luma)[..., None]


def as_tones(values):
    """Each value is the logarithm of a tone's strength, and sets its phase."""
    turns = np.outer(np.linspace(0.03, 0.3, values.shape[1]), np.arange(1024))
    tones = np.sin(2 * np.pi * (turns + 1000 * values[..., None]))
    return 0.02 * np.einsum("ij,ijk->ik", np.exp(values / 2), tones)


def save_picture(path, sample):
    if sample.max() > 255:
        Image.fromarray(sample).save(f"{path}.tif")
    else:
        Image.fromarray(sample.astype(np.uint8)).save(f"{path}.png")


AXIS = np.arange(600, 1400, 8)
FOR_PICTURES = {"resize": "8x8", "colour": True}
FOR_SIGNALS = {"units": "absorbance"}

TABLE = Kind(
    "table",
    shape=(6,),
    texture=lambda noise: noise,
    finish=lambda values: (10 + values) * [1, 2, 30, 0.5, 4, 1],
    forms=("array", "frame", "csv", "npy"),
    columns=("length", "width", "mass", "ash", "acidity", "hardness"),
    idle=FOR_PICTURES | FOR_SIGNALS | {"skip": "registering"},
)
FLAT = Kind(
    "flat",
    shape=(40,),
    texture=lambda noise: noise,
    finish=lambda values: values,
    forms=("array", "frame", "paths", "csv", "npy", "folder"),
    columns=tuple(a + b for a in "uvwxy" for b in "abcdefgh"),
    save=lambda path, sample: np.save(f"{path}.npy", sample),
    idle=FOR_PICTURES,
)
PICTURE = Kind(
    "picture",
    shape=(16, 16),
    texture=lambda noise: gaussian_filter(noise, (0, 1.5, 1.5)),
    finish=as_pixels,
    forms=("array", "paths", "folder", "npy"),
    save=save_picture,
    idle=FOR_SIGNALS,
)
SIGNAL = Kind(
    "signal",
    shape=AXIS.shape,
    texture=as_peaks,
    finish=lambda values: 0.2 * values,
    forms=("array", "frame", "paths", "folder", "csv", "npy"),
    columns=tuple(map(str, AXIS)),
    save=lambda path, sample: np.savetxt(f"{path}.txt", np.c_[AXIS, sample], "%.9g"),
    units="absorbance",
    other_units={"transmittance": lambda X: 100 * 10**-X},
    idle=FOR_PICTURES,
)
CHANNELS = Kind(
    "channels",
    shape=(3, 40),
    texture=lambda noise: gaussian_filter(noise, (0, 0, 1.5)),
    finish=lambda values: values * [[1], [10], [0.1]],
    forms=("array", "npy"),
    idle=FOR_SIGNALS,
)
RECORDING = Kind(
    "recording",
    shape=(24,),
    texture=lambda noise: noise,
    finish=as_tones,
    forms=("array", "paths", "folder", "npy"),
    save=lambda path, sample: soundfile.write(f"{path}.wav", sample, 8000, "FLOAT"),
    idle=FOR_PICTURES,
)
KINDS = [TABLE, FLAT, PICTURE, SIGNAL, CHANNELS, RECORDING]

# Pictures that a route would spoil by making them grey. They get only the rules on routes.
COLOUR = replace(PICTURE, name="colour", shape=(16, 16, 3), texture=as_hues)


# Tasks


class Answers(NamedTuple):
    labels: np.ndarray
    # A column for each of the task's `numbers`.
    numbers: np.ndarray


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    method: str
    estimator: type
    # It learns from so many of a kind's clusters, with these targets.
    clusters: int
    targets: Callable
    # What it offers beside "train". "held-out" is a `best_score_`, and "missing" fills gaps.
    calls: set
    # Its answer for a sample that is unlike those that it knows.
    alarm: str
    # The columns of `predict` under the flags `asked`. In Python, `ask` gives the labels and them.
    numbers: tuple
    ask: Callable
    asked: dict = field(default_factory=dict)
    # Of every fit: about a tenth of sound samples are to raise the alarm, and it must be quick.
    options: dict = field(default_factory=dict)
    # Options of a fit, and flags of `predict`, that mean nothing for it.
    idle: dict = field(default_factory=dict)
    idle_in_queries: dict = field(default_factory=dict)

    # The label in a row of `predict`, and the target of a stranger that is learned from.
    label_in: Callable = lambda row: row["label"]
    odd_target: str | None = None
    # How much more samples must vary to be strange to it.
    field_spread: float = 4

    def samples(self, kind, count, seed, spread=1.0, shots=1):
        """Of `count` specimens, sorted by target as a folder's files are."""
        clusters = np.arange(count) * self.clusters // count
        groups = np.array([f"part{i:03}" for i in range(count)]).repeat(shots)
        X, y = kind.draw(clusters, seed, spread, shots), self.targets(clusters.repeat(shots))
        return Samples(X, y, groups if shots > 1 else None)

    def strangers(self, kind, count):
        return Samples(kind.draw(np.full(count, self.clusters), seed=99)).labelled(
            self.odd_target or self.alarm
        )

    def alarm_rate(self, answers):
        return np.mean(answers.labels == self.alarm)


def classified(model, X):
    labels, confidence = model.predict(X, reject=0.1, return_confidence=True)
    return labels, np.where(labels == "unknown", 0, confidence), model.score_samples(X)


def inspected(model, X):
    return np.where(model.predict(X) == 1, "good", "faulty"), model.score_samples(X)


def rounded(value):
    return "unknown" if str(value) in ("nan", "unknown") else str(round(float(value)))


def quantified(model, X):
    values = model.predict(X, reject=0.1)
    bounds = np.where(np.isnan(values), 0, model.predict_interval(X).T)
    return np.array([rounded(value) for value in values]), *bounds, model.score_samples(X)


CLASSIFY = Task(
    "classify",
    method="lclrd",
    estimator=vicinal.LCLRDClassifier,
    clusters=3,
    targets=lambda clusters: np.array(["alder", "birch", "cedar"], object)[clusters],
    calls={"calibrate", "enroll", "pool", "held-out", "missing"},
    alarm="unknown",
    numbers=("confidence", "familiarity"),
    ask=classified,
    asked={"reject": 0.1},
    options={"tune": False},
)
INSPECT = Task(
    "inspect",
    method="inspect",
    estimator=vicinal.Inspector,
    clusters=1,
    targets=lambda clusters: np.full(len(clusters), "good", object),
    calls={"calibrate", "enroll"},
    alarm="faulty",
    numbers=("score",),
    ask=inspected,
    options={"false_alarms": 0.1},
    idle={"class_weight": "balanced", "tune": False, "skip": "copies"},
    idle_in_queries={"reject": 0.3, "top": 2},
)
REGRESS = Task(
    "regress",
    method="regress",
    estimator=vicinal.Regressor,
    clusters=3,
    targets=lambda clusters: np.array(["1", "2", "3"], object)[clusters],
    calls={"calibrate", "enroll", "held-out"},
    alarm="unknown",
    numbers=("low", "high", "familiarity"),
    ask=quantified,
    asked={"reject": 0.1},
    idle={"class_weight": "balanced", "power": 0.5},
    idle_in_queries={"top": 2},
    label_in=lambda row: rounded(row["value"]),
    odd_target="4",
    field_spread=5,
)
TASKS = [CLASSIFY, INSPECT, REGRESS]


# Routes. Each takes its model from a file, and leaves it there. Bad data raises a ValueError.

FILES = ("csv", "npy", "folder")
FLAGS = {"units", "resize", "colour", "encoder", "missing", "reject", "top", "unlabelled"}


class UsageError(Exception):
    """The command's status 2."""


def new_folder():
    return Path(tempfile.mkdtemp(prefix="data", dir="."))


def save_each(kind, samples):
    """A file for each sample, in a folder for each label."""
    root, paths = new_folder(), []
    for i, sample in enumerate(samples.X):
        folder = root if samples.y is None else root / str(samples.y[i])
        folder.mkdir(exist_ok=True)
        stem = f"{'item' if samples.groups is None else samples.groups[i]}x{i:03}"
        kind.save(folder / stem, sample)
        paths.append(str(next(folder.glob(f"{stem}.*"))))
    return root, paths


def as_lines(X):
    return [",".join(f"{value:.9g}" for value in sample.ravel()) for sample in X]


@dataclass(eq=False)
class Route:
    form: str
    task: Task
    kind: Kind
    # Its warnings and notes so far.
    said: list = field(default_factory=list)


class Python(Route):
    def given(self, samples):
        if self.form == "frame":
            return pd.DataFrame(samples.X, columns=self.kind.columns)
        return (
            samples.X if self.form == "array" else save_each(self.kind, samples.labelled(None))[1]
        )

    def call(self, function, samples, **more):
        if samples.groups is not None:
            more["groups"] = samples.groups
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = function(self.given(samples), samples.y, **more)
        self.said += [str(warning.message) for warning in caught]
        return result

    def train(self, model, samples, pool=None, **options):
        if pool is not None:
            samples, options = samples + pool.labelled("?"), options | {"unlabelled": "?"}
        estimator = self.task.estimator().set_params(n_jobs=1, **self.task.options | options)
        self.call(estimator.fit, samples).save(model)
        self.said += estimator.notes_

    def update(self, verb, model, samples):
        estimator = vicinal.load(model).set_params(n_jobs=1)
        try:
            self.call(getattr(estimator, verb), samples)
        finally:  # so that the file shows what a refusal did to the estimator
            estimator.save(model)

    def samples(self, model):
        return list(vicinal.load(model).samples_)

    def remove(self, model, names):
        vicinal.load(model).set_params(n_jobs=1).remove(names).save(model)

    def answer(self, model, samples, **options):
        estimator = vicinal.load(model).set_params(n_jobs=1, **options)
        labels, *numbers = self.call(lambda X, _: self.task.ask(estimator, X), Samples(samples.X))
        return Answers(labels, np.transpose(numbers))


class Command(Route):
    def given(self, samples):
        """Writes the samples, and returns the arguments that read them."""
        extras = {"labels": samples.y, "groups": samples.groups, "drop": samples.ids}
        extras = {flag: values for flag, values in extras.items() if values is not None}
        if self.form == "folder":
            flags = ["--groups", r"(part\d+)"] if "groups" in extras else []
            return [save_each(self.kind, samples)[0], *flags]
        path, flags = new_folder() / f"samples.{self.form}", []
        if self.form == "npy":
            np.save(path, samples.X)
            for flag, values in extras.items():
                np.save(path.with_stem(flag), values.astype(str))
                flags += [f"--{flag}", path.with_stem(flag)]
            return [path, *flags]
        table = pd.DataFrame(samples.X, columns=self.kind.columns)
        for flag, values in extras.items():
            name = {"labels": "label", "groups": "specimen", "drop": "patient_id"}[flag]
            table.insert(0, name, values)
            flags += [f"--{flag}", name]
        table.to_csv(path, index=False, float_format="%.9g", na_rep="nan")
        return [path, *flags]

    def start(self, *arguments, options=None, **how):
        words = []
        for key, value in (options or {}).items():
            if key not in FLAGS:
                words += ["--set", f"{key}={str(value).lower()}"]
            else:
                words += [f"--{key}"] if value is True else [f"--{key}", value]
        result = conftest.Command().run(*arguments, *words, "--threads", 1, **how)
        self.said += result.stderr.splitlines()
        return result

    def run(self, *arguments, **how):
        result = self.start(*arguments, **how)
        assert result.returncode in (0, 1, 2), f"status {result.returncode}: {result.stderr}"
        if result.returncode:
            assert result.stderr, "it failed without a word"
            raise (ValueError if result.returncode == 1 else UsageError)(result.stderr)
        return result.stdout

    def fit(self, verb, samples, *arguments, **options):
        arguments = verb, *self.given(samples), "--method", self.task.method, *arguments
        return self.run(*arguments, options=self.task.options | options)

    def train(self, model, samples, pool=None, **options):
        if pool is not None:
            options["unlabelled"] = self.given(pool.labelled(None))[0]
        self.fit("train", samples, "-o", model, **options)

    def update(self, verb, model, samples):
        self.run(verb, model, *self.given(samples), "-o", model)

    def samples(self, model):
        return [
            row["sample"]
            for row in csv.DictReader(io.StringIO(self.run("info", model, "--samples")))
        ]

    def remove(self, model, names):
        self.run("enroll", model, *(f"--remove={name}" for name in names), "-o", model)

    def predict(self, model, samples, *arguments, **options):
        given = self.given(samples.labelled(None))
        return self.run("predict", model, *given, *arguments, options=self.task.asked | options)

    def answer(self, model, samples, **options):
        rows = list(csv.DictReader(io.StringIO(self.predict(model, samples, **options))))
        numbers = [[float(row[name] or 0) for name in self.task.numbers] for row in rows]
        return Answers(np.array(list(map(self.task.label_in, rows))), np.array(numbers))


class Stream(Command):
    """It only answers. A line is a row of numbers, or else a path."""

    def lines(self, samples):
        if self.form == "array":
            return as_lines(samples.X)
        return save_each(self.kind, samples.labelled(None))[1]

    def predict(self, model, samples, **options):
        text = "".join(f"{line}\n" for line in self.lines(samples))
        return self.run("predict", model, "-", options=self.task.asked | options, input=text)


ROUTES = {
    "array": (Python, "array"),
    "frame": (Python, "frame"),
    "paths": (Python, "paths"),
    "csv": (Command, "csv"),
    "npy": (Command, "npy"),
    "folder": (Command, "folder"),
    "stream_rows": (Stream, "array"),
    "stream_paths": (Stream, "paths"),
}
LEARNING = [name for name, (front, _) in ROUTES.items() if front is not Stream]
# For costly rules, one route of each front end. "files" is the kind's usual one of the command's.
BOTH_ENDS = ["array", "files"]


def route_of(task, kind, name):
    """None if that route cannot carry the kind."""
    if name == "files":
        name = next(form for form in kind.forms if form in FILES)
    front, form = ROUTES[name]
    return front(form, task, kind) if form in kind.forms else None
