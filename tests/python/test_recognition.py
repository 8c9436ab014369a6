"""Probabilities, unknown samples, enrolment, repair and suspects."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy.io import loadmat
from vicinal import LCLRDClassifier

X, y = planted(20, 8, 144)
QUERIES, TRUTH = planted(60, 8, 144, seed=2)
HIT = np.random.default_rng(0).random(QUERIES.shape) < 0.1
SALTED = np.where(HIT, 255, QUERIES)


def rms(values):
    return np.sqrt(np.mean(values**2))


@pytest.mark.parametrize("tune", [False, True])
@pytest.mark.parametrize(
    "kind", [LCLRDClassifier, vicinal.SLSDA, vicinal.SRCClassifier, vicinal.PCA]
)
def test_confidence_matches_accuracy(kind, tune):
    def overlapping(count):
        labels = np.arange(count) % 4
        return np.random.default_rng(count).normal(size=(count, 40)) + 1.8 * np.eye(4, 40)[
            labels
        ], labels

    model = kind(tune=tune).fit(*overlapping(1200))
    queries, truth = overlapping(2000)
    assert model.score(queries, truth) < 0.9
    assert_allclose(
        model.predict_proba(queries).max(1).mean(), model.score(queries, truth), atol=0.07
    )


def test_strangers_are_rejected_at_the_stated_cost():
    model = LCLRDClassifier().fit(X[y < 6], y[y < 6])
    rejected = model.score_samples(QUERIES) < model.rejection_threshold(0.1)
    assert rejected[TRUTH >= 6].all()
    assert 0.02 < rejected[TRUTH < 6].mean() < 0.2
    with pytest.warns(UserWarning, match="about 0.83 % of new samples .* up to 2.5 %"):
        assert model.rejection_threshold(1e-4) == model.rejection_threshold(0.009)


@pytest.mark.parametrize(
    "options", [{}, {"atoms_per_class": 5}, {"repair_scope": "all"}, {"scaling": "standard"}]
)
def test_enrol_and_remove(options):
    model = LCLRDClassifier(tune=False, **options).fit(X[y >= 3], y[y >= 3])
    assert model.enroll(X[y <= 3], y[y <= 3]).score(QUERIES, TRUTH) == 1
    assert list(model.remove([0, 5]).classes_) == [1, 2, 3, 4, 6, 7]
    kept = np.isin(TRUTH, model.classes_)
    assert_array_equal(model.classes_[model.predict_proba(QUERIES).argmax(1)][kept], TRUTH[kept])


@pytest.mark.parametrize("options", [{}, {"power": 1, "scaling": "standard"}, {"scaling": "none"}])
def test_repair_keeps_the_scale_and_the_sound_values(options):
    repaired = LCLRDClassifier(tune=False, **options).fit(X, y).repair(SALTED)
    assert rms(repaired - QUERIES) < 0.15 * rms(SALTED - QUERIES)
    assert np.mean(repaired[~HIT] != QUERIES[~HIT]) < 0.02


def test_missing_values_are_filled_only_when_asked():
    model = LCLRDClassifier().fit(X, y)
    gaps = np.where(np.arange(144) % 3 == 0, np.nan, QUERIES)
    with pytest.raises(ValueError, match="row 1, column 1"):
        model.predict(gaps)
    assert_array_equal(model.predict(gaps, missing=np.nan), TRUTH)
    assert rms(model.repair(np.nan_to_num(gaps, nan=-1), missing=-1) - QUERIES) < 3


def test_suspects_are_the_mislabelled_and_the_damaged(cli):
    samples, labels = X.copy(), y.copy()
    labels[[3, 50]] = labels[[4, 51]]
    samples[7, ::4] = 255
    found = LCLRDClassifier().suspects(samples, labels)
    assert set(found.rows[:3]) == {3, 7, 50}
    assert_array_equal(found.looks_like[:3], y[found.rows[:3]])
    np.savez("d.npz", X=samples, y=labels)
    assert {row["sample"] for row in cli.rows("suspects", "d.npz")[:3]} == {"4", "8", "51"}


def test_the_command_rejects_enrols_and_ranks(cli):
    np.savez("known.npz", X=X[y < 7], y=y[y < 7])
    np.save("new.npy", X[y == 7])
    cli("train", "known.npz", "-o", "m")
    assert set(cli.labels("m", "new.npy", "--reject", 0.05)) == {"unknown"}
    cli("enroll", "m", "new.npy", "--as", "seven", "--remove", 0, "-o", "m")
    row = cli.rows("predict", "m", "new.npy", "--top", 2)[0]
    assert list(row) == ["sample", "label", "confidence", "label_2", "confidence_2"]
    assert row["label"] == "seven" and float(row["confidence"]) > float(row["confidence_2"])
    assert "no class '0'" in cli.error("enroll", "m", "--remove", 0, "-o", "m")


def test_the_command_repairs_pictures(cli):
    save_pictures("train", X, y)
    save_pictures("damaged", SALTED[:8], TRUTH[:8])
    cli("train", "train", "-o", "m")
    cli("repair", "m", "damaged", "-o", "clean/")
    clean, errors = (
        np.array(Image.open(f"{folder}/3/3.png"), float).ravel()
        for folder in ("clean", "clean.errors")
    )
    assert rms(clean - QUERIES[3]) < 5
    assert_allclose(errors, abs(SALTED[3] - clean), atol=1)
    Image.fromarray(SALTED[3].reshape(12, 12).astype("u2") * 257).save("deep.pgm")
    cli("repair", "m", "deep.pgm", "-o", "out.pgm")
    assert_allclose(np.array(Image.open("out.pgm")).ravel() / 257, clean, atol=1)
    assert "overwrite" in cli.error("repair", "m", "deep.pgm", "-o", ".", status=2)


def test_the_command_repairs_tables(cli):
    pd.DataFrame(X).add_prefix("f").assign(label=y).to_csv("d.csv", index=False)
    pd.DataFrame(np.where(HIT, np.nan, QUERIES)).add_prefix("f").to_csv("gaps.csv", index=False)
    cli("train", "d.csv", "-o", "m")
    assert len(cli.labels("m", "gaps.csv")) == len(TRUTH)  # by the medians
    assert cli.labels("m", "gaps.csv", "--missing", "nan") == list(TRUTH.astype(str))
    for name in ("out.csv", "out.npy", "out.mat", "out.idx"):
        cli("repair", "m", "gaps.csv", "--missing", "nan", "-o", name)
    idx = np.frombuffer(Path("out.idx").read_bytes(), ">f4", offset=12).reshape(QUERIES.shape)
    for filled in (
        pd.read_csv("out.csv").to_numpy(),
        np.load("out.npy"),
        loadmat("out.mat")["fea"],
        idx,
    ):
        assert rms(filled - QUERIES) < 2


def test_other_methods_say_what_they_lack(cli):
    vicinal.LDA().fit(X, y).save("m")
    np.save("q.npy", QUERIES)
    assert "lclrd" in cli.error("predict", "m", "q.npy", "--reject", 0.1)


def tinted(per_class, seed):
    """Colour pictures of 12 shapes. Class 12 is the last of them, in a tint of its own."""
    random, labels = np.random.default_rng(seed), np.arange(13 * per_class) % 13
    coarse = np.random.default_rng(0).normal(size=(12, 4, 4))[labels.clip(max=11)]
    grey = 120 + 30 * np.kron(coarse + random.normal(0, 0.5, coarse.shape), np.ones((4, 4)))
    tints = np.where(labels[:, None] == 12, [1.15, 1, 0.85], 1)
    return (grey[..., None] * tints[:, None, None]).clip(0, 255), labels


def test_enrolment_gives_what_a_fresh_fit_gives():
    (samples, labels), (queries, truth) = tinted(5, 1), tinted(20, 2)
    model = LCLRDClassifier().fit(samples[labels < 11], labels[labels < 11])
    assert "colour" not in model.views_
    model.enroll(samples[labels >= 11], labels[labels >= 11])
    order = np.argsort(labels >= 11, kind="stable")  # the random copies go by the samples' order
    fresh = LCLRDClassifier().fit(samples[order], labels[order])
    assert model.views_ == pytest.approx(fresh.views_, abs=0.01)
    shuffled = LCLRDClassifier().fit(samples, labels)
    assert abs(model.score(queries, truth) - shuffled.score(queries, truth)) <= 0.02


def test_the_held_out_accuracy_is_current():
    model = LCLRDClassifier().fit(X, y)
    assert model.best_score_ == 1
    assert model.enroll(QUERIES[TRUTH == 0][:20], 20 * [8]).best_score_ < 0.95


def test_a_loaded_colour_model_is_fitted_again(cli):
    samples, labels = tinted(2, 1)
    for number, (picture, label) in enumerate(zip(samples.astype("u1"), labels, strict=True)):
        Path("d", str(label)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).resize((160, 160)).save(f"d/{label}/{number}.png")
    cli("train", "d", "-o", "m", "--set", "shape=20x20x3")
    assert vicinal.load("m").fit("d").n_features_in_ == 1200


def test_single_enrolments_are_calibrated_anew_as_they_add_up():
    X, y = planted(110, 3)
    X += np.random.default_rng(0).normal(0, 80, X.shape)
    model = vicinal.LCLRDClassifier(tune=False, shape="flat").fit(X[:300], y[:300])
    thresholds = {model.rejection_threshold(0.2)}
    for row in range(300, 330):
        model.enroll(X[row : row + 1], y[row : row + 1])
        thresholds.add(model.rejection_threshold(0.2))
    assert len(model.atoms_) == 330 and 4 <= len(thresholds) <= 7
    queries, truth = planted(50, 3, seed=2)
    assert (
        model.score(queries, truth)
        >= vicinal.LCLRDClassifier(tune=False, shape="flat").fit(X, y).score(queries, truth) - 0.02
    )
