"""Learning from samples without labels, and choosing which to label."""

import csv
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from sklearn.datasets import load_digits, make_moons
from vicinal import LCLRDClassifier


def few_of(y, count=1):
    given = np.full(len(y), -1)
    for label in np.unique(y):
        given[np.flatnonzero(y == label)[:count]] = label
    return given


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))[:1000]
    X, y = X[order], y[order]
    return X, y, LCLRDClassifier(unlabelled=-1).fit(X[:600], few_of(y[:600]))


def test_a_pool_helps_new_samples_too(digits):
    X, y, model = digits
    given = np.flatnonzero(few_of(y[:600]) >= 0)
    alone = LCLRDClassifier().fit(X[given], y[given]).score(X[600:], y[600:])
    assert model.score(X[600:], y[600:]) > alone + 0.08
    assert np.mean(model.transduction_ == y[:600]) == pytest.approx(
        model.score(X[600:], y[600:]), abs=0.05
    )
    assert (model.transduction_[given] == y[given]).all()
    assert (model.n_given_, model.n_inferred_) == (10, np.sum(model.transduction_ >= 0) - 10)
    assert model.n_inferred_ > 580


def test_guesses_do_not_inflate_confidence(digits):
    X, y, model = digits
    for rows in (slice(600), slice(600, None)):
        confidence = model.predict_proba(X[rows]).max(1).mean()
        assert confidence == pytest.approx(model.score(X[rows], y[rows]), abs=0.1)


def test_a_true_label_overrules_a_guess(digits):
    X, y, model = digits
    wrong = np.flatnonzero(model.transduction_ != y[:600])[:5]
    held = model.n_given_ + model.n_inferred_
    model = pickle.loads(pickle.dumps(model)).enroll(X[wrong], y[wrong])
    assert model.predict(X[wrong]).tolist() == y[wrong].tolist()
    assert model.n_given_ == 15 and model.n_inferred_ == pytest.approx(held - 15, abs=5)


def test_labels_follow_a_table_s_shape():
    X, y = make_moons(300, noise=0.04, random_state=0)
    names = np.array(["upper", "lower", "?"])[few_of(y, 2)]
    model = LCLRDClassifier(unlabelled="?").fit(X, names)
    assert np.mean(model.transduction_ == np.array(["upper", "lower"])[y]) > 0.95


def test_an_empty_pool_gives_the_supervised_model():
    X, y = planted()
    model = LCLRDClassifier(unlabelled=-1).fit(X, y)
    np.testing.assert_array_equal(
        model.predict_proba(X), LCLRDClassifier().fit(X, y).predict_proba(X)
    )
    assert model.transduction_.tolist() == y.tolist()


def test_warnings():
    X, y = planted(20, features=64)
    with pytest.warns(UserWarning, match="unlabelled=-1"):
        LCLRDClassifier().fit(X, few_of(y, 3))
    X[9:] = 16 * load_digits().data[: len(X) - 9]
    with pytest.warns(UserWarning, match="51 samples are unlike every class"):
        model = LCLRDClassifier(unlabelled=-1).fit(X, few_of(y, 3))
    assert model.transduction_.tolist() == few_of(y, 3).tolist()
    with pytest.raises(ValueError, match="no sample has a label"):
        LCLRDClassifier(unlabelled=-1).fit(X, np.full(len(X), -1))


def test_suggestions_cover_the_classes_that_lack_a_label():
    X, y = planted(20, 6)
    assert sorted(y[vicinal.suggest(X, 6)]) == list(range(6))
    given = np.where(y < 4, few_of(y), -1)
    assert sorted(y[vicinal.suggest(X, 2, given)]) == [4, 5]
    assert sorted(vicinal.suggest(X, 999, given)) == np.flatnonzero(given < 0).tolist()


def fill_in(path, label_of):
    with open(path) as file:
        rows = list(csv.DictReader(file))
    pd.DataFrame([row | {"label": label_of(row["sample"])} for row in rows]).to_csv(
        path, index=False
    )
    return len(rows)


@pytest.mark.parametrize("pool", ["pool", "pool.npy", "pool.csv"])
def test_rounds_of_labelling(cli, pool):
    X, y = planted(15, 3, 64)
    save_pictures("pool", X, np.full(len(y), "all"))
    np.save("pool.npy", X)
    np.savetxt("pool.csv", X, delimiter=",")

    def label_of(name):
        return f"class {y[int(name) - 1 if name.isdigit() else int(Path(name).stem)]}"

    cli("suggest", pool, "-n", 3, "-o", "first.html")
    assert Path("first.html").exists() and fill_in("first.csv", label_of) == 3
    assert "may hold labels" in cli.error("suggest", pool, "-n", 3, "-o", "first.csv", status=2)
    cli("suggest", pool, "-n", 2, "--labelled", "first.csv", "-o", "second.csv")
    assert fill_in("second.csv", label_of) == 5
    assert "5 given, 40 inferred" in cli("train", pool, "--labels", "second.csv", "-o", "m.vicinal")
    assert all(
        row["label"] == label_of(row["sample"]) for row in cli.rows("predict", "m.vicinal", pool)
    )


def test_the_command_takes_a_pool_or_empty_labels(cli):
    X, y = planted(10)
    table = pd.DataFrame(X).add_prefix("f").assign(label=np.array(["a", "b", "c", ""])[few_of(y)])
    table.to_csv("all.csv", index=False)
    table[:3].to_csv("few.csv", index=False)
    table[3:].drop(columns="label").to_csv("pool.csv", index=False)
    assert "--unlabelled" in cli.run("train", "all.csv", "-o", "m.vicinal").stderr
    for data in (["all.csv", "--unlabelled"], ["few.csv", "--unlabelled", "pool.csv"]):
        assert "3 given, 27 inferred" in cli("train", *data, "-o", "m.vicinal")
        assert cli.labels("m.vicinal", "pool.csv") == ["abc"[c] for c in y[3:]]
    np.save("narrow.npy", X[:, :7])
    assert "the pool" in cli.error(
        "train", "-q", "few.csv", "--unlabelled", "narrow.npy", "-o", "m.vicinal"
    )


def test_suggestions_name_rows_by_their_ids(cli):
    X, y = planted(10, 3, 6)
    table = pd.DataFrame(X, columns=list("abcdef"))
    table.insert(0, "id", np.random.default_rng(0).permutation(30) + 1)
    table.to_csv("pool.csv", index=False)
    cli("suggest", "pool.csv", "--drop", "id", "-n", 6, "-o", "first.csv")
    first = pd.read_csv("first.csv")
    first["label"] = first["sample"].map(dict(zip(table["id"], y, strict=True)))
    first.to_csv("first.csv", index=False)
    cli("train", "pool.csv", "--drop", "id", "--labels", "first.csv", "-o", "m")
    assert cli.labels("m", "pool.csv") == [str(label) for label in y]
    with pytest.warns(UserWarning, match="not learned, in 1 column: id"):
        vicinal.LCLRDClassifier().fit(table, y)


def test_a_pool_s_loose_pictures_count_beside_its_folders(cli):
    X, y = planted(2, 3, 64)
    save_pictures("pool", X, np.array(["monday", "tuesday", ""])[y])
    assert len(cli.rows("suggest", "pool", "-n", 9)) == 6
