"""Inspection on a line: small faults, where they are, and learning more as it runs."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.metrics import roc_auc_score
from test_inspection import washers
from vicinal import Inspector


def cloth(count, seed, shape=(200, 300)):
    """A texture that never repeats."""
    noise = np.random.default_rng(seed).normal(size=(count, *shape))
    return (128 + 90 * gaussian_filter(noise, (0, 2, 2))).clip(0, 255).astype(np.uint8)


def save_all(folder, pictures):
    Path(folder).mkdir(parents=True)
    for number, picture in enumerate(pictures):
        Image.fromarray(picture).save(f"{folder}/{number}.png")
    return [f"{folder}/{number}.png" for number in range(len(pictures))]


def rows_in(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_a_scratch_on_a_texture_is_outlined_in_its_own_pixels(cli):
    scratched, truth = cloth(2, 1), np.zeros((200, 300), bool)
    truth[50:52, 200:250] = truth[150:180, 40:42] = True
    scratched[0, truth] = 20
    paths = save_all("new", scratched)
    save_all("good", cloth(20, 0))
    cli("train", "good", "--method", "inspect", "-o", "m.vicinal")
    faults, none = vicinal.load("m.vicinal").faults(paths)
    assert len(faults) == 2 and none == []
    union = faults[0].mask | faults[1].mask
    assert union[truth].mean() > 0.9 and union.mean() < 0.03
    for fault in faults:
        assert Image.fromarray(fault.mask).getbbox() == fault.box and fault.mask.sum() == fault.area

    for route, lines in (["new"], None), (["-"], "\n".join(paths)):
        folder = Path(f"found{len(route[0])}")
        assert cli.run("predict", "m.vicinal", *route, "--faults", folder, input=lines).stdout
        rows = rows_in(folder / "faults.csv")
        boxes = [
            tuple(int(row[side]) for side in ("left", "top", "right", "bottom")) for row in rows
        ]
        assert boxes == [fault.box for fault in faults]
        assert (np.array(Image.open(folder / rows[0]["mask"])) == 255 * union).all()
        assert len(list(folder.iterdir())) == 2


def test_resize_sets_how_small_a_fault_may_be():
    random = np.random.default_rng(0)
    plates = 150 + random.normal(0, 3, (15, 600, 600))
    plates[12:, 400:402, 100:102] += [[-60, 60], [60, -60]]  # shrinking averages it away
    assert (Inspector().fit(plates[:12]).predict(plates[12:]) == 1).any()
    for (fault,) in Inspector(resize=600).fit(plates[:12]).faults(plates[12:]):
        assert fault.mask[400, 100] and fault.area < 400


def test_a_fault_folder_replaces_only_what_it_wrote(cli):
    Inspector().fit(washers(20, 0)).save("m.vicinal")
    save_all("new/a", washers(1, 1, (20, 37)))
    save_all("new/b", washers(1, 2, (10, 24)))
    cli("predict", "m.vicinal", "new", "--faults", "found")
    assert {row["mask"] for row in rows_in("found/faults.csv")} == {"0_mask.png", "0_2_mask.png"}
    Image.new("L", (4, 4)).save("found/0_mask.png")
    cli("predict", "m.vicinal", "new/a", "--faults", "found")
    assert Image.open("found/0_mask.png").size == (4, 4) and len(list(Path("found").iterdir())) == 3
    cli.run("predict", "m.vicinal", "-", "--faults", "found", input="new/b/0.png\n")
    assert [row["sample"] for row in rows_in("found/faults.csv")] == ["new/a/0.png", "new/b/0.png"]
    assert "lies in new" in cli.error("predict", "m.vicinal", "new", "--faults", "new/x", status=2)
    Path("found/faults.csv").write_text("my,notes\n")
    assert "another kind" in cli.error("predict", "m.vicinal", "new", "--faults", "found", status=2)


def test_faults_on_an_axis_and_in_a_table(cli):
    random, axis = np.random.default_rng(0), np.arange(1800, 600, -4)
    X = random.uniform(0.9, 1.1, (21, 1)) * np.exp(-(((axis - 1000) / 60) ** 2))
    X += random.normal(0, 0.003, X.shape)
    X[-1] += 0.1 * np.exp(-(((axis - 1500) / 16) ** 2))
    spectra = pd.DataFrame(X, columns=axis.astype(str))
    table = pd.DataFrame(random.normal(size=(61, 4)), columns=["a", "b", "=c", "d"])
    table.iloc[-1, 2] = 12
    found = []
    for data in spectra, table:
        model = Inspector().fit(data[:-1])
        model.save("m.vicinal")
        data[-1:].to_csv("q.csv", index=False)
        cli("predict", "m.vicinal", "q.csv", "--faults", f"found{len(found)}")
        found.append((model.faults(data[-1:])[0][0], rows_in(f"found{len(found)}/faults.csv")[0]))
    (band, band_row), (column, column_row) = found
    assert 1440 < band.box[0] < 1500 < band.box[1] < 1560
    assert (float(band_row["from"]), float(band_row["to"])) == band.box
    assert column.mask.tolist() == [0, 0, 1, 0] and column_row["column"] == "'=c"


def test_too_little_light_is_a_fault_of_the_whole_picture():
    model = Inspector().fit(washers(30, 0))
    found = model.faults(washers(5, 1) / 2)
    assert sum(faults[0].box == (0, 0, 48, 48) for faults in found) >= 4


@pytest.mark.filterwarnings("ignore:left out")
def test_enrolment_learns_a_new_sort_but_not_one_fault():
    model, marked = Inspector().fit(washers(20, 0)), washers(60, 1, (20, 37))
    model.enroll(np.concatenate([washers(5, 2), marked[:1]]))
    assert (model.predict(marked[8:]) == -1).all() and model.n_given_ == 26
    with pytest.raises(ValueError, match="label them good or faulty"):
        model.enroll(marked[1:8])
    model.enroll(marked[1:8], 7 * ["good"])
    assert np.mean(model.predict(marked[8:]) == 1) > 0.7
    assert (model.predict(washers(4, 3, (10, 24))) == -1).all()


def test_known_faults_move_the_threshold_unless_a_rate_is_asked_for():
    random = np.random.default_rng(0)
    good, slight, gross = (random.normal(size=(300, 5)) * spread for spread in (1, 2, 1))
    gross[:, 0] += 30
    plain = Inspector().fit(good[:100])
    y = 100 * ["good"] + 40 * ["faulty"]
    stricter = Inspector().fit(np.vstack([good[:100], slight[:40]]), y)
    assert (
        np.mean(stricter.predict(slight[40:]) < 0) > np.mean(plain.predict(slight[40:]) < 0) + 0.05
    )
    looser = Inspector().fit(good[:100]).enroll(gross[:40], y[100:])
    assert looser.offset_ < plain.offset_ and (looser.predict(gross[40:]) < 0).all()
    asked = Inspector(false_alarms=0.05).fit(np.vstack([good[:100], slight[:40]]), y)
    assert asked.offset_ == plain.offset_


def test_evaluate_gives_the_auroc_and_info_the_threshold(cli):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(120, 5)), np.array(90 * ["good"] + 30 * ["bad"])
    X[90:] *= 1.5
    np.savez("train.npz", X=X[:60], y=y[:60])
    np.savez("test.npz", X=X[60:], y=y[60:])
    cli("train", "train.npz", "--method", "inspect", "-o", "m.vicinal")
    model = vicinal.load("m.vicinal")
    assert cli.json("info", "m.vicinal")["threshold"] == pytest.approx(model.offset_)
    result = cli.json("evaluate", "train.npz", "--test", "test.npz", "--method", "inspect")
    expected = roc_auc_score(y[60:] == "good", model.score_samples(X[60:]))
    assert result["results"][0]["auroc"]["mean"] == pytest.approx(expected)


def test_a_gross_fault_does_not_hide_a_slight_one():
    parts = np.random.default_rng(0).normal(100, 2, (13, 96, 96))
    parts[-1, 10:14, 10:14] += 150
    parts[-1, 70:74, 70:74] += 20
    model = Inspector().fit(parts[:12])
    gross, slight = model.faults(parts[-1:])[0]
    assert gross.mask[12, 12] and slight.mask[72, 72]
    assert model.faults(np.ones((1, 96, 96)))[0][0].area == 96 * 96
    with pytest.warns(UserWarning, match="same scale"):
        model.predict(257 * parts)


def test_a_count_is_a_measurement_unless_it_is_named_as_a_verdict(cli):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["width", "mass"])
    table.assign(holes=4, is_faulty=np.arange(60) // 57).to_csv("parts.csv", index=False)
    table[:2].assign(holes=[4, 3]).to_csv("new.csv", index=False)
    assert "3 features" in cli("train", "parts.csv", "--method", "inspect", "-o", "m.vicinal")
    assert cli.labels("m.vicinal", "new.csv") == ["good", "faulty"]


def test_a_dead_channel_is_named():
    X = gaussian_filter(np.random.default_rng(0).normal(size=(22, 4, 60)), (0, 0, 1))
    X[-1, 2] = 0
    faults = Inspector().fit(X[:20]).faults(X[-1:])[0]
    assert np.flatnonzero(faults[0].mask.any(1)).tolist() == [2]


def test_any_change_in_a_column_that_never_varied_is_a_fault():
    X = np.c_[np.random.default_rng(0).normal(1000, 100, (50, 3)), np.zeros(50)]
    X[40:, 3] = 0.002
    assert (Inspector().fit(X[:40]).predict(X[40:]) == -1).all()
