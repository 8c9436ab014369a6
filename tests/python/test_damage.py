"""Real pictures under damage that is made here, and not by the product."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from vicinal import LCLRDClassifier, load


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


def ringed(X, random):
    distances = [np.hypot(*(np.indices(x.shape) - random.uniform(6, 22, (2, 1, 1)))) for x in X]
    return np.where(abs(np.array(distances) - 8) < 1.2, random.normal(200, 9, X.shape), X)


def wedged(X, random):
    down, across = np.indices(X.shape[1:]) - 14
    angles = np.arctan2(down, across) - random.uniform(0, 7, (len(X), 1, 1))
    return np.where(angles % (2 * np.pi) < 1.7, random.uniform(0, 255, X.shape[2]), X)


@pytest.mark.parametrize("damage", [ringed, wedged])
def test_damage_of_any_shape_is_ignored_and_repaired(clothes, damage):
    X, y = clothes
    sound, queries = X[200:400], damage(X[200:400], np.random.default_rng(0))
    model, flat = (LCLRDClassifier(shape=shape).fit(X[:200], y[:200]) for shape in (None, "flat"))
    assert model.score(queries, y[200:400]) > max(flat.score(queries, y[200:400]), 0.66)
    repaired = model.repair(queries).reshape(sound.shape)
    assert abs(repaired - sound).mean() < 0.8 * abs(queries - sound).mean()


def test_large_pictures_are_shrunk_and_repaired_at_their_own_size(clothes, tmp_path):
    X, y = np.kron(clothes[0][:150], np.ones((4, 4))).clip(9, 200), clothes[1][:150]
    LCLRDClassifier().fit(X[:90], y[:90]).enroll(X[90:100], y[90:100]).save(tmp_path / "m")
    model = load(tmp_path / "m")
    assert model.n_features_in_ == 112 * 112 > 3 * model.atoms_.shape[1]
    salted = np.where(np.random.default_rng(0).random(X.shape) < 0.2, 255, X)[100:]
    assert model.score(salted, y[100:]) > model.score(X[100:], y[100:]) - 0.07 > 0.5
    assert abs(model.repair(salted).reshape(salted.shape) - X[100:]).mean() < 5
    model.report(salted[:3], y[100:103], tmp_path / "report.html")


@pytest.mark.parametrize("story", ["level", "amplitude", "blank"])
def test_signals_that_differ_in_level_alone_are_told_apart(story):
    random, y = np.random.default_rng(0), np.arange(90) % 3
    wave = np.sin(np.linspace(0, 9, 80) + random.uniform(0, 0.5, (90, 1)))
    wave += random.normal(0, 0.03, wave.shape)
    X = {"level": wave + 50 * 2.0 ** y[:, None], "amplitude": wave * 2.0 ** y[:, None]}.get(
        story, wave * y[:, None]
    )
    model = LCLRDClassifier().fit(X[:30], y[:30])
    assert model.options_["shape"] == "signal" and model.score(X[30:], y[30:]) > 0.96


def test_colour_is_kept_unless_the_shape_is_grey(cli):
    random = np.random.default_rng(0)
    for name, tints in {"tells": 40 * np.eye(3), "idle": np.zeros((3, 3))}.items():
        for k in range(12):
            Path(name, str(k % 3)).mkdir(parents=True, exist_ok=True)
            pixels = random.normal(100, 9, (12, 12, 3)) + tints[k % 3]
            Image.fromarray(pixels.astype("u1")).save(f"{name}/{k % 3}/{k}.png")
    cli("train", "tells", "-o", "m")
    assert load("m").score("tells", np.repeat([0, 1, 2], 4)) == 1
    assert LCLRDClassifier().fit("idle").n_features_in_ == 3 * 144
    assert LCLRDClassifier(shape="12x12").fit("tells").n_features_in_ == 144
