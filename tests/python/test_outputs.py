"""No command and no update loses data."""

import os
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import vicinal
from conftest import COMMAND, planted, save_pictures


@pytest.fixture(autouse=True)
def old_model(cli):
    X, y = planted(features=64)
    np.savez("d.npz", X=X, y=y)
    cli("train", "d.npz", "-o", "m")
    return Path("m").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        ["train"],
        ["suspects"],
        *([name, "m"] for name in ("predict", "transform", "repair", "report", "enroll")),
    ],
)
def test_an_output_replaces_only_its_own_kind(cli, command):
    ending = {"train": "vicinal", "enroll": "vicinal", "report": "html"}.get(command[0], "csv")
    other, empty = Path(f"other.{ending}"), Path(f"empty.{ending}")
    other.write_text("a,label\n1,x\n")
    Path("folder").mkdir()
    for output in ("d.npz", other, "folder", "", "new.xlsx"):
        cli.error(*command, "d.npz", "-o", output, status=2)
    assert other.read_text() == "a,label\n1,x\n"
    empty.touch()
    for _ in range(2):
        cli(*command, "d.npz", "-o", empty)


def test_an_array_that_numpy_wrote_is_not_replaced(cli):
    np.save("own.npy", np.ones((2, 3), np.float32))
    assert "overwrite" in cli.error("transform", "m", "d.npz", "-o", "own.npy", status=2)
    for _ in range(2):
        cli("transform", "m", "d.npz", "-o", "codes.npy")
    assert len(np.load("codes.npy")) == 24


def test_repair_spares_other_originals(cli):
    for folder in ("queries", "originals"):
        save_pictures(folder, *planted(features=64))
    assert "overwrite" in cli.error("repair", "m", "queries", "-o", "originals", status=2)
    for _ in range(2):
        cli("repair", "m", "queries", "-o", "cleaned")


def test_standard_output_is_added_to_and_may_be_closed():
    predict = f"{COMMAND} predict m d.npz"
    script = f"echo first >log; {predict} -o /dev/stdout >>log; {predict} >&-"
    assert subprocess.run(["sh", "-c", script]).returncode == 1
    assert Path("log").read_text().startswith("first\nsample,label")


def test_links_and_permissions_stay(cli, old_model):
    Path("soft").symlink_to("m")
    Path("m").chmod(0o640)
    owner = 1234 if os.getuid() == 0 else os.getuid()
    os.chown("m", owner, -1)
    cli("enroll", "soft", "--remove", 0, "-o", "soft")
    assert Path("soft").is_symlink() and Path("m").read_bytes() != old_model
    assert (Path("m").stat().st_mode & 0o777, Path("m").stat().st_uid) == (0o640, owner)
    os.link("m", "backup")
    before = Path("m").read_bytes()
    cli("train", "d.npz", "-o", "m")
    assert (Path("m").read_bytes(), Path("backup").read_bytes()) == (old_model, before)
    Path("m").chmod(0o440)
    assert "read-only" in cli.error("train", "d.npz", "-o", "m")


def limited_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize("name", ["out.mat", "out.csv", "out.npy", "out.idx"])
def test_an_output_that_lacks_its_last_bytes_is_an_error(cli, name):
    cli("repair", "m", "d.npz", "-o", name)
    whole = Path(name).read_bytes()
    said = cli.error("repair", "m", "d.npz", "-o", name, **limited_to(len(whole) - 20))
    assert "cannot write" in said and Path(name).read_bytes() == whole


@pytest.mark.parametrize("lost", [3, 20, 190, 245])
def test_a_mat_file_that_lacks_its_end_is_refused(cli, lost):
    cli("repair", "m", "d.npz", "-o", "out.mat")
    assert cli.read("out.mat")[1] == list("012" * 8)
    Path("cut.mat").write_bytes(Path("out.mat").read_bytes()[:-lost])
    assert "cut short" in cli.error("info", "cut.mat")
    with pytest.raises(ValueError, match="cut short"):
        vicinal.read("cut.mat")


def test_repairs_stay_inside_their_folder(cli, monkeypatch):
    save_pictures("top/inner", *planted(1, 3, 64))
    Path("x.png").write_bytes(Path("top/inner/0/0.png").read_bytes())
    monkeypatch.chdir("top/inner")
    cli("repair", "../../m", "..", "../../x.png", "-o", "../../out/rep", "--labels", "none")
    written = {str(path.relative_to("../../out")) for path in Path("../../out").rglob("x*")}
    assert written == {"rep/x.png", "rep.errors/x.png"}


@pytest.mark.parametrize("name", ["out.csv", "out.mat"])
def test_labels_that_look_like_formulas_come_back(cli, name):
    X, y = planted(features=64)
    names = ["+", "-", "'=é"]
    np.savez("signs.npz", X=X, y=np.array(names)[y])
    cli("train", "signs.npz", "-o", "signs")
    cli("repair", "signs", "signs.npz", "-o", name)
    cli("enroll", "signs", name, "-o", "signs")
    assert cli.json("info", "signs")["classes"] == names


def test_a_removed_class_leaves_no_trace():
    X, y = planted()
    model = vicinal.LCLRDClassifier(class_weight={"private": 2, "a": 3})
    model.fit(X, np.array(["a", "b", "private"])[y]).remove("private").save("weighted")
    assert b"private" not in Path("weighted").read_bytes()


def test_a_full_disk_leaves_the_old_model(cli, kind, old_model):
    full = limited_to(300)
    os.link("m", "backup")
    assert "cannot write" in cli.error(
        "train", "d.npz", "-o", "m", "--method", kind._method, "--set", "tune=false", **full
    )
    assert Path("m").read_bytes() == old_model
    assert not list(Path().glob(".vicinal*"))


@pytest.mark.parametrize("interrupt", [signal.SIGTERM, signal.SIGKILL])
def test_a_kill_during_the_save_leaves_the_old_model(old_model, interrupt):
    np.savez("d.npz", X=np.ones((20, 1_000_000), "u1"), y=np.arange(20))
    with subprocess.Popen([COMMAND, "train", "d.npz", "-o", "m", "--method", "knn"]) as process:
        while not (modes := [path.stat().st_mode for path in Path().glob(".vicinal*")]):
            assert process.poll() is None, "the save ended unseen"
        process.send_signal(interrupt)
    assert process.returncode == -interrupt and modes[0] & 0o077 == 0
    assert Path("m").read_bytes() == old_model
    assert interrupt == signal.SIGKILL or not list(Path().glob(".vicinal*"))


def test_enrolments_at_once_all_arrive(cli):
    X, y = planted(8, 11, 64)
    model = vicinal.load("m")

    def enrol(label):
        np.save(f"{label}.npy", X[y == label])
        cli("enroll", "m", f"{label}.npy", "--as", label, "-o", "m")

    def enrol_in_python(label):
        model.enroll(X[y == label], y[y == label])
        assert set(model.predict(X[y == label])) == {label}

    for task in (enrol, enrol_in_python):
        with ThreadPoolExecutor(8) as threads:
            list(threads.map(task, range(3, 11)))
    assert list(vicinal.load("m").classes_) == list(model.classes_) == list(range(11))


def test_annotated_answers_and_other_files_are_spared_by_every_route(cli):
    texts = {"a.csv": "sample,label,confidence,checked_by\n", "r.errors.csv": "mine\n", "n": "mine"}
    for name, text in texts.items():
        Path(name).write_text(text)
    assert "overwrite" in cli.error("predict", "m", "d.npz", "-o", "a.csv", status=2)
    assert "overwrite" in cli.error("repair", "m", "d.npz", "-o", "r.csv", status=2)
    with pytest.raises(OSError, match="another kind"):
        vicinal.load("m").save("n")
    assert {name: Path(name).read_text() for name in texts} == texts
