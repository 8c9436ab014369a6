import csv
import io
import json
import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import vicinal

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("VICINAL_COMMAND", str(ROOT / "build" / "vicinal"))
ESTIMATORS = [getattr(vicinal, name) for name in vicinal.__all__ if name[0].isupper()]


def planted(per_class=8, classes=3, features=40, seed=1):
    """Whole numbers from 0 to 255, near a plane of their class's own. Classes are interleaved."""
    spans = np.random.default_rng(0).uniform(-1, 1, (classes, 3, features))
    random = np.random.default_rng(seed)
    y = np.arange(per_class * classes) % classes
    weights = np.c_[np.ones(len(y)), random.uniform(-0.3, 0.3, (len(y), 2))]
    X = (
        128
        + 70 * np.einsum("nk,nkf->nf", weights, spans[y])
        + random.normal(0, 2, (len(y), features))
    )
    return X.round().clip(0, 255).astype(np.float32), y


def save_pictures(folder, X, y):
    from PIL import Image

    side = round(X.shape[1] ** 0.5)
    for number, (values, label) in enumerate(zip(X, y, strict=True)):
        Path(folder, str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(values.reshape(side, side).astype(np.uint8)).save(
            Path(folder, str(label), f"{number}.png")
        )


def read_in_python(*arguments):
    """`vicinal.read`, with the command's arguments."""
    paths, flags, words = [], {}, iter(map(str, arguments))
    for word in words:
        key = word.lstrip("-").replace("-", "_")
        if not word.startswith("--"):
            paths.append(word)
        elif key in ("drop", "exclude"):
            flags.setdefault(key, []).append(next(words))
        elif key in ("colour", "skip_incomplete"):
            flags[key] = True
        else:
            flags[key] = int(next(words)) if key == "label_depth" else next(words)
    return vicinal.read(paths, **flags)


class Command:
    """Runs `vicinal` in a test's own folder."""

    def run(self, *arguments, **options):
        return subprocess.run(
            [COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
        )

    def __call__(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json"))

    def rows(self, *arguments):
        return list(csv.DictReader(io.StringIO(self(*arguments))))

    def labels(self, *arguments):
        return [row["label"] for row in self.rows("predict", *arguments)]

    def read(self, *arguments, tolerance=0):
        """The values and labels as they were understood, which an untuned knn model keeps.

        Python must understand them alike.
        """
        plain = ["--method", "knn", "--set", "tune=false", "--set", "scaling=none"]
        self("train", *arguments, "-o", "read.vicinal", *plain)
        model = vicinal.load("read.vicinal")
        values, labels = model.atoms_.tolist(), model.atom_classes_.astype(str).tolist()
        found = read_in_python(*arguments)
        rows = found.split[0] if found.split else slice(None)
        np.testing.assert_allclose(found.data[rows], values, atol=tolerance)
        assert found.target[rows].astype(str).tolist() == labels
        return values, labels

    def error(self, *arguments, status=1, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == status, result.stdout + result.stderr
        message, *remedies = result.stderr.splitlines()
        assert all(line.startswith(COMMAND) for line in remedies), result.stderr
        return message

    def follow(self, *arguments):
        """Runs the last line of a refusal, which must be a command that works."""
        refusal = self.run(*arguments)
        assert refusal.returncode == 1, refusal.stdout
        command, *words = shlex.split(refusal.stderr.splitlines()[-1])
        assert command == COMMAND, refusal.stderr
        return self(*words)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli():
    return Command()


@pytest.fixture(
    params=[kind for kind in ESTIMATORS if kind._classifies],
    ids=lambda kind: kind.__name__,
)
def kind(request):
    return request.param


@pytest.fixture
def data():
    folder = Path(os.environ.get("VICINAL_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the research data sets are absent; VICINAL_DATA names their folder")
    return folder
