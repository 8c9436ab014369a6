"""The pages, as headless Chromium shows it."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import planted, save_pictures
from playwright.sync_api import sync_playwright
from sklearn.metrics import r2_score
from test_inspection import washers
from test_line import save_all
from test_spectra import AXIS, save, spectra
from test_targets import soils

HOSTILE = ["</script><img src=x onerror=alert(1)>", "<!--<script>/*script*/", "a & 'b'"]


@pytest.fixture
def show(cli):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            offline=True
        )
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("file:", "data:", "blob:")) or faults.append(request)
            ),
        )

        def report(*arguments, verb="report"):
            cli(verb, *arguments, "-o", "report.html")
            page.goto(Path("report.html").resolve().as_uri())
            assert not faults
            return page

        yield report
        assert not faults


@pytest.mark.parametrize("shape", [(8, 8), (64,)], ids=["pictures", "curves"])
def test_shows_the_mistakes_and_keeps_labels_as_text(cli, show, shape):
    (X, y), (queries, truth) = planted(features=64), planted(features=64, seed=2)
    truth[:3] = [1, 2, 0]
    np.savez("d.npz", X=X.reshape(-1, *shape) - 128, y=np.array(HOSTILE)[y])
    np.savez("q.npz", X=queries.reshape(-1, *shape) - 128, y=np.array(HOSTILE)[truth])
    cli("train", "d.npz", "-o", "m")
    page = show("m", "q.npz")
    assert page.locator(".tile b").all_inner_texts()[:2] == ["87.5 %", "3"]
    assert page.locator("#mistakes .case").count() == 3
    assert page.locator("#mistakes .case").first.locator("canvas").count() == (
        8 if len(shape) == 1 else 10
    )
    assert (page.locator(".curve").count() > 0) == (len(shape) == 1)
    assert sorted(page.locator("td:first-child").all_inner_texts()) == sorted(HOSTILE)
    assert page.locator("img").count() == 0


def test_a_spectrum_is_drawn_over_its_matches(cli, show):
    save("set", *spectra())
    cli("train", "set", "-o", "m")
    page = show("m", "set", "--corrupt", "spikes:2")
    assert page.locator("#doubts .overlay").count() == 12
    assert page.evaluate("look.axis") == AXIS.tolist()
    assert page.evaluate("report.doubts.every((one) => bytes(one.overlay.repaired).some(Boolean))")


def test_another_method_and_no_labels(cli, show):
    X, y = planted()
    np.savez("d.npz", X=X, y=y)
    np.save("one.npy", X[:1])
    cli("train", "d.npz", "-o", "m", "--method", "slsda")
    assert "no labels" in show("m", "one.npy").inner_text("#summary")


def test_stays_small_with_many_classes(cli, show):
    for name, per_class in (("d.npz", 5), ("q.npz", 100)):
        X, y = planted(per_class, 100, 256, seed=per_class)
        np.savez(name, X=X.reshape(-1, 16, 16), y=y)
    cli("train", "d.npz", "-o", "m", "--set", "tune=false")
    assert show("m", "q.npz").locator("tbody tr").count() == 100
    assert Path("report.html").stat().st_size < 1e6


RED_CENTRE = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const red = [...Array(data.length / 4).keys()].filter((i) => data[4 * i] - data[4 * i + 2] > 200);
  const mean = (part) => red.reduce((sum, i) => sum + part(i), 0) / red.length;
  const { width, height } = canvas;
  return [mean((i) => i / width) / height, mean((i) => i % width) / width];
}"""


def test_an_inspection_s_mistakes_stand_apart_and_follow_the_slider(cli, show):
    save_all("train", washers(30, 0))
    save_all("test/good", [*washers(3, 1), *washers(1, 2, (20, 37))])
    save_all("test/bad", [*washers(2, 3, (10, 24)), *washers(1, 4)])
    cli("train", "train", "--method", "inspect", "-o", "m")
    page = show("m", "test")

    def counts():
        return [page.locator(f"#{part} figure").count() for part in ("alarms", "missed", "caught")]

    assert counts() == [1, 1, 2] and "good/3.png" in page.inner_text("#alarms")
    page.wait_for_function("document.querySelector('#alarms canvas').width > 700")
    centre = page.locator("#alarms canvas").evaluate(RED_CENTRE)
    np.testing.assert_allclose(48 * np.array(centre), (20.5, 37.5), atol=2)
    page.locator("input").press("End")
    assert counts() == [4, 0, 3]
    page.locator("input").press("Home")
    assert counts() == [0, 3, 0]
    page.click("#reset")
    assert counts() == [1, 1, 2]


@pytest.mark.parametrize("pool", ["pool", "pool.csv"])
def test_labels_that_are_clicked_and_typed_reach_the_model(cli, show, pool):
    X, y = planted(8, 4, 64)
    save_pictures("pool", X, np.full(len(y), "all"))
    np.savetxt("pool.csv", X, delimiter=",")
    classes = np.array([HOSTILE[0], '=1+1, "é"', "NA", "-3"])

    def class_of(name):
        return classes[y[int(name) - 1 if name.isdigit() else int(Path(name).stem)]]

    def saved(page, path):
        with page.expect_download() as download:
            page.click("#save")
        assert download.value.suggested_filename == "report.csv"
        download.value.save_as(path)
        Path("report.csv").unlink()
        return list(csv.DictReader(Path(path).read_text().splitlines()))

    page = show(pool, "-n", 4, verb="suggest")
    for name in page.evaluate("samples.map(({ name }) => name)"):
        page.keyboard.press("Enter")
        page.keyboard.type(f"{class_of(name)}\n")
    page.reload()
    assert "4 of 4" in page.inner_text("#progress") and page.locator("img").count() == 0
    assert not any(row["label"].startswith("=") for row in saved(page, "first.csv"))

    page = show(pool, "-n", 3, "--labelled", "first.csv", verb="suggest")
    names, known = page.evaluate("[samples.map(({ name }) => name), work.classes]")
    page.locator("figure").nth(1).click()
    page.keyboard.press(str(1 + known.index(class_of(names[1]))))
    page.locator("#classes button").nth(known.index(class_of(names[2]))).click()
    assert len(saved(page, "second.csv")) == 7
    assert "6 given" in cli("train", pool, "--labels", "second.csv", "-o", "m")
    found = vicinal.load("m").predict(X)
    assert found.tolist() == classes[y].tolist()


def cells(page, heading):
    rows = page.locator(f"section:has(> h2:text-is('{heading}')) tbody tr")
    return [row.split("\t") for row in rows.all_inner_texts()]


def test_the_validation_page_has_the_figures_of_new_and_of_left_out_samples(cli, show):
    (X, Y), (Q, truth) = soils(30, 0), soils(20, 1)
    Y.loc[4, "C"] *= 10
    for name, parts in ("d.csv", [Y, X]), ("q.csv", [truth, Q]):
        pd.concat(parts, axis=1).rename(columns={"N": HOSTILE[0]}).to_csv(name, index=False)
    cli("train", "d.csv", "--target", "1,2", "-o", "m")
    model, page = vicinal.load("m"), show("m")
    assert page.locator("article").count() == 2 and page.locator("img").count() == 0
    assert page.locator("article > h2").last.inner_text().startswith(HOSTILE[0])
    left_out, fitted = cells(page, "Errors")[:2]
    assert left_out[0].startswith("RMSECV") and fitted[0].startswith("RMSEC:")
    assert left_out[1] == "29" and float(left_out[2]) == pytest.approx(model.rmse_[0], rel=1e-3)
    assert [row[0] for row in cells(page, "Values that were not learned from")] == ["5"]
    assert page.pdf().count(b"/Type /Page\n") <= 4

    found, known = model.predict(Q)[:, 0], truth["C"]
    errors = found - known
    expected = [np.sqrt(np.mean(errors**2)), errors.mean(), errors.std()]
    expected += [np.polyfit(found, known, 1)[0], r2_score(known, found), known.std() / errors.std()]
    new = cells(show("m", "q.csv"), "Errors")[1]
    assert new[0].startswith("RMSEP")
    assert [float(cell) for cell in new[2:]] == pytest.approx(expected, rel=0.01)
    assert "RMSEP" not in show("m", "d.csv").locator("main").inner_text()


def test_a_classifiers_validation_page_has_its_left_out_mistakes(cli, show):
    X, y = planted(features=64)
    y[0] = 1
    np.savez("d.npz", X=X.reshape(-1, 8, 8), y=np.array(HOSTILE)[y])
    cli("train", "d.npz", "-o", "m")
    page = show("m")
    counts = np.reshape(
        [int(cell or 0) for cell in page.locator(".matrix td").all_inner_texts()], (3, 3)
    )
    assert sorted(counts.sum(1)) == [7, 8, 9]
    assert np.trace(counts) / 24 == pytest.approx(vicinal.load("m").best_score_)
    assert page.locator("li").first.inner_text() == f"1: {HOSTILE[1]}, taken for {HOSTILE[0]}"
    assert page.locator("canvas").count() == 2 and page.locator("img").count() == 0
