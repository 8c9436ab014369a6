"""Tables whose rows follow one another, and folders of tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from vicinal import LCLRDClassifier, Regressor

pytestmark = pytest.mark.filterwarnings("ignore:.*(near chance|hardly better)")


def wandering(seed, count=400, columns=5):
    """Sensors that drift, each on its own."""
    return np.random.default_rng(seed).normal(size=(count, columns)).cumsum(0)


def test_a_log_does_not_vouch_for_itself():
    """Neighbours in time would foretell a target that has nothing to do with the sensors."""
    logs = [wandering(seed) for seed in range(5)]
    found = [Regressor(shape="flat").fit(log[:, 1:], log[:, 0]).best_score_ for log in logs]
    assert np.mean(found) < 0.4
    found = [
        LCLRDClassifier().fit(log[:, 1:], np.arange(400) // 20 % 2).best_score_ for log in logs
    ]
    assert np.mean(found) < 0.65


def test_evaluate_tests_a_log_in_stretches(cli):
    table = pd.DataFrame(wandering(0), columns=[*"abcde"]).assign(label=np.arange(400) // 20 % 2)
    table.to_csv("log.csv", index=False)
    table.sample(frac=1, random_state=0).to_csv("shuffled.csv", index=False)
    log, shuffled = (
        cli.json("evaluate", name)["results"][0]["accuracy"]["mean"]
        for name in ("log.csv", "shuffled.csv")
    )
    assert log < 0.7 < 0.85 < shuffled


def test_sorted_and_planned_tables_are_no_logs():
    random = np.random.default_rng(0)
    level = np.sort(random.uniform(0, 10, 90))
    X = level[:, None] + random.normal(0, 0.3, (90, 4))
    plan = np.array(np.meshgrid(*3 * [np.arange(5.0)], indexing="ij")).reshape(3, -1).T
    labels = np.arange(90) // 30
    for model in (
        Regressor().fit(X, level),
        Regressor().fit(np.tanh(X - 5), np.exp(level)),
        Regressor().fit(plan, np.sin(plan).sum(1)),
        LCLRDClassifier().fit(3 * labels[:, None] + random.normal(size=(90, 4)), labels),
    ):
        assert not any("as in a log" in note for note in model.notes_)


def test_a_log_of_the_time_that_is_left_is_a_log():
    X, left = wandering(0), np.arange(400.0)[::-1]
    model = Regressor().fit(X, left)
    assert any("as in a log" in note for note in model.notes_)
    assert model.best_score_ < 0.9 < Regressor().fit(X, left, groups=left).best_score_


def test_chance_ties_do_not_join_subjects():
    random = np.random.default_rng(0)
    subjects = np.arange(60) // 3
    X = np.c_[np.arange(60) % 3, random.integers(0, 4, 60) + 3 * (subjects % 2)]
    assert LCLRDClassifier().fit(X, subjects % 2, groups=subjects).best_score_ > 0.75


def test_an_inspector_asks_about_a_last_column_of_codes(cli):
    X = np.random.default_rng(0).normal(size=(60, 6)).round(3)
    pd.DataFrame(X).assign(verdict=[*"ggb"] * 20).to_csv("parts.csv", header=False, index=False)
    train = "train", "parts.csv", "--method", "inspect", "-o", "parts.vicinal"
    assert "which label marks the good" in cli.run(*train).stderr
    assert "6 features" in cli(*train, "--good", "g")


@pytest.fixture
def fruit(cli):
    random = np.random.default_rng(0)
    Path("fruit").mkdir()
    for k, name in enumerate(["apple", "banana", "orange"]):
        rows = random.normal(np.eye(3)[k], 0.05, (30 + 7 * k, 3)).round(3)
        pd.DataFrame(rows, columns=["Red", "Green", "Blue"]).to_csv(
            f"fruit/{name}.csv", index=False
        )
    return "fruit"


@pytest.mark.readers
def test_a_table_for_each_class(cli, fruit):
    truth = 30 * ["apple"] + 37 * ["banana"] + 44 * ["orange"]
    assert vicinal.read(fruit).target.tolist() == truth
    cli("info", fruit, "--plan", "plan.json")
    for words in ([], ["--plan", "plan.json"]):
        assert "111 samples of 3 features" in cli("train", fruit, *words, "-o", "fruit.vicinal")
        assert cli.labels("fruit.vicinal", fruit) == truth


@pytest.mark.readers
def test_a_folder_of_tables_with_the_target(fruit):
    found = vicinal.read(fruit, target="Blue")
    tables = pd.concat(pd.read_csv(path) for path in sorted(Path(fruit).iterdir()))
    np.testing.assert_allclose(found.data, tables[["Red", "Green"]], atol=1e-6)
    np.testing.assert_allclose(found.target, tables.Blue, atol=1e-6)


@pytest.mark.readers
def test_quoted_negative_labels_keep_both_quotes(cli):
    Path("t.csv").write_text("".join(f"{k},{k * k % 7}.5,'{1 - k % 2 * 2}'\n" for k in range(20)))
    assert set(vicinal.read("t.csv", target="3").target) == {"'1'", "'-1'"}


def test_a_log_can_be_overruled(cli):
    pd.DataFrame(wandering(0), columns=[*"abcde"]).to_csv("log.csv", index=False)
    train = "train", "log.csv", "--target", "a", "-o", "log.vicinal"
    assert "as in a log" in cli.run(*train).stderr
    free = cli.run(*train, "--groups", "none")
    assert free.returncode == 0 and "as in a log" not in free.stderr


def test_the_high_runs_of_a_small_experiment_are_no_slips():
    plan = np.array(np.meshgrid(*3 * [[-1.0, 1.0]])).reshape(3, -1).T
    found = np.where((plan[:, 0] > 0) & (plan[:, 2] < 0), 31, 4.5)
    found += np.array([0.5, -1, 1, 0, -1, 0, 2, 1])
    model = Regressor().fit(plan, found)
    assert model.predict(plan[found > 20]).min() > 15


def test_small_folds_give_the_whole_sets_r2(cli):
    X = np.random.default_rng(0).normal(size=(12, 3))
    table = pd.DataFrame(X, columns=[*"abc"]).assign(y=X[:, 0] + 0.5 * X[:, 1] ** 2)
    table.to_csv("runs.csv", index=False)
    result = cli.json("evaluate", "runs.csv", "--target", "y", "--folds", 12)["results"][0]
    assert 0.3 < result["r2"]["mean"] < 1


@pytest.mark.readers
def test_a_table_of_a_folder_can_be_excluded(fruit):
    assert set(vicinal.read(fruit, exclude=["ban*"]).target) == {"apple", "orange"}


def test_an_inspector_heeds_the_verdicts_in_a_folder_of_logs(cli):
    Path("runs").mkdir()
    for k in range(3):
        table = pd.DataFrame(wandering(k, 100), columns=[*"abcde"])
        table.assign(anomaly=(table.index >= 90) * 1).to_csv(f"runs/{k}.csv", index=False)
    result = cli.run("train", "runs", "--method", "inspect", "-o", "runs.vicinal")
    assert "left out 30 samples that are not labelled good" in result.stderr


@pytest.mark.readers
def test_numbered_tables_are_groups_of_their_class(cli):
    Path("smells").mkdir()
    for k in range(6):
        table = pd.DataFrame(wandering(k, 8, 3), columns=[*"abc"])
        table.to_csv(f"smells/{['tea', 'coffee'][k % 2]}.{k}.txt", index=False)
    found = vicinal.read("smells", layout="rows")
    assert found.target.tolist() == 24 * ["coffee"] + 24 * ["tea"]
    assert len(set(found.groups)) == 6


@pytest.mark.readers
def test_row_numbers_of_two_logs_name_no_subjects(cli):
    for k in range(2):
        labels = np.random.default_rng(k).integers(0, 2, 400)
        pd.DataFrame(wandering(k), columns=[*"abcde"]).assign(label=labels).to_csv(f"{k}.csv")
    said = cli.run("train", "0.csv", "1.csv", "-o", "logs.vicinal").stderr
    assert "as in a log" in said and "replicates" not in said


@pytest.mark.readers
def test_a_table_for_each_class_with_a_sample_in_each_column():
    Path("tables").mkdir()
    for name, count in ("ill", 25), ("well", 30):
        np.savetxt(f"tables/{name}.txt", wandering(count, 300, count), delimiter="\t")
    found = vicinal.read("tables", layout="columns")
    assert found.target.tolist() == 25 * ["ill"] + 30 * ["well"]
    np.testing.assert_allclose(found.data[25:], wandering(30, 300, 30).T, atol=1e-4)
