"""The answer "unknown", duplicates, groups and rare classes."""

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import ROOT, planted, save_pictures
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import balanced_accuracy_score, recall_score
from vicinal import LCLRDClassifier

X, y = planted(12, 12, 64)
RANK = np.arange(len(y)) // 12
KNOWN = y < 9
QUERIES, TRUTH = planted(80, 12, 64, seed=2)
FAR = np.random.default_rng(0).uniform(0, 255, (200, 64))


def fitted(rows):
    return LCLRDClassifier().fit(X[rows], y[rows])


def enrolled(model, rows):
    return model.enroll(X[rows], y[rows])


STORIES = {
    "fresh": lambda: fitted(KNOWN),
    "two a class first": lambda: enrolled(fitted(KNOWN & (RANK < 2)), KNOWN & (RANK >= 2)),
    "two classes first": lambda: enrolled(fitted(y < 2), KNOWN & (y >= 2)),
    "one class later": lambda: enrolled(fitted(y < 8), y == 8),
    "duplicates": lambda: fitted(np.tile(np.flatnonzero(KNOWN), 2)),
    "others removed": lambda: fitted(y >= 0).remove([9, 10, 11]),
}


def rejected(model, samples, rate=0.1):
    return np.mean(model.score_samples(samples) < model.rejection_threshold(rate))


@pytest.mark.parametrize("story", STORIES)
def test_the_rate_holds_however_the_model_came_about(story):
    model = STORIES[story]()
    assert 0.03 < rejected(model, QUERIES[TRUTH < 9]) < 0.18
    assert rejected(model, QUERIES[TRUTH >= 9]) > 0.95
    assert rejected(model, FAR) == 1


@pytest.mark.parametrize("per_class", [1, 2])
def test_a_sample_or_two_a_class_keep_far_strangers_out(per_class):
    model = fitted(per_class > RANK)
    assert rejected(model, QUERIES) < 0.25
    assert rejected(model, np.abs(FAR - 128) ** 2) > 0.9


def test_enrolling_a_sample_again_changes_nothing(tmp_path):
    model = fitted(KNOWN)
    model.save(tmp_path / "m")
    again = enrolled(vicinal.load(tmp_path / "m"), KNOWN & (RANK < 5))
    assert "passed over 45 samples" in again.notes_[0]
    assert_array_equal(again.score_samples(QUERIES), model.score_samples(QUERIES))
    assert again.rejection_threshold(0.1) == model.rejection_threshold(0.1)


@pytest.mark.parametrize("name", ["tuned", "standardised", "enrolled"])
def test_enrolment_recalibrates_a_model_of_format_1(name):
    model = vicinal.load(ROOT / "tests" / "models" / "format1" / f"{name}.vicinal")
    before = model.rejection_threshold(0.2)
    samples, labels = planted(30, 12, model.n_features_in_, seed=5)
    new = samples[labels == 11]
    assert model.enroll(new[:8], [11] * 8).rejection_threshold(0.2) != before
    assert set(model.predict(new[8:])) == {11}
    assert rejected(model, new[8:], 0.05) < 0.5


def test_small_rows_beside_huge_ones_are_no_duplicates():
    labels = np.arange(30) % 6
    tables = (np.random.default_rng(seed).lognormal(0, 1, (30, 5)) for seed in range(10))
    for table in tables:
        table[labels == 0] *= 1000 * table[labels == 1]
        table[:, 0] *= 3.0**labels
        assert "duplicates" not in " ".join(LCLRDClassifier().fit(table, labels).notes_)


def specimens():
    """Three shots of each of 60 specimens, whose labels mean nothing."""
    random = np.random.default_rng(0)
    groups = np.arange(180) // 3
    shots = random.normal(size=(60, 40))[groups] + random.normal(0, 0.4, (180, 40))
    return shots, groups % 2, groups


def test_groups_keep_held_out_accuracy_honest():
    shots, labels, groups = specimens()
    assert LCLRDClassifier().fit(shots, labels).best_score_ > 0.9
    assert LCLRDClassifier().fit(shots, labels, groups=groups).best_score_ < 0.75
    with pytest.raises(ValueError, match="180 samples but 5 groups"):
        LCLRDClassifier().fit(shots, labels, groups=groups[:5])


@pytest.mark.parametrize("noise", [0, 0.02])
def test_duplicates_stay_in_one_fold(noise):
    shots, labels, _ = specimens()
    twice = np.tile(shots[::3], (2, 1)) + np.random.default_rng(1).normal(0, noise, (120, 40))
    model = LCLRDClassifier().fit(twice, np.tile(labels[::3], 2))
    assert model.best_score_ < 0.75
    assert any("60 samples are duplicates" in note for note in model.notes_)


@pytest.mark.parametrize("split", [["--folds", 3], ["--train-per-class", 30]])
@pytest.mark.parametrize(
    "source", [["d.csv", "specimen"], ["d.npz", "specimen"], ["plain.npz", "groups.txt"]]
)
def test_evaluate_never_separates_a_group(cli, source, split):
    shots, labels, groups = specimens()
    table = pd.DataFrame(shots).add_prefix("f")
    table.assign(label=labels, specimen=[f"s{g}" for g in groups]).to_csv("d.csv", index=False)
    np.savez("d.npz", X=shots, y=labels, specimen=groups)
    np.savez("plain.npz", X=shots, y=labels)
    np.savetxt("groups.txt", groups, "%d")
    result = cli.json("evaluate", source[0], "--groups", source[1], "--method", "knn", *split)
    assert result["results"][0]["accuracy"]["mean"] < 0.72


def rare(count, seed):
    labels = (np.arange(count) % 40 == 0).astype(int)
    return np.random.default_rng(seed).normal(size=(count, 6)) + 0.7 * labels[:, None], labels


@pytest.mark.parametrize("kind", [LCLRDClassifier, vicinal.LDA, vicinal.KNNClassifier])
@pytest.mark.filterwarnings("ignore:no held-out sample")
def test_class_weight_finds_the_rare_class(kind):
    queries, truth = rare(4000, 1)
    plain, balanced = (
        balanced_accuracy_score(truth, kind(class_weight=w).fit(*rare(1200, 0)).predict(queries))
        for w in (None, "balanced")
    )
    assert balanced > max(plain + 0.05, 0.66)


def test_a_weight_multiplies_the_odds():
    samples, labels = specimens()[:2]
    plain, weighted = (
        vicinal.PCA(class_weight=w)
        .fit(samples[::3], labels[::3])
        .predict_proba(samples[1::3] / 3 + samples[::-3])
        for w in (None, {1: 4})
    )
    assert_allclose(weighted[:, 1] / weighted[:, 0], 4 * plain[:, 1] / plain[:, 0], rtol=1e-2)


def test_a_class_that_is_never_answered_is_named(cli):
    samples, labels = rare(600, 0)
    np.savez("d.npz", X=samples - 0.7 * labels[:, None], y=np.array(["good", "faulty"])[labels])
    said = cli.run("train", "d.npz", "-o", "m").stderr
    assert "faulty" in said and "class_weight=balanced" in said


def test_evaluate_gives_recall_by_class(cli):
    (samples, labels), (queries, truth) = rare(400, 0), rare(800, 1)
    np.savez("d.npz", X=samples, y=labels)
    np.savez("q.npz", X=queries, y=truth)
    result = cli.json("evaluate", "d.npz", "--test", "q.npz", "--set", "class_weight=balanced")
    answers = LCLRDClassifier(class_weight="balanced").fit(samples, labels).predict(queries)
    recall = recall_score(truth, answers, average=None)
    assert result["results"][0]["recall"] == pytest.approx({"0": recall[0], "1": recall[1]})
    assert result["results"][0]["balanced_accuracy"]["mean"] == pytest.approx(recall.mean())


def test_the_command_rejects_what_python_rejects(cli):
    save_pictures("known", X[KNOWN], y[KNOWN])
    np.save("q.npy", QUERIES)
    cli("train", "known", "-o", "m")
    model = vicinal.load("m")
    expected = model.score_samples(QUERIES) < model.rejection_threshold(0.05)
    assert 0 < expected.mean() < 1
    assert_array_equal(np.array(cli.labels("m", "q.npy", "--reject", 0.05)) == "unknown", expected)
