"""The command in the wheel answers as the native one does."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import planted, save_pictures
from PIL import Image
from test_inspection import washers
from test_line import save_all
from test_recordings import hums, save

WHEEL = str(Path(sys.executable).parent / "vicinal")


def from_wheel(*words, **more):
    return subprocess.run([WHEEL, *map(str, words)], capture_output=True, text=True, **more)


def save_table(folder):
    X, y = planted(features=5)
    np.savetxt(folder, np.c_[X, y], "%g", ",", header="a,b,c,d,e,label", comments="")


@pytest.mark.parametrize(
    "make",
    [
        save_table,
        lambda path: save_pictures(path, *planted(features=64)),
        lambda path: save(path, *hums(3)),
    ],
    ids=["table", "pictures", "recordings"],
)
def test_it_trains_and_answers_alike(cli, make):
    make("data")
    assert from_wheel("train", "data", "-o", "m.vicinal").stdout == cli(
        "train", "data", "-o", "m.vicinal"
    )
    rows = cli.rows("predict", "m.vicinal", "data")
    own = [
        line.split(",") for line in from_wheel("predict", "m.vicinal", "data").stdout.split()[1:]
    ]
    assert [line[:2] for line in own] == [[row["sample"], row["label"]] for row in rows]
    assert [float(line[2]) for line in own] == pytest.approx(
        [float(row["confidence"]) for row in rows], abs=2e-3
    )


def test_it_writes_the_same_pictures(cli):
    save_all("good", washers(12, 0))
    save_all("new", washers(1, 1, (20, 37)))
    cli("train", "good", "--method", "inspect", "-o", "parts.vicinal")
    save_pictures("faces", *planted(features=64))
    cli("train", "faces", "-o", "faces.vicinal")
    for run, folder in (cli.run, "native"), (from_wheel, "wheel"):
        assert run("predict", "parts.vicinal", "new", "--faults", folder).returncode == 0
        assert (
            run("repair", "faces.vicinal", "faces/0/0.png", "-o", f"{folder}/0.png").returncode == 0
        )
    names = sorted(path.name for path in Path("native").glob("*.png"))
    assert len(names) == 3
    for name in names:
        assert np.array_equal(Image.open(f"native/{name}"), Image.open(f"wheel/{name}"))


def test_it_fails_alike_and_also_runs_as_a_module(cli):
    for words in ["info", "nothing"], ["train", "--magic"], ["--version"]:
        native = cli.run(*words)
        module = subprocess.run(
            [sys.executable, "-m", "vicinal", *words], capture_output=True, text=True
        )
        for done in from_wheel(*words), module:
            assert (done.returncode, done.stdout, done.stderr) == (
                native.returncode,
                native.stdout,
                native.stderr,
            )
