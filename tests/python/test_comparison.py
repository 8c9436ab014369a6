"""`evaluate` as a fair comparison of methods."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import vicinal
from conftest import planted, save_pictures
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.svm import LinearSVC


def blobs(name="d.npz", per_class=40, seed=0):
    """Two features tell the classes apart, and noise in the others misleads a nearest neighbour."""
    random = np.random.default_rng(seed)
    y = np.arange(3 * per_class) % 3
    X = random.normal(0, 1, (len(y), 12)) * np.r_[1, 1, 10 * [3]]
    X[:, :2] += 4 * np.array([[0, 0], [1, 0], [0, 1]])[y]
    np.savez(name, X=X, y=y)
    return X, y


@pytest.mark.parametrize("features", [5, 200])
def test_svm_is_scikit_learns(features):
    random = np.random.default_rng(0)
    y = np.arange(60) % 3
    X = random.normal(0, 1, (60, features)) + np.eye(3, features)[y]
    X = X / np.sqrt(X.var(axis=0).sum())
    ours = vicinal.SVMClassifier(cost=2, power=1, scaling="none", tune=False).fit(X, y)
    peer = LinearSVC(C=2, intercept_scaling=100, tol=1e-8, dual=False).fit(X, y)
    assert_allclose(ours.coef_, peer.coef_, atol=0.03 * abs(peer.coef_).max())


def test_options_go_to_one_method_over_those_of_all(cli):
    blobs()
    plain = ["evaluate", "d.npz", "--set", "tune=false", "--set", "n_neighbors=9"]
    both = cli.json(*plain, "--method", "knn", "--method", "knn:n_neighbors=1,scaling=none")
    alone = cli.json(*plain, "--method", "knn", "--set", "n_neighbors=1", "--set", "scaling=none")
    nine, one = (result["accuracy"]["runs"] for result in both["results"])
    assert nine != one == alone["results"][0]["accuracy"]["runs"]
    for method, message in [("knn:cost=1", "no option 'cost'"), ("knn:fast", "KEY=VALUE")]:
        assert message in cli.error("evaluate", "d.npz", "--method", method, status=2)


def test_shapes_are_shown_and_a_difference_is_noted(cli):
    save_pictures("faces", *planted(6, 3, 256))
    arguments = ["evaluate", "faces", "--method", "lclrd", "--method", "crc", "--folds", 2]
    for more, shapes in [([], ["16x16", "16x16"]), (["--set", "shape=flat"], ["flat", "flat"])]:
        fair = cli.run(*arguments, *more)
        assert [line.split()[8] for line in fair.stdout.splitlines()[1:3]] == shapes
        assert "differ in shape" not in fair.stderr
    assert "differ in shape" in cli.run(*arguments, "--method", "knn:shape=flat").stderr


def test_a_sweep_is_its_single_runs_and_is_written_four_ways(cli):
    name = "=a|b_<i>&%$#{\\}.npz"
    blobs(name)
    methods = ["--method", "svm", "--method", "knn:scaling=none,tune=false", "--repeats", 4]
    results = cli.json("evaluate", name, *methods, "--train-per-class", "5,20", "-o", "out")[
        "results"
    ]
    single = cli.json("evaluate", name, *methods, "--train-per-class", 20)["results"]
    assert [one["train_per_class"] for one in results] == [5, 5, 20, 20]
    assert [one["accuracy"] for one in results[2:]] == [one["accuracy"] for one in single]

    rows = list(csv.DictReader(Path("out/comparison.csv").read_text().splitlines()))
    assert rows[3]["method"] == "knn:scaling=none,tune=false (flat)"
    assert float(rows[3]["mean"]) == pytest.approx(100 * single[1]["accuracy"]["mean"], abs=1e-3)
    assert rows[1]["p_value"] == "" and float(rows[3]["p_value"]) < 0.05
    markdown, latex = (Path(f"out/comparison.{end}").read_text() for end in ("md", "tex"))
    assert r"=a\|b\_\<i\>\&%\$\#{\\}.npz" in markdown
    assert r"=a\textbar{}b\_\textless{}i\textgreater{}\&\%\$\#\{\textbackslash{}\}.npz" in latex
    for text in (markdown, latex):
        lines = {line.strip("| ")[:3]: line for line in text.splitlines()}
        assert "†" in lines["knn"] and "†" not in lines["svm"]
    plot = ElementTree.parse("out/comparison.svg")
    assert name in [element.text for element in plot.iter()]
    assert len(plot.findall(".//*[@class='error']")) == 4

    Path("out/comparison.csv").write_text("my own table\n")
    assert "overwrite" in cli.error("evaluate", name, "-o", "out", status=2)


def test_on_one_split_the_test_is_the_paired_t_test(cli):
    (X, y), (queries, truth) = blobs(), blobs("test.npz", seed=1)
    methods = [f"--method=knn:n_neighbors={count},tune=false" for count in (1, 15)]
    results = cli.json("evaluate", "d.npz", "--test", "test.npz", *methods)["results"]
    one, other = (
        1.0 * (vicinal.KNNClassifier(n_neighbors=k, tune=False).fit(X, y).predict(queries) == truth)
        for k in (1, 15)
    )
    (found,) = (result["p_value"] for result in results if result["p_value"] is not None)
    assert found == pytest.approx(stats.ttest_rel(one, other).pvalue, rel=0.01)


def test_more_splits_of_the_same_samples_do_not_turn_chance_into_a_finding(cli):
    """The labels are random, so no method is better. A t-test over the splits is fooled."""
    ours, naive = [], []
    for seed in range(40):
        np.savez("d.npz", X=np.random.default_rng(seed).normal(0, 1, (60, 6)), y=np.arange(60) % 2)
        methods = ["--method", "knn", "--method", "lda", "--set", "tune=false"]
        one, other = cli.json("evaluate", "d.npz", *methods, "--repeats", 10)["results"]
        ours.append(one["p_value"] or other["p_value"])
        naive.append(stats.ttest_rel(one["accuracy"]["runs"], other["accuracy"]["runs"]).pvalue)
    assert np.mean(np.less(ours, 0.05)) <= 0.125 < 0.3 < np.mean(np.less(naive, 0.05))
