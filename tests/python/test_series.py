"""Time series: patterns at any time, several channels, and any length."""

import numpy as np
import pytest
import vicinal
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore")


def bursts(count, channels=1, length=100, seed=0):
    """Noise with a burst at any time in its last channel. The burst's period is its class."""
    random, y = np.random.default_rng(seed), np.arange(count) % 2
    X = random.normal(0, 0.2, (count, channels, length)).round(4)
    for series, label in zip(X, y, strict=True):
        steps = np.arange(length // 4)
        wave = np.sin(2 * np.pi * steps / (length * (0.06, 0.12)[label]))
        series[-1, random.integers(length - len(steps)) + steps] += wave.round(4)
    return X, y


def save_ts(path, X, y):
    lines = [
        ":".join([*(",".join(map(str, channel)) for channel in series), str(label)])
        for series, label in zip(X, y, strict=True)
    ]
    path.write_text("@problemName bursts\n@classLabel true 0 1\n@data\n" + "\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize("channels", [1, 3, 9])
def test_a_pattern_is_found_wherever_it_occurs(channels):
    X, y = bursts(90, channels)
    X = X[:, 0] if channels == 1 else X
    model = vicinal.LCLRDClassifier().fit(X[:30], y[:30])
    assert model.options_["shape"] in ("signal", "recording")  # a period shows in a spectrum too
    assert model.score(X[30:], y[30:]) > 0.9
    assert model.set_params(shape="signal").fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.9


@pytest.mark.readers
def test_a_ts_file_and_an_array_give_one_model(tmp_path, cli):
    X, y = bursts(20, 3)
    train, test = save_ts(tmp_path / "a.ts", X[:10], y[:10]), save_ts(tmp_path / "b.ts", X, y)
    cli.run("train", train, "-o", "model.vicinal")
    expected = vicinal.LCLRDClassifier().fit(X[:10], y[:10]).predict_proba(X)
    for queries in X, list(X), test:
        assert_allclose(vicinal.load("model.vicinal").predict_proba(queries), expected, atol=1e-3)


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("form", ["list", "ts"])
def test_series_of_unequal_length_are_resampled(channels, form, tmp_path):
    parts = [bursts(4, channels, length, seed=length) for length in (80, 100, 120, 90, 140)]
    X = [series for part, _ in parts for series in part]
    y = np.concatenate([labels for _, labels in parts])

    def given(rows):
        if form == "ts":
            return save_ts(tmp_path / "some.ts", X[rows], y[rows])
        return [series.squeeze() for series in X[rows]]

    model = vicinal.LCLRDClassifier().fit(given(slice(12)), y[:12])
    assert model.n_features_in_ == channels * 120
    assert_array_equal(model.predict(given(slice(12, None))), y[12:])
    assert model.predict(given(slice(19, None))) == y[19]


@pytest.mark.parametrize("channels", [1, 3])
def test_repair_keeps_a_pulse_that_is_the_class(channels):
    random, y = np.random.default_rng(0), np.arange(80) % 2
    X = np.sin(np.arange(80) / 8) + random.normal(0, 0.05, (80, channels, 80))
    for series in X[1::2]:
        series[0, random.integers(5, 70) + np.arange(2)] += 2
    X = X.squeeze()
    model = vicinal.LCLRDClassifier().fit(X[:30], y[:30])
    assert_allclose(model.repair(X[31::2]).reshape(X[31::2].shape), X[31::2], atol=0.5)


def test_many_channels_of_unequal_length_are_no_pictures():
    X = [series for length in (60, 80) for series in bursts(4, 16, length)[0]]
    assert vicinal.LCLRDClassifier().fit(X, np.arange(8) % 2).options_["shape"] == "signal"


def test_another_number_of_channels_is_an_error():
    X, y = bursts(10, 2)
    model = vicinal.LCLRDClassifier().fit(X, y)
    with pytest.raises(ValueError, match="4 channels, where the model has 2"):
        model.predict(X.reshape(10, 4, 50))


@pytest.mark.parametrize("width, height", [(2, 2), (5, 1), (10, 1)])
def test_a_pulse_that_may_lie_anywhere_tells_its_class(width, height):
    random, y = np.random.default_rng(1), np.arange(80) % 2
    X = np.sin(np.arange(80) / 8) + random.normal(0, 0.05, (80, 80))
    for series in X[1::2]:
        series[random.integers(5, 68) + np.arange(width)] += height
    assert vicinal.LCLRDClassifier().fit(X[:30], y[:30]).score(X[30:], y[30:]) > 0.95


def test_spikes_in_all_classes_of_the_training_signals_cost_little():
    random, y, places = np.random.default_rng(0), np.arange(72) % 3, np.arange(200)
    X = np.exp(-(((places - 90) / 25) ** 2)) + random.normal(0, 0.02, (72, 200))
    X += 0.1 * np.exp(-(((places - 40 - 50 * y[:, None]) / 8) ** 2))
    X[np.arange(12), random.integers(0, 200, 12)] += random.uniform(10, 50, 12)
    model = vicinal.LCLRDClassifier().fit(X[:12], y[:12])
    assert model.options_["shape"] == "signal" and model.score(X[12:], y[12:]) > 0.95
