"""The command's own promises, and model files between it and Python."""

import numpy as np
import pytest
import vicinal
from conftest import planted
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def files(cli):
    X, y = planted()
    np.savez("d.npz", X=X, y=y - 1)
    np.save("q.npy", planted(seed=2)[0])
    return X, y - 1, planted(seed=2)[0]


def test_python_and_the_command_read_each_others_models(cli, files, kind):
    X, y, queries = files
    cli("train", "d.npz", "-o", "command.vicinal", "--method", kind._method)
    assert_array_equal(
        vicinal.load("command.vicinal").predict(queries),
        np.array(cli.labels("command.vicinal", "q.npy"), int),
    )
    model = kind().fit(X, y)
    model.save("python.vicinal")
    assert cli.labels("python.vicinal", "q.npy") == list(model.predict(queries).astype(str))
    cli("transform", "python.vicinal", "q.npy", "-o", "t.npy")
    assert_allclose(np.load("t.npy"), model.transform(queries), atol=5e-3)


@pytest.mark.usefixtures("files")
def test_evaluate_prints_the_promised_json(cli):
    arguments = ["--method", "knn", "--method", "lda", "--train-per-class", 3, "--repeats", 2]
    results = cli.json("evaluate", "d.npz", *arguments)["results"]
    assert [result["method"] for result in results] == ["knn", "lda"]
    assert results[0]["accuracy"] == {"mean": 1, "std": 0, "runs": [1, 1]}
    assert {"fit_seconds", "predict_seconds"} < set(results[0])
    for kind in ("salt", "random", "block"):
        assert (
            cli.json("evaluate", "d.npz", *arguments, "--corrupt", f"{kind}:1")["results"][0][
                "accuracy"
            ]["mean"]
            < 0.7
        )


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    "mistake",
    [
        ["--method", "forest"],
        ["--set", "alpha=-1"],
        ["--set", "nothing=1"],
        ["--resize", "3"],
        ["--flag"],
    ],
)
def test_bad_usage_exits_with_2(cli, mistake):
    assert mistake[-1].split("=")[0] in cli.error("train", "d.npz", "-o", "m", *mistake, status=2)


def test_a_fit_that_cannot_fit_names_the_option(cli):
    np.savez("d.npz", X=np.ones((400_000, 1), "u1"), y=np.arange(400_000) % 2)
    message = cli.error(
        "train", "d.npz", "-o", "m", "--method", "fddl", "--set", "atoms_per_class=200000"
    )
    assert "GB" in message and "atoms_per_class" in message
