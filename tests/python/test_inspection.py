"""Good or faulty, from good samples alone; and confidence that has cause."""

import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from sklearn.datasets import load_digits
from vicinal import Inspector, LCLRDClassifier


def washers(count, seed, fault=None):
    """Rings of 48 by 48 pixels. A fault is a dark spot at that row and column."""
    random, (down, across) = np.random.default_rng(seed), np.mgrid[:48, :48]
    x, y, light = random.normal([24, 24, 170], [0.3, 0.3, 6], (count, 3)).T[..., None, None]
    pictures = 40 + light / (1 + np.exp(abs(np.hypot(down - y, across - x) - 14) - 6))
    if fault:
        pictures -= 90 * (np.hypot(down - fault[0], across - fault[1]) < 2)
    return (pictures + random.normal(0, 3, pictures.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def inspector():
    return Inspector().fit(washers(40, 0))


def test_a_fault_is_found_and_pointed_at(inspector):
    faulty = washers(10, 1, (20, 37))
    assert (inspector.predict(faulty) == -1).all()
    for errors in inspector.errors(faulty):
        assert np.hypot(*np.subtract(np.unravel_index(errors.argmax(), (48, 48)), (20, 37))) < 4


def test_false_alarms_are_near_their_rate():
    X, _ = planted(400, 1, 60)
    for rate in (0.05, 0.2):
        alarms = Inspector(false_alarms=rate, shape="flat").fit(X[:200]).predict(X[200:]) == -1
        assert alarms.mean() == pytest.approx(rate, abs=0.07)


def test_a_foreign_peak_in_a_spectrum():
    random, places = np.random.default_rng(0), np.arange(300)
    good = random.uniform(0.8, 1.2, (25, 3)) @ np.exp(-(((places - [[60], [140], [250]]) / 9) ** 2))
    good += random.normal(0, 0.005, good.shape)
    model, faulty = (
        Inspector().fit(good[:20]),
        good[20:] + 0.1 * np.exp(-(((places - 200) / 5) ** 2)),
    )
    assert (model.predict(faulty) == -1).all()
    assert (abs(model.errors(faulty).argmax(1) - 200) < 8).all()


def test_a_saved_inspector_answers_alike(inspector, tmp_path):
    inspector.save(tmp_path / "m.vicinal")
    loaded, queries = vicinal.load(tmp_path / "m.vicinal"), washers(5, 2)
    np.testing.assert_array_equal(
        loaded.decision_function(queries), inspector.decision_function(queries)
    )


def test_too_few_good_samples():
    with pytest.raises(ValueError, match="at least 3 good samples"):
        Inspector().fit(washers(2, 0))
    with pytest.warns(UserWarning, match="1 % needs 99"):
        Inspector(false_alarms=0.01).fit(washers(8, 0))


def test_an_inspector_is_calibrated_on_the_field_s_good_samples():
    X, _ = planted(300, 1, 60)
    field = X[100:] + np.random.default_rng(0).normal(0, 3, X[100:].shape)
    model = Inspector(shape="flat").fit(X[:100])
    assert np.mean(model.predict(field[60:]) == -1) > 0.5
    with pytest.raises(ValueError, match="label all as good"):
        model.calibrate(field[:60])
    assert np.mean(model.calibrate(field[:60], 60 * ["good"]).predict(field[60:]) == -1) < 0.15


def test_the_command_on_mvtec_s_layout(cli):
    for folder, label, pictures in [
        ("train", "good", washers(25, 0)),
        ("test", "good", washers(4, 1)),
        ("test", "<b>spot", washers(3, 2, (10, 24))),
        ("ground_truth", "<b>spot", washers(3, 3) * 0),
    ]:
        save_pictures(
            f"washer/{folder}", pictures.reshape(len(pictures), -1), [label] * len(pictures)
        )
    assert "on 25 samples" in cli("train", "washer", "--method", "inspect", "-o", "m.vicinal")
    assert cli.labels("m.vicinal", "washer/test/<b>spot") == ["faulty"] * 3
    assert (
        cli.json("evaluate", "washer", "--method", "inspect")["results"][0]["accuracy"]["mean"]
        > 0.8
    )
    cli("report", "m.vicinal", "washer", "-o", "report.html")
    page = Path("report.html").read_text()
    figures = json.loads(re.search('application/json">(.*?)</script>', page)[1])
    caught = [one for one in figures["samples"] if one["score"] < figures["threshold"]]
    assert len(figures["samples"]) == 7 and len(caught) >= 3 and "<b>spot" not in page


def test_a_recogniser_tells_how_much_it_ignored():
    X, y = planted(12, features=200)
    model, damaged = LCLRDClassifier(shape="flat").fit(X[3:], y[3:]), X[:3].copy()
    damaged[:, :20] = 2000
    np.testing.assert_allclose(model.ignored(damaged), 0.1, atol=0.04)
    assert model.ignored(X[:3]).max() < 0.03


def test_calibration_on_the_field_keeps_the_answers_and_mends_the_rate(cli):
    X, y = planted(20)
    field, truth = planted(100, seed=2)
    field += np.random.default_rng(0).normal(0, 12, field.shape).astype(np.float32)
    model = LCLRDClassifier().fit(X, y)
    model.save("m.vicinal")
    answers = model.predict(field)
    with pytest.warns(UserWarning, match="calibrate"):
        assert np.mean(model.predict(field, reject=0.05) == "unknown") > 0.4
    assert model.calibrate(field[:60], truth[:60]) is model
    assert np.mean(model.predict(field[60:], reject=0.05) == "unknown") < 0.12
    np.testing.assert_array_equal(model.predict(field), answers)
    np.savez("field.npz", X=field[:60], y=truth[:60])
    cli("calibrate", "m.vicinal", "field.npz", "-o", "m.vicinal")
    assert vicinal.load("m.vicinal").rejection_threshold(0.05) == model.rejection_threshold(0.05)
    with pytest.raises(ValueError, match="at least 10"):
        model.calibrate(field[:4], truth[:4])


def test_calibration_on_another_laboratory(data):
    def load(name):
        with np.load(data / "libraries" / f"{name}.npz") as file:
            return pd.DataFrame(file["X"], columns=file["axis"].astype(float)), file["y"]

    model, (X, y) = LCLRDClassifier().fit(*load("flopp")), load("primpke")
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(y, model.classes_)))
    model.calibrate(X.iloc[rows[:60]], y[rows[:60]])
    assert np.mean(model.score_samples(X.iloc[rows[60:]]) < model.rejection_threshold(0.05)) <= 0.1


def test_one_guard_for_mismatches(cli):
    X, y = load_digits(return_X_y=True)
    model = LCLRDClassifier().fit(16 * X[:200], y[:200])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        model.predict(16 * X[200:300])
        model.predict(np.where(np.arange(64) // 8 == 3, 255, 16 * X[200:300]))
    with pytest.warns(UserWarning, match="same scale"):
        model.predict(X[200:300] / 16)
    assert model.predict_proba(np.random.default_rng(0).uniform(0, 255, (50, 64))).max() < 0.9
    model.save("m.vicinal")
    np.save("dark.npy", np.tile(X[:1000] / 16, (5, 1)))
    assert cli.run("predict", "m.vicinal", "dark.npy").stderr.count("warning") == 1

    model = LCLRDClassifier().fit(*planted(20))
    noise = np.random.default_rng(0).uniform(0, 255, (30, 40))
    with pytest.warns(UserWarning, match="unlike all of the training data"):
        model.predict(noise)


def test_a_fit_near_chance_warns():
    X = np.random.default_rng(0).normal(size=(200, 50))
    with pytest.warns(UserWarning, match="near chance"):
        LCLRDClassifier().fit(X, np.arange(200) % 4)


def test_serial_numbers_in_a_frame_are_no_measurement():
    table = pd.DataFrame({"part": range(1001, 1041), "mass": np.sin(range(40))})
    with pytest.warns(UserWarning, match="not learned, in 1 column: part"):
        model = Inspector().fit(table)
    assert model.predict(pd.DataFrame({"part": [9000, 9001], "mass": [0, 9]})).tolist() == [1, -1]
