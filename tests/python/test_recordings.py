"""Vibration and sound are known by their frequencies, however they are saved, cut or damaged."""

import csv
import io
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import vicinal
from scipy.io import savemat
from scipy.signal import lfilter, welch
from vicinal import Inspector, LCLRDClassifier, Regressor

RATE = 8000
PITCHES = {"low": 700, "middle": 1000, "high": 1400}


def hum(pitch, seed, points=2048, rate=RATE):
    """Noise through a resonance."""
    pole = np.exp((2j * np.pi * pitch - 400) / rate)
    noise = np.random.default_rng([seed, round(pitch)]).normal(size=points + 500)
    rung = lfilter([1], np.poly([pole, pole.conjugate()]).real, noise)[500:]
    return 0.1 * rung / rung.std()


def hums(count, seed=0, **more):
    names = np.repeat(list(PITCHES), count)
    return np.array([hum(PITCHES[n], seed + i, **more) for i, n in enumerate(names)]), names


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def as_text(path, values, header="time,x", separator=","):
    rows = np.c_[np.arange(len(values)) / RATE, values]
    np.savetxt(path, rows, "%.7f", separator, header=header, comments="")


SAVERS = {
    "wav": lambda path, values: soundfile.write(path, values, RATE),
    "flac": lambda path, values: soundfile.write(path, values, RATE),
    "csv": as_text,
    "txt": lambda path, values: as_text(path, values, "Run 7\n\nTime (s)\tAccel", "\t"),
    "mat": lambda path, values: savemat(path, {"X097_DE_time": values[:, None], "fs": RATE}),
}


def save(folder, X, names, ending="wav"):
    for i, (values, name) in enumerate(zip(X, names, strict=True)):
        Path(folder, name).mkdir(parents=True, exist_ok=True)
        SAVERS[ending](f"{folder}/{name}/{chr(97 + i)}.{ending}", values)


def test_what_stands_for_a_recording_is_its_power_spectrum(cli):
    soundfile.write("a.wav", values := hum(1000, 0, 40000), RATE, "FLOAT")
    power = welch(values, nperseg=1024, detrend=False, return_onesided=False)[1][:513]
    assert np.abs(vicinal.read("a.wav").data[0, :513] - np.log(power)).mean() < 0.05


@pytest.mark.parametrize("ending", SAVERS)
def test_a_folder_is_learned_and_a_query_keeps_its_pitch_at_any_length_and_rate(cli, ending):
    save("runs", *hums(4), ending)
    assert "shape: recording" in cli("train", "runs", "-o", "m.vicinal")
    for points, rate in (700, RATE), (30000, RATE), (9000, 22050), (2000, 6000):
        X, names = hums(2, 50, points=points, rate=rate)
        paths = [f"q{i}.wav" for i in range(len(X))]
        for path, values in zip(paths, X, strict=True):
            soundfile.write(path, values, rate)
        assert [row["label"] for row in table(cli("predict", "m.vicinal", *paths))] == list(names)


def damaged(values, fault):
    random, values = np.random.default_rng(0), values.copy()
    if fault == "clicks":
        values[random.choice(len(values), 6)] = 3 * random.choice([-1, 1], 6)
    elif fault == "dropouts":
        values[300:400] = values[1200:1260] = 0
    return values.clip(-0.15, 0.15) if fault == "clipping" else values


@pytest.mark.parametrize("fault", ["clicks", "clipping", "dropouts"])
def test_damage_hardly_moves_a_quantity(fault):
    pitches = np.linspace(700, 1400, 30)
    X = np.array([hum(pitch, 0) for pitch in pitches])
    model = Regressor().fit(X[::2], pitches[::2])
    clean = model.predict(X[1:-1:2])
    assert np.abs(clean - pitches[1:-1:2]).mean() < 20
    assert np.abs(model.predict([damaged(x, fault) for x in X[1:-1:2]]) - clean).mean() < 15


def test_windows_are_answered_with_their_starts(cli):
    save("runs", *hums(2, points=10000))
    cli("train", "runs", "--window", 1000, "--hop", 500, "-o", "m.vicinal")
    soundfile.write("q.wav", np.r_[hum(700, 9, 3000), hum(1400, 9, 2300)], RATE)
    rows = table(cli("predict", "m.vicinal", "q.wav"))
    assert [int(row["start"]) for row in rows] == list(range(0, 4001, 500))
    labels = [row["label"] for row in rows]
    assert labels[:5] == 5 * ["low"] and labels[6:] == 3 * ["high"]
    assert list(vicinal.load("m.vicinal").predict("q.wav")) == labels


def test_no_recording_tests_itself():
    """Each has a pitch of its own, which has nothing to do with its label."""
    X = np.array([hum(pitch, 0, 8000) for pitch in np.linspace(500, 3000, 8)])
    with pytest.warns(UserWarning, match="near chance"):
        assert LCLRDClassifier(window=1000).fit(X, 4 * ["a", "b"]).best_score_ < 0.6


def test_a_fault_is_a_band_of_one_channel(cli):
    def run(seed):
        return np.c_[hum(700, seed), hum(1400, seed)]

    save("good", [run(seed) for seed in range(12)], 12 * [""])
    cli("train", "good", "--method", "inspect", "-o", "m.vicinal")
    whistle = run(99)
    whistle[:, 1] += 0.02 * np.sin(2 * np.pi * 3000 * np.arange(2048) / RATE)
    soundfile.write("q.wav", whistle, RATE)
    cli("predict", "m.vicinal", "q.wav", "--faults", "found")
    fault = table(Path("found/faults.csv").read_text())[0]
    assert (
        fault["channel"] == "1" and 2700 < float(fault["from"]) < 3000 < float(fault["to"]) < 3300
    )


@pytest.mark.parametrize("ending", ["wav", "flac"])
@pytest.mark.parametrize("kept", [3, 20, 1500])
def test_a_cut_file_is_named(cli, ending, kept):
    save("runs", *hums(2), ending)
    path = Path(f"runs/middle/c.{ending}")
    path.write_bytes(path.read_bytes()[:kept])
    done = cli.run("train", "runs", "-o", "m.vicinal")
    assert done.returncode and path.name in done.stderr
    with pytest.raises(ValueError, match=path.name):
        vicinal.read("runs")


def test_series_in_each_usual_container_give_one_model():
    X, names = hums(4)
    X = np.stack([X, X[::-1] ** 2], 1)
    nested = pd.DataFrame([[pd.Series(channel) for channel in one] for one in X])
    long = pd.concat([pd.DataFrame(one.T) for one in X], keys=range(len(X)))
    padded = np.pad(X, [(0, 0), (0, 0), (0, 100)], constant_values=np.nan)
    for given in X, X.transpose(0, 2, 1), list(X), nested, long, padded:
        model = LCLRDClassifier().fit(given, names)
        assert list(model.predict(given)) == list(names) == list(model.predict(X[..., 500:]))


def test_an_inspector_takes_rows_that_oscillate_for_recordings():
    X = np.array([hum(700, seed) for seed in range(30)])
    model = Inspector().fit(X[:20])
    assert np.mean(model.predict(X[20:]) == 1) >= 0.8
    assert (model.predict(X[20:] + 0.2 * hum(2500, 0)) == -1).all()


def test_channels_go_by_their_names(cli):
    for seed in range(4):
        for name, pitches in ("a", (700, 1400)), ("b", (1400, 700)):
            Path(name := f"runs/{name}").mkdir(parents=True, exist_ok=True)
            both = np.transpose([hum(pitch, seed) for pitch in pitches])
            as_text(f"{name}/{'wxyz'[seed]}.csv", both, "time,left,right")
    cli("train", "runs", "-o", "m.vicinal")
    as_text("q.csv", np.c_[hum(1400, 9), hum(700, 9)], "time,Right,Left")
    assert table(cli("predict", "m.vicinal", "q.csv"))[0]["label"] == "a"
    as_text("q.csv", hum(700, 9), "time,left")
    assert "channels" in cli.run("predict", "m.vicinal", "q.csv").stderr


TIMES = np.arange(400) / 50 + 0.5 * (np.arange(400) > 150)  # with a pause


@pytest.mark.parametrize(
    "header, clocks, rate",
    [
        ("epoch (ms),elapsed (s),", [1.6e12 + 1e3 * TIMES, TIMES], 50),
        ("time,", [1.6e18 + 1e9 * TIMES], 50),
        ("time,", [1.6e9 + (np.arange(400) + 7) // 50], 50),
        ("n,micros,", [np.arange(400), 1e6 * TIMES], 50),
        (None, [0 * TIMES + 9, 0 * TIMES, TIMES // 1, 1e6 * (TIMES % 1)], None),
    ],
)
def test_clocks_give_the_rate_and_are_no_channels(cli, header, clocks, rate):
    rows = np.transpose([*clocks, hum(700, 0, 400), hum(900, 0, 400)])
    np.savetxt("a.csv", rows, "%.15g", ",", header=header + "x,y" if header else "", comments="")
    said = cli("info", "a.csv", "--window", 200)
    assert "channels: 2" in said and (f"rate: {rate} Hz" in said if rate else "rate" not in said)


def test_the_rate_may_lie_in_a_struct(cli):
    savemat("a.mat", {"bearing": {"rate": 25, "gs": hum(700, 0)[:, None], "sr": 48828}})
    assert "rate: 48828 Hz" in cli("info", "a.mat", "--window", 1024)


def test_one_faulty_recording_does_not_blind_an_inspector_of_windows():
    good = [hum(700, seed, 10000) for seed in range(4)]
    faulty = [hum(700, seed, 10000) + hum(2500, seed, 10000) for seed in (8, 9)]
    with pytest.raises(ValueError, match="no label"):
        Inspector(window=1000).fit(good).enroll(faulty[:1])
    with pytest.warns(UserWarning, match="left out"):
        model = Inspector(window=1000).fit(good + faulty[:1])
    assert (model.predict(faulty[1:]) == -1).all()


def test_an_inspector_refuses_a_short_recording_and_sees_a_frozen_one():
    X = np.array([hum(700, seed) for seed in range(22)])
    model = Inspector().fit(X[:20])
    with pytest.raises(ValueError, match="record for longer"):
        model.predict(X[20:, :1000])
    X[20:, 400:] = 0.01
    assert (model.predict(X[20:]) == -1).all()


def test_frames_and_the_files_of_a_folder_are_recordings_too(cli):
    X, names = hums(3)
    save("runs", X, 9 * [""], "csv")
    paths = sorted(Path("runs").iterdir())
    assert "samples: 9" in cli("info", *paths)
    frames = [pd.read_csv(path) for path in paths]
    model = LCLRDClassifier().fit(frames, names)
    assert list(model.predict([frame[300:] for frame in frames])) == list(names)


def test_a_speaker_is_held_out_of_all_classes_at_once(cli):
    for k, (word, speaker, take) in enumerate(product(PITCHES, ["anna", "ben"], range(3))):
        Path("said", word).mkdir(parents=True, exist_ok=True)
        name = f"said/{word}/{list(PITCHES).index(word)}_{speaker}_{take}.wav"
        soundfile.write(name, hum(PITCHES[word], k), RATE)
    assert set(vicinal.read("said").groups) == {"anna", "ben"}


def test_each_sensor_s_clock_is_no_channel_and_a_number_names_one_column(cli):
    time, (X, _) = np.arange(2048) / RATE, hums(1)
    columns = {"X[s]": time, "a": X[0], "X[s].1": time, "b 2": X[1], "X[s].2": time, "c": X[2]}
    pd.DataFrame(columns).to_csv("run.csv", index=False)
    widths = [vicinal.read("run.csv", window=512, variable=v).data.shape[1] for v in (None, "2")]
    assert widths == [3 * 512, 512]


def test_a_frame_s_times_give_its_rate():
    def frames(X, rate):
        return [pd.DataFrame({"Time (s)": np.arange(len(x)) / rate, "x": x}) for x in X]

    X, names = hums(4)
    model = vicinal.LCLRDClassifier(shape="recording").fit(frames(X, RATE), names)
    X, names = hums(1, 50, points=6000, rate=16000)
    assert list(model.predict(frames(X, 16000))) == list(names)


def test_rows_that_are_padded_with_nan_are_their_recordings():
    X, names = hums(4)
    cut = [x[: 2048 - 50 * i] for i, x in enumerate(X)]
    padded = np.array([np.pad(x, (0, 2048 - len(x)), constant_values=np.nan) for x in cut])
    models = [vicinal.LCLRDClassifier(shape="recording").fit(own, names) for own in (cut, padded)]
    np.testing.assert_allclose(*(model.predict_proba(X) for model in models), atol=1e-5)


def test_a_folder_that_is_all_refused_says_why(cli):
    save("runs", *hums(4), "csv")
    cli("train", "runs", "-o", "m.vicinal")
    Path("new").mkdir()
    for name in "ab":
        as_text(f"new/{name}.csv", hums(1)[0][:2].T, "time,y,z")
    assert "2 channels, where the model has 1" in cli.run("predict", "m.vicinal", "new").stderr
