"""Real pictures under damage that is made here, and not by the product."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage
from vicinal import LCLRDClassifier


@pytest.fixture(scope="module")
def clothes():
    folder = Path("/usr/share/datasets/fashion-mnist")
    if not folder.is_dir():
        pytest.skip("Debian's dataset-fashion-mnist is absent")
    images, labels = (
        np.frombuffer(gzip.decompress((folder / name).read_bytes()), "u1", offset=offset)
        for name, offset in [("t10k-images-idx3-ubyte.gz", 16), ("t10k-labels-idx1-ubyte.gz", 8)]
    )
    return images.reshape(-1, 28, 28)[-800:].astype("f4"), labels[-800:]


def noisy(X, random):
    return X + random.normal(0, 25, X.shape)


def nudged(X, random):
    return np.array([ndimage.shift(x, random.uniform(-1, 1, 2), order=1) for x in X])


@pytest.mark.parametrize(("step", "damage"), [("views", nudged), ("copies", noisy)])
def test_a_step_that_can_be_skipped_matters(clothes, step, damage):
    X, y = clothes
    queries = damage(X[200:], np.random.default_rng(0)).clip(0, 255)
    whole, without = (
        LCLRDClassifier(tune=False, skip=skip).fit(X[:200], y[:200]).score(queries, y[200:])
        for skip in ("nothing", step)
    )
    assert whole > without + 0.004
