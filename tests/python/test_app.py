"""The app: four whole jobs in headless Chromium, and the rules that its server keeps.

With VICINAL_SCREENSHOTS set to a folder, each step leaves a picture there."""

import csv
import http.client
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import urllib.parse
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from conftest import COMMAND, planted, save_pictures
from playwright.sync_api import expect, sync_playwright
from test_inspection import washers
from test_line import save_all
from test_recordings import hums, save
from test_report import HOSTILE
from test_wheel_command import WHEEL

expect.set_options(timeout=30_000)
BOTH = pytest.mark.parametrize("command", [COMMAND, WHEEL], ids=["native", "wheel"])


class App:
    def __init__(self, command, start):
        words = [command, "app", start, "--no-browser"]
        self.process = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().split()[-1]
        self.parts = urllib.parse.urlsplit(self.address)

    def ask(self, route, body=None, headers=None, token=None, **query):
        fields = self.parts.query if token is None else f"token={token}"
        connection = http.client.HTTPConnection(self.parts.netloc, timeout=60)
        target = f"{route}?{fields}&{urllib.parse.urlencode(query)}"
        connection.request("GET" if body is None else "POST", target, body, headers or {})
        answer = connection.getresponse()
        return answer.status, answer.read().decode()

    def run(self, *words):
        key = uuid.uuid4()
        while True:
            status, text = self.ask("/run", json.dumps(words), key=key)
            if status != 200 or "status" in (found := json.loads(text)):
                return found if status == 200 else {"status": status, "err": [text], "out": ""}

    def end(self):
        self.process.send_signal(signal.SIGTERM)
        self.process.communicate(timeout=30)


@pytest.fixture
def start(cli):
    apps = []
    yield lambda command=COMMAND, where=".": apps.append(App(command, where)) or apps[-1]
    for app in apps:
        app.end()


class Page:
    def __init__(self, page, job):
        self.page, self.job = page, job

    def settled(self, step=None):
        self.page.wait_for_function(
            "() => typeof running === 'object' && !running && !state.queue.length"
        )
        self.page.evaluate("saving")
        if step and (folder := os.environ.get("VICINAL_SCREENSHOTS")):
            self.page.wait_for_timeout(500)
            self.page.screenshot(path=f"{folder}/{self.job}-{step}.png", full_page=True)
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def click(self, section, name, step=None):
        self.page.locator(section).get_by_role("button", name=name, exact=True).click()
        self.settled(step)

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def answers(self):
        with self.page.expect_download() as download:
            self.click("#ask", "Save as CSV")
        return list(csv.DictReader(Path(download.value.path()).read_text().splitlines()))


@pytest.fixture
def visit(start, request):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults = browser.new_page(viewport={"width": 1280, "height": 760}), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        own = ["data:", "blob:"]
        page.on("request", lambda sent: sent.url.startswith(tuple(own)) or faults.append(sent))

        def opened(*arguments):
            app = start(*arguments)
            own.append(f"http://{app.parts.netloc}/")
            page.goto(app.address)
            page.wait_for_selector("#data .row")
            (found := Page(page, request.node.name[5:17])).settled("start")
            return found

        yield opened
        assert not faults


@BOTH
def test_pictures_are_answered_in_three_clicks_and_a_key_teaches_one(cli, visit, command):
    save_pictures("known", *planted(features=64))
    save_pictures("new", planted(2, features=64, seed=2)[0], 6 * [""])
    Path("known.vicinal").write_text("my notes")
    app = visit(command)
    app.click("#data", "known/", "data")
    assert "24 samples in 3 classes" in app.text("#data")
    app.click("#train", "Train", "train")
    expect(app.page.frame_locator("iframe").locator("h1")).to_contain_text("known-2.vicinal")
    app.click("#ask", "new/", "ask")
    assert [row["label"] for row in app.answers()] == list("012012")
    shown = shlex.split(app.text("#ask pre").removeprefix("$ vicinal"))
    assert cli.rows(*shown) == app.answers() and Path("known.vicinal").read_text() == "my notes"

    app.page.get_by_label("Add a class").fill(HOSTILE[0])
    app.page.keyboard.press("Enter")
    card = app.page.get_by_role("group", name="new/4.png")
    card.press("4")
    app.settled("improve")
    app.page.reload()
    expect(card.locator("[aria-pressed=true]")).to_have_text(HOSTILE[0])
    assert vicinal.load("known-2.vicinal").samples_["4.png (2)"] == HOSTILE[0]


def fat_spectra(count, seed):
    random, axis = np.random.default_rng(seed), np.arange(900, 1100, 2)
    fat, water = random.uniform(1, 30, (2, count))
    peaks = np.exp(-(((axis - np.c_[[930, 1010]]) / 25) ** 2))
    spectra = 0.3 + np.c_[fat, water] @ peaks / 50 + random.normal(0, 0.002, (count, 100))
    table = pd.DataFrame({"id": [f"meat {i}" for i in range(count)], "fat": fat, HOSTILE[2]: water})
    return pd.concat([table, pd.DataFrame(spectra, columns=axis)], axis=1).round(4)


def test_spectra_give_a_quantity_once_a_click_has_named_it(cli, visit):
    fat_spectra(30, 0).to_csv("meat.csv", index=False)
    Path("elsewhere").mkdir()
    (new := fat_spectra(5, 1)).drop(columns="fat").to_csv("elsewhere/new.csv", index=False)
    app = visit()
    app.click("#data", "meat.csv")
    app.page.get_by_role("button", name="How much").click()
    app.settled("unclear")
    expect(app.page.get_by_label("The role of fat")).to_be_visible()
    assert "cannot tell which column" in app.text("#data [role=alert]")
    app.click("#data", "--target fat", "data")
    expect(app.page.get_by_label("The role of fat")).to_have_value("Learn this")
    app.click("#train", "Train", "train")
    app.page.locator("#ask input[type=file]").set_input_files("elsewhere/new.csv")
    expect(app.page.locator(".answer")).to_have_count(5)
    assert [float(row["value"]) for row in app.answers()] == pytest.approx(new.fat, abs=0.5)
    app.page.get_by_label("The true value of meat 2").fill(str(new.fat[2]))
    app.page.keyboard.press("Enter")
    app.settled("ask")
    assert len(vicinal.load("meat.vicinal").samples_) == 31
    app.page.get_by_label("The true value of meat 3").fill("much")
    app.page.keyboard.press("Enter")
    expect(app.page.get_by_role("group", name="meat 3").get_by_role("alert")).to_contain_text(
        "much"
    )


def test_a_label_is_never_taught_to_another_sample_or_target(cli, visit):
    fat_spectra(30, 0).to_csv("meat.csv", index=False)
    (new := fat_spectra(5, 1)).to_csv("today.csv", index=False)
    app = visit()

    def teach(row):
        app.page.get_by_label(f"The true value of meat {row}").fill(str(new.fat[row]))
        app.page.keyboard.press("Enter")
        app.settled()

    def learn(column, how="Learn this"):
        app.page.get_by_label(f"The role of {column}").select_option(how)
        app.settled()
        app.page.locator("#train button[name=train]").click()
        app.settled()
        return vicinal.load(app.text("#train p b"))

    app.click("#data", "meat.csv")
    learn("fat")
    app.click("#ask", "today.csv")
    teach(2)
    assert (
        len(learn(HOSTILE[2]).samples_) == 30 and len(vicinal.load("meat.vicinal").samples_) == 31
    )
    assert len(learn("fat").samples_) == 31
    teach(1)
    app.page.get_by_label("The true value of meat 1").fill("")
    app.page.keyboard.press("Enter")
    app.settled()
    assert len(vicinal.load("meat-3.vicinal").samples_) == 31

    fat_spectra(4, 2).to_csv("today.csv", index=False)
    teach(3)
    assert "have changed" in app.text("#improve [role=alert]")
    app.click("#train", "Train again")
    assert "lacks 1 label" in app.text("#train")
    sizes = [len(vicinal.load(f"meat-{k}.vicinal").samples_) for k in (3, 4)]
    assert sizes == [31, 30] and learn(HOSTILE[2], "Learn this too").predict(new).shape == (5, 2)


def test_parts_are_inspected_in_a_drawn_region_at_a_chosen_rate(cli, visit):
    save_all("washers", washers(20, 0))
    save_all("today", np.r_[washers(3, 1), washers(1, 2, (20, 37))])
    app = visit()
    app.click("#data", "washers/")
    app.page.get_by_role("button", name="Is it sound").click()
    app.settled()
    app.click("#train", "Train", "train")
    app.click("#ask", "today/", "ask")
    assert "faulty" in app.page.locator(".answer b").first.inner_text()
    assert app.answers()[3]["label"] == "faulty"
    before = vicinal.load("washers.vicinal").offset_
    app.page.get_by_label("False alarms").press("End")
    app.settled()
    assert vicinal.load("washers.vicinal").offset_ > before

    app.page.get_by_text("Inspect only a region").click()
    area = app.page.locator(".region")
    area.drag_to(area, source_position={"x": 5, "y": 5}, target_position={"x": 180, "y": 400})
    expect(app.page.locator("#train pre")).to_contain_text("--region")
    app.settled("region")
    assert "region: " in cli("info", "washers.vicinal") and "--false-alarms 0.2" in app.text(
        "#train"
    )


def test_recordings_are_dropped_and_a_colleague_opens_the_model(cli, visit):
    save("runs", *hums(2, points=8192))
    save("tonight", hums(1, 50, points=4096)[0][2:], [""])
    app = visit()
    app.click("#data", "runs/")
    app.page.get_by_label("Window").fill("2048")
    app.page.keyboard.press("Enter")
    app.settled("data")
    app.click("#train", "Train", "train")

    app.page.goto("about:blank")
    app = visit(COMMAND, "runs.vicinal")
    drop = """bytes => { const files = new DataTransfer();
        files.items.add(new File([new Uint8Array(bytes)], "a b.wav")); return files; }"""
    files = app.page.evaluate_handle(drop, list(Path("tonight/a.wav").read_bytes()))
    app.page.dispatch_event("#ask .picker", "drop", {"dataTransfer": files})
    expect(app.page.locator(".answer")).to_have_count(2)
    app.settled("ask")
    assert [(row["label"], row["start"]) for row in app.answers()] == [
        ("high", "0"),
        ("high", "2048"),
    ]


def test_unlabelled_pictures_are_labelled_by_clicks(cli, visit):
    X, y = planted(10, 2, features=64)
    save_pictures("heap", X, 20 * [""])
    app = visit()
    app.click("#data", "heap/")
    app.page.get_by_role("button", name="Which one").click()
    app.click("#data", "Label a few")
    for name in "even", '=odd, "one"':
        app.page.get_by_label("Add a class").fill(name)
        app.page.keyboard.press("Enter")
    for card in app.page.locator(".answer").all()[:6]:
        card.get_by_role("button").nth(y[int(Path(card.get_attribute("aria-label")).stem)]).click()
    app.settled("label")
    app.click("#train", "Train")
    expect(app.page.locator("#improve .answer")).to_have_count(20)
    assert list(vicinal.load("heap.vicinal").predict(X.reshape(-1, 8, 8))[:2]) == [
        "even",
        '=odd, "one"',
    ]


def test_a_table_without_labels_is_labelled_and_keeps_its_labels(cli, visit):
    X, y = planted(10, 2, features=3)
    pd.DataFrame(X // 20, columns=["length", "mass", "age"]).to_csv("birds.csv", index=False)
    app = visit()

    def open_suggestions():
        app.click("#data", "birds.csv")
        expect(app.page.get_by_label("The role of mass")).to_be_visible()
        app.click("#data", "--labels none")
        app.page.get_by_role("button", name="Which one").click()
        app.click("#data", "Label a few")

    open_suggestions()
    for name in "01":
        app.page.get_by_label("Add a class").fill(name)
        app.page.keyboard.press("Enter")
    for card in app.page.locator(".answer").all()[:6]:
        card.get_by_role("button").nth(y[int(card.get_attribute("aria-label")) - 1]).click()
    app.click("#data", "Other data")
    open_suggestions()
    expect(app.page.locator(".answer [aria-pressed=true]")).to_have_count(6)
    app.click("#train", "Train")
    assert [int(row["label"]) for row in app.answers()[:2]] == [0, 1]


def test_table_roles_change_by_a_click_and_hostile_names_stay_text(cli, visit):
    X, y = planted(features=3)
    table = pd.DataFrame(X, columns=[HOSTILE[0], "b", "c"]).assign(label=np.array(HOSTILE)[y])
    table.to_csv(name := "-<img src=x onerror=alert(1)> $(touch owned).csv", index=False)
    app = visit()
    app.click("#data", name)
    app.page.get_by_label(f"The role of {HOSTILE[0]}").select_option("Ignore")
    app.settled("data")
    app.click("#train", "Train")
    app.click("#ask", name, "ask")
    assert {row["label"] for row in app.answers()} == set(HOSTILE)
    assert HOSTILE[0] in app.text("#improve") and not app.page.locator("main img").count()
    assert list(vicinal.load(next(Path().glob("*.vicinal"))).feature_names_in_) == ["b", "c"]
    subprocess.run(["sh", "-c", app.text("#ask pre").replace("$ vicinal", COMMAND)], check=True)
    assert not Path("owned").exists()


def test_a_label_is_corrected_and_outlasts_a_new_file_beside_its_own(cli, visit):
    X, y = planted(9, features=3)
    table = pd.DataFrame(X, columns=list("abc"))
    table[:24].assign(label=np.array(list("xyz"))[y[:24]]).to_csv("known.csv", index=False)
    table[24:].to_csv("new.csv", index=False)
    save("runs", *hums(3))
    save("tonight", hums(1, 50)[0], 3 * [""])
    app = visit()

    def labels_after(*steps):
        for section, name in steps:
            app.click(section, name)
        return list(vicinal.load(app.text("#train p b")).samples_.values())

    first = "[aria-label='row 1']"
    steps = ("#data", "known.csv"), ("#train", "Train"), ("#ask", "new.csv")
    assert labels_after(*steps, (first, "y"), (first, "x"))[24:] == ["x"]

    steps = ("#data", "Other data"), ("#data", "runs/"), ("#train", "Train"), ("#ask", "tonight/")
    labels_after(*steps, (first := "[aria-label='tonight/a.wav']", "low"))
    shutil.copy("tonight/b.wav", "tonight/0.wav")
    assert labels_after(("#ask", "tonight/"), ("#train", "Train again"))[9:] == ["low"]
    expect(app.page.locator(f"{first} [aria-pressed=true]")).to_have_text("low")


def test_long_work_outlives_a_reload_and_can_be_cancelled(cli, visit):
    random = np.random.default_rng(0)
    np.savez("big.npz", X=random.integers(0, 256, (20_000, 40, 40), "u1"), y=np.arange(20_000) % 50)
    app = visit()
    app.click("#data", "big.npz")
    app.page.get_by_role("button", name="Train", exact=True).click()
    expect(app.page.get_by_role("status")).to_contain_text("Training: ")
    app.page.reload()
    expect(app.page.get_by_role("status")).to_contain_text("Training")
    app.click("#busy", "Cancel")
    assert [path.name for path in Path().iterdir()] == ["big.npz"]
    assert "20,000 samples" in app.text("#data")


@BOTH
def test_every_request_needs_the_token_the_host_and_the_origin(start, command):
    app = start(command)
    assert app.parts.hostname == "127.0.0.1" and app.ask("/")[0] == 200
    assert app.parts.query != start(command).parts.query
    with socket.socket() as other:  # it would be taken, if the app listened on every address
        other.bind(("127.0.0.2", app.parts.port))
    for route in (
        "/",
        "/files",
        "/name",
        "/stamp",
        "/report",
        "/upload",
        "/run",
        "/cancel",
        "/state",
        "/x",
    ):
        for body in None, "":
            for token in "", "0" * 32, app.parts.query[6:-1]:
                assert app.ask(route, body, token=token)[0] == 403
            for header in {"Host": "example.invalid"}, {"Origin": "http://example.invalid"}:
                assert app.ask(route, body, header)[0] == 403


@BOTH
def test_nothing_outside_the_folder_is_read_or_written(cli, start, command):
    save_pictures("secret", *planted(features=64))
    save_pictures("work/own", *planted(features=64))
    cli("train", "secret", "-o", "secret.vicinal")
    Path("work/link").symlink_to("../secret")
    Path("work/mixed").mkdir()
    Path("work/mixed/1.png").symlink_to("../../secret/0/0.png")
    Path("work/list.txt").write_text("../secret/0/0.png\n../secret/1/1.png\n")
    Path("work/out.vicinal").symlink_to("../made.vicinal")
    Path("work/notes.csv").write_text("my notes\n")
    app = start(command, "work")
    assert app.run("train", "own", "--output=m.vicinal")["status"] == 0
    for path in "../secret", str(Path("secret").resolve()), "link", "mixed", "list.txt":
        found = app.run("look", path)
        assert found["status"] == 1 and "outside the app's folder" in found["err"][-1]
    for words in (
        ("predict", "../secret.vicinal", "own"),
        ("train", "own", "--output=../made.vicinal"),
        ("train", "own", "--output=out.vicinal"),
    ):
        assert "outside the app's folder" in app.run(*words)["err"][-1]
    assert "overwrite" in app.run("predict", "m.vicinal", "own", "--output=notes.csv")["err"][-1]
    for words in (
        ["app"],
        ["--within=/", "info", "/"],
        ["train", "own", "-o", "x"],
        ["look", "own", "--encoder=a.onnx"],
    ):
        assert app.run(*words)["status"] == 400
    assert not Path("made.vicinal").exists()
    for route in "/files", "/stamp", "/report", "/upload":
        for path in "..", "../../x", "/etc":
            assert app.ask(route, "", path=path)[0] == 400
    assert app.ask("/files", path="link")[0] == 400 and "link" not in app.ask("/files")[1]


@BOTH
def test_uploads_have_a_limit_and_go_when_it_ends(start, command):
    app = start(command)
    assert app.ask("/upload", "", {"Content-Length": str(2**28 + 1)}, path="big")[0] == 413
    path = Path(json.loads(app.ask("/upload", "1,2", path="a/b.csv")[1]))
    assert path.read_text() == "1,2" and path.parents[2].stat().st_mode & 0o77 == 0
    app.process.send_signal(signal.SIGINT)
    assert app.process.wait(30) == 0 and not path.parents[2].exists()
