"""Fashion-MNIST, from Debian's package dataset-fashion-mnist."""

import gzip
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from PIL import Image

FOLDER = Path("/usr/share/datasets/fashion-mnist")
NAMES = np.array(
    [
        "T-shirt",
        "trousers",
        "pullover",
        "dress",
        "coat",
        "sandal",
        "shirt",
        "trainer",
        "bag",
        "boot",
    ]
)


def load_fashion(part: str, per_class: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The first pictures of each class in "train" or "t10k", with their labels."""
    pictures = gzip.decompress((FOLDER / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((FOLDER / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    y = np.frombuffer(labels, np.uint8, offset=8)
    rows = np.concatenate([np.flatnonzero(y == label)[:per_class] for label in range(10)])
    return np.frombuffer(pictures, np.uint8, offset=16).reshape(-1, 784)[rows], y[rows]


def draw(
    rows: dict[str, tuple[NDArray[Any], NDArray[Any]]], truth: NDArray[Any], path: str
) -> None:
    """A row of pictures for each title, with their labels above them: in red where wrong."""
    figure, grid = plt.subplots(
        len(rows), len(truth), figsize=(9, 1.1 * len(rows)), layout="constrained"
    )
    for line, (title, (pictures, labels)) in zip(grid, rows.items(), strict=True):
        for cell, picture, label, right in zip(line, pictures, labels, truth, strict=True):
            cell.imshow(
                picture.reshape(round(picture.size**0.5), -1), cmap="gray", vmin=0, vmax=255
            )
            cell.set_title(NAMES[label], fontsize=9, color="black" if label == right else "red")
            cell.set(xticks=[], yticks=[])
        line[0].set_ylabel(title, fontsize=9)
    figure.savefig(path)


def scenes(rows: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
    """Each piece at any size, place and tilt, on a backdrop of its own."""
    pictures = []
    for row in rows:
        size = int(random.integers(50, 100))
        piece = Image.fromarray(row.reshape(28, 28)).resize((size, size))
        piece = piece.rotate(random.uniform(-25, 25), Image.Resampling.BICUBIC)
        scene = Image.fromarray(random.integers(0, 90, (3, 3), np.uint8)).resize((128, 128))
        scene.paste(255, tuple(random.integers(0, 128 - size, 2)), piece)
        pictures.append(scene)
    return np.array(pictures)
