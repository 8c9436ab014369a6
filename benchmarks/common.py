"""Data sets, splits and a way to call the command, for the benchmarks."""

import gzip
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat, savemat

Array = NDArray[Any]
Split = tuple[Array, Array]

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("VICINAL_DATA", ROOT.parent / "shared" / "data"))
COMMAND = os.environ.get("VICINAL_COMMAND", str(ROOT / "build" / "vicinal"))
FASHION = Path("/usr/share/datasets/fashion-mnist")


def load_mat(name: str) -> tuple[Array, Array]:
    variables = loadmat(DATA / name)
    return np.ascontiguousarray(variables["fea"], np.float32), variables["gnd"].ravel().astype(int)


def load_idx(folder: Path, part: str) -> tuple[Array, Array]:
    def values(name: str, header: int) -> Array:
        return np.frombuffer(gzip.decompress((folder / name).read_bytes()), np.uint8, offset=header)

    images = values(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784)
    return images.astype(np.float32), values(f"{part}-labels-idx1-ubyte.gz", 8).astype(int)


def stored_split(name: str) -> Split:
    variables = loadmat(DATA / name)
    train, test = (variables[key].ravel().astype(int) - 1 for key in ("trainIdx", "testIdx"))
    return train, test


def random_split(labels: Array, per_class: int, seed: int) -> Split:
    random = np.random.default_rng(seed)
    members = (np.flatnonzero(labels == label) for label in np.unique(labels))
    train = np.concatenate([random.permutation(rows)[:per_class] for rows in members])
    return train, np.setdiff1d(np.arange(len(labels)), train)


def evaluate(*arguments: object) -> dict[str, Any]:
    """The first result of `vicinal evaluate`."""
    command = [COMMAND, "evaluate", "--json", "--quiet", *map(str, arguments)]
    result: dict[str, Any] = json.loads(subprocess.check_output(command))["results"][0]
    return result


def evaluate_arrays(
    samples: Array, labels: Array, splits: Sequence[Split], *arguments: object
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        savemat(folder / "data.mat", {"fea": samples, "gnd": labels})
        (folder / "splits").mkdir()
        for number, (train, test) in enumerate(splits):
            indices = {"trainIdx": train + 1, "testIdx": test + 1}
            savemat(folder / "splits" / f"{number}.mat", indices)
        return evaluate(folder / "data.mat", "--splits", folder / "splits", *arguments)


@cache
def experiments_tool() -> Path:
    build, tool = ROOT / "build", "vicinal_experiments"
    subprocess.run(["cmake", "--build", build, "--target", tool], check=True, capture_output=True)
    return build / tool


def experiment(what: str, samples: Array, *arguments: object) -> Any:
    """Runs benchmarks/experiments.cpp, which is built if need be."""
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, samples)
        line = [str(word) for word in (experiments_tool(), what, file.name, *arguments)]
        return json.loads(subprocess.check_output(line))


def corrupted(samples: Array, damage: str, seed: int) -> Array:
    """As `--corrupt` damages them."""
    return np.array(experiment("corrupt", samples, damage, seed), np.float32).reshape(samples.shape)
