"""That a plan is obeyed, and that a question ends in a command that works."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from laboratory import AXIS, FAT, SPECTRA, trials

pytestmark = pytest.mark.readers


@pytest.mark.parametrize(
    ("target", "flags", "method"),
    [
        ("Yield (%)", [], "regress"),
        ("oven", [], "lclrd"),
        ("grade", [], "lclrd"),
        ("grade", ["--method", "pls"], "pls"),
    ],
)
def test_the_task_follows_from_the_target(cli, target, flags, method):
    trials().to_csv("d.csv", index=False)
    cli("train", "d.csv", "--target", target, *flags, "-o", "m")
    about, known = cli.json("info", "m"), trials()[target]
    assert (about["method"], about["n_features"]) == (method, 5)
    if method != "lclrd":
        ends = {"least": pytest.approx(known.min()), "greatest": pytest.approx(known.max())}
        assert about["targets"] == [{"name": target, **ends}]


def test_a_plan_is_obeyed_as_it_is_and_when_edited(cli):
    trials().to_csv("d.csv", index=False, sep=";", decimal=",")
    cli("info", "d.csv", "--target", "Yield (%)", "--plan", "p.json")
    cli("train", "d.csv", "--target", "Yield (%)", "-o", "guessed")
    cli("train", "d.csv", "--plan", "p.json", "-o", "planned")
    assert Path("guessed").read_bytes() == Path("planned").read_bytes()
    plan = json.loads(Path("p.json").read_text())
    assert [column["by"] for column in plan["columns"]][-2:] == ["guess", "user"]
    for column in plan["columns"]:
        changes = {"Yield (%)": "skip", "oven": "target", "Trial No": "feature"}
        column["role"] = changes.get(column["name"], column["role"])
    Path("p.json").write_text(json.dumps(plan))
    found = vicinal.read("d.csv", plan="p.json")
    assert found.feature_names == ["Trial No", "year", "heat", "Octane number", "grade"]
    assert found.target.tolist() == trials().oven.tolist()


def test_a_plan_that_does_not_suit_the_data_is_refused(cli):
    text = trials().to_csv(index=False)
    Path("d.csv").write_text(text + "Total,,,,1.5,2,,,9.5\n")
    cli("info", "d.csv", "--target", "grade", "--plan", "p.json")
    plan = Path("p.json").read_text()
    for data, edited, words in [
        (text.replace("heat", "cold"), plan, "'cold'"),
        (text + text.splitlines()[1], plan, "skips line 32"),
        (text, plan.replace('"category"', '"sort"'), "choose from"),
        (text, plan[:200], "JSON"),
    ]:
        Path("d.csv").write_text(data)
        Path("p.json").write_text(edited)
        assert words in cli.error("train", "d.csv", "--plan", "p.json", "-o", "m")
    assert "overwrite" in cli.error("info", "d.csv", "--plan", "d.csv", status=2)


def test_folders_and_arrays_have_plans_too(cli):
    X, y = planted(3, 2, 64)
    save_pictures("set", X, y)
    plan = vicinal.plan("set")
    plan["files"][0]["label"], plan["files"][1]["role"] = "odd", "skip"
    Path("p.json").write_text(json.dumps(plan))
    assert vicinal.read("set", plan="p.json").target.tolist() == ["odd", "0", "1", "1", "1"]
    save_pictures("set/more", X[:1], y[:1])
    assert "no role" in cli.error("train", "set", "--plan", "p.json", "-o", "m")
    np.savez("d.npz", X=X, y=y, other=1 - y)
    plan = json.dumps(vicinal.plan("d.npz"))
    Path("p.json").write_text(plan.replace('"y"', '"other"', 1))
    assert vicinal.read("d.npz", plan="p.json").target.tolist() == (1 - y).tolist()


def test_a_question_ends_in_a_command_that_works(cli):
    table = pd.DataFrame(SPECTRA, columns=AXIS).assign(**{"year": 2020, "it's $(fat)": FAT})
    table.to_csv("my data.csv", index=False)
    said = cli.follow("train", "my data.csv", "--method", "regress", "-o", "m")
    assert "target: it's $(fat)" in said and "of 60 features" in said
    with pd.ExcelWriter("d.xlsx") as book:
        for name in ("May", "-June"):
            table.to_excel(book, sheet_name=name)
    assert "'-June'" in cli.follow("info", "d.xlsx", "--target", "year")
