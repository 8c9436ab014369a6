"""Fashion-MNIST, from Debian's package dataset-fashion-mnist."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FOLDER = Path("/usr/share/datasets/fashion-mnist")


def load_fashion(part: str, per_class: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The first pictures of each class in "train" or "t10k", with their labels."""
    pictures = gzip.decompress((FOLDER / f"{part}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((FOLDER / f"{part}-labels-idx1-ubyte.gz").read_bytes())
    y = np.frombuffer(labels, np.uint8, offset=8)
    rows = np.concatenate([np.flatnonzero(y == label)[:per_class] for label in range(10)])
    return np.frombuffer(pictures, np.uint8, offset=16).reshape(-1, 784)[rows], y[rows]
