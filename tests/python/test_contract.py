"""The rules that hold for every task, kind and route. contract.py lists those."""

import csv
import io
import json
import os
import shutil
import warnings
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import vicinal
from contract import (
    BOTH_ENDS,
    CLASSIFY,
    COLOUR,
    FLAGS,
    FLAT,
    INSPECT,
    KINDS,
    LEARNING,
    PICTURE,
    REGRESS,
    ROUTES,
    SIGNAL,
    TABLE,
    TASKS,
    Samples,
    UsageError,
    route_of,
    save_each,
)
from numpy.testing import assert_allclose, assert_array_equal

MODEL = Path("model.vicinal")
REFUSALS = ValueError, UsageError


def over(routes, kinds=KINDS, tasks=TASKS, needs=None, each=None):
    """Runs a rule for each task that offers `needs`, each kind and each route that carries it.

    `each(route)` lists the values of a further argument, `case`.
    """
    cases = []
    for task, kind, name in product(tasks, kinds, routes):
        if (route := route_of(task, kind, name)) and (needs is None or needs in task.calls):
            for case in each(route) if each else [None]:
                title = f"{task.name}-{kind.name}-{name}" + (f"-{case}" if each else "")
                values = [replace(route, said=[]), *([case] if each else [])]
                cases.append(pytest.param(*values, id=title))
    return pytest.mark.parametrize(["route", "case"] if each else ["route"], cases)


def draw(route, count, seed, **how):
    return route.task.samples(route.kind, count, seed, **how)


def training(route):
    return draw(route, 24, seed=0)


def queries(route):
    return draw(route, 6, seed=1) + route.task.strangers(route.kind, 2)


def reference(route):
    """The route that the others are compared with. A frame tells a model its columns."""
    return route_of(route.task, route.kind, "frame" if route.kind.columns else "array")


def answers(route, model=MODEL, samples=None):
    return reference(route).answer(model, samples or queries(route))


def alarm_rate(route, model=MODEL, **how):
    return route.task.alarm_rate(answers(route, model, draw(route, 60, seed=2, **how)))


def graded_answers(route, model=MODEL):
    """To samples that lie ever further out, so that the labels show where the threshold is."""
    grades = [draw(route, 6, seed=10 + i, spread=1.1**i) for i in range(25)]
    return answers(route, model, sum(grades[1:], grades[0]))


def assert_alike(found, expected, tolerance=2e-3):
    assert_array_equal(found.labels, expected.labels)
    assert_allclose(found.numbers, expected.numbers, atol=tolerance, equal_nan=False)


def stages(route):
    """The ways in which samples reach a model."""
    calls = route.task.calls
    late = ["enroll_after_pool"] if {"enroll", "pool"} <= calls else []
    return ["train", *sorted(calls & {"calibrate", "enroll", "pool"}), *late]


def learn(route, stage, samples):
    if stage == "train":
        route.train(MODEL, samples)
    elif stage == "pool":
        labelled = training(route)
        if samples.ids is not None:
            labelled = replace(labelled, ids=np.char.add(samples.ids[: len(labelled)], "b"))
        route.train(MODEL, labelled, pool=samples)
    else:
        route.update(stage.removesuffix("_after_pool"), MODEL, samples)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    @cache
    def model(task, kind, has_pool):
        path = tmp_path_factory.mktemp("fitted") / MODEL
        route = route_of(task, kind, "array")
        pool = draw(route, 12, seed=3) if has_pool else None
        reference(route).train(path, training(route), pool)
        return path

    return model


@pytest.fixture(autouse=True)
def own_cache(own_folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))


@pytest.fixture
def model(request, route, fitted):
    """The reference route's model of the training samples, with a copy to change at MODEL."""
    has_pool = "after_pool" in str(request.node.callspec.params.get("case"))
    path = fitted(route.task, route.kind, has_pool)
    shutil.copy(path, MODEL)
    return path


# Odd samples

ODD = {"blank": 0, "flat": 1, "huge": 9.97e36}


def with_odd(samples, odd):
    """The last is blank, flat, or has one of NetCDF's fill values."""
    X = samples.X.copy()
    X[-1].flat[3 if odd == "huge" else slice(None)] = ODD[odd]
    return replace(samples, X=X)


@over(BOTH_ENDS, each=stages)
@pytest.mark.parametrize("odd", ODD)
def test_an_odd_sample_is_refused_or_leaves_a_sound_model(route, case, odd, model):
    try:
        learn(route, case, with_odd(draw(route, 6 if "enroll" in case else 15, seed=4), odd))
    except ValueError:
        assert_alike(answers(route), answers(route, model), tolerance=0)
    else:
        assert np.isfinite(answers(route).numbers).all()


@over(["array", "stream_rows"])
@pytest.mark.parametrize("odd", ODD)
def test_an_odd_query_is_refused_or_gets_a_finite_answer(route, odd, model):
    """Only a fill value may be refused."""
    with suppress(ValueError) if odd == "huge" else nullcontext():
        found = route.answer(model, with_odd(queries(route)[:2], odd))
        assert found.numbers.shape == (2, len(route.task.numbers))
        assert np.isfinite(found.numbers).all() and all(found.labels)


# Routes


@over(["array"])
def test_known_samples_get_their_targets_and_strangers_the_alarm(route, model):
    known, strangers = draw(route, 60, seed=2), route.task.strangers(route.kind, 10)
    assert np.mean(route.answer(model, known).labels == known.y) > 0.7
    assert route.task.alarm_rate(route.answer(model, strangers)) > 0.8


@over(["array", "paths", "folder"], [COLOUR], [CLASSIFY])
def test_colour_alone_tells_classes_apart(route):
    route.train(MODEL, training(route))
    known = draw(route, 30, seed=2)
    labels = route.answer(MODEL, known).labels
    is_named = labels != "unknown"
    assert is_named.mean() > 0.6 and (labels == known.y)[is_named].all()


@over(ROUTES)
def test_every_route_gives_the_same_answers(route, model):
    assert_alike(route.answer(model, queries(route)), answers(route, model))


@over(LEARNING, [*KINDS, COLOUR])
def test_every_route_trains_the_same_model(route, model):
    route.train(MODEL, training(route))
    assert_alike(route.answer(MODEL, queries(route)), answers(route, model))


@over(ROUTES, each=lambda route: route.kind.other_units)
def test_every_route_converts_units(route, case):
    reference(route).train(MODEL, training(route), units=route.kind.units)
    converted = Samples(route.kind.other_units[case](queries(route).X))
    assert_alike(route.answer(MODEL, converted, units=case), answers(route), tolerance=0.02)


# Duplicates and replicates


def doubled(samples):
    return samples[np.arange(len(samples)).repeat(2)]


@over(["array"])
def test_doubling_the_samples_keeps_the_rate_of_alarms(route, model):
    route.train(MODEL, doubled(training(route)))
    assert alarm_rate(route) == pytest.approx(alarm_rate(route, model), abs=0.15)


@over(["array"], needs="held-out")
def test_doubling_the_samples_keeps_the_held_out_score(route):
    """A quarter of the targets are wrong, which only a sample's own copy could foretell."""
    samples, scores = draw(route, 36, seed=0), []
    samples.y[::4] = np.roll(samples.y[::4], 3)
    for given in samples, doubled(samples):
        route.train(MODEL, given, tune=True)
        scores.append(vicinal.load(MODEL).best_score_)
    assert max(scores) < 0.8
    assert scores[1] == pytest.approx(scores[0], abs=0.2)


@over(LEARNING)
def test_replicates_in_groups_raise_no_alarms_on_new_specimens(route):
    route.train(MODEL, draw(route, 18, seed=0, shots=3))
    assert route.task.alarm_rate(answers(route, samples=draw(route, 30, seed=2))) < 0.4


# Revision


def revisable(route):
    """Replicates too, so that the groups must last."""
    return draw(route, 18, seed=0, shots=2)


def assert_as_fresh(route, samples):
    route.train("fresh.vicinal", samples)
    assert_alike(graded_answers(route), graded_answers(route, "fresh.vicinal"))


@over(BOTH_ENDS, needs="enroll")
def test_enrolling_gives_what_a_fresh_fit_gives(route):
    samples, is_late = revisable(route), np.arange(36) > 26
    route.train(MODEL, samples[~is_late])
    for _ in range(2):
        route.update("enroll", MODEL, samples[is_late])
        assert_as_fresh(route, samples[~is_late] + samples[is_late])


@over(BOTH_ENDS, needs="enroll")
def test_removing_gives_what_a_fresh_fit_gives(route):
    samples, gone = revisable(route), [3, 20, 21]
    route.train(MODEL, samples)
    names = route.samples(MODEL)
    assert len(set(names)) == len(samples)
    route.remove(MODEL, [names[i] for i in gone])
    assert route.samples(MODEL) == np.delete(names, gone).tolist()
    assert_as_fresh(route, samples[np.delete(np.arange(36), gone)])
    with pytest.raises(ValueError, match=r"no (such )?sample"):
        route.remove(MODEL, [names[gone[0]]])


@over(["array"], tasks=[CLASSIFY, REGRESS])
def test_correcting_a_label_gives_what_a_fresh_fit_gives(route):
    samples = training(route)
    route.train(MODEL, replace(samples, y=np.r_[samples.y[:5], samples.y[-1:], samples.y[6:]]))
    route.update("enroll", MODEL, samples[[5]])
    assert any("corrected the" in message for message in route.said)
    assert_as_fresh(route, samples)


# Calibration


@over(BOTH_ENDS, needs="calibrate")
def test_a_field_calibration_holds_even_after_enrolling(route, model):
    assert alarm_rate(route, spread=route.task.field_spread) > 0.5
    route.update("calibrate", MODEL, draw(route, 30, seed=4, spread=route.task.field_spread))
    calibrated = alarm_rate(route, spread=route.task.field_spread)
    assert calibrated < 0.3
    if "enroll" in route.task.calls:
        route.update("enroll", MODEL, draw(route, 3, seed=5))
        assert alarm_rate(route, spread=route.task.field_spread) == pytest.approx(
            calibrated, abs=0.15
        )


@over(BOTH_ENDS, needs="calibrate")
def test_calibrating_on_the_training_samples_is_refused(route, model):
    with pytest.raises(ValueError):
        route.update("calibrate", MODEL, training(route))
    assert_alike(answers(route), answers(route, model), tolerance=0)


@over(["array"], needs="calibrate")
def test_calibrating_passes_over_the_training_samples(route, model):
    field, other = (
        draw(route, 30, seed=4, spread=route.task.field_spread),
        shutil.copy(model, "other.vicinal"),
    )
    route.update("calibrate", MODEL, training(route) + field)
    route.update("calibrate", other, field)
    assert_alike(graded_answers(route), graded_answers(route, other))


# What is private


def with_ids(samples):
    return replace(samples, ids=np.array([f"MRN-{7100 + i}" for i in range(len(samples))]))


@over(["csv"], each=stages)
def test_a_dropped_column_never_enters_a_model(route, case, model):
    learn(route, case, with_ids(draw(route, 24, seed=4)))
    assert MODEL.read_bytes() != model.read_bytes()
    assert route.kind.columns[1].encode() in MODEL.read_bytes(), "text is no longer stored plainly"
    assert b"MRN-" not in MODEL.read_bytes()


@over(["csv"])
def test_a_dropped_column_names_the_answers(route, model):
    samples = with_ids(queries(route))
    rows = csv.DictReader(io.StringIO(route.predict(model, samples)))
    assert [row["sample"] for row in rows] == samples.ids.tolist()


@over(["paths", "folder"], [PICTURE])
def test_the_cache_is_closed_to_others(route):
    from test_encoder import save_network

    save_network("own.onnx")
    pool = draw(route, 6, seed=3) if "pool" in route.task.calls else None
    umask = os.umask(0o022)
    try:
        route.train(MODEL, draw(route, 9, seed=0), pool, encoder="own.onnx")
    except ValueError as error:
        if "needs ONNX Runtime" not in str(error):
            raise
        pytest.skip("there is no ONNX Runtime")
    finally:
        os.umask(umask)
    cached = list(Path("cache/vicinal").rglob("*"))
    assert any(path.is_file() for path in cached)
    assert [path for path in cached if path.stat().st_mode & 0o077] == []


# Options


def assert_heeded(route, key, value, outcome):
    """`outcome(**options)` changes with the option, or a new message names it."""
    usual, before = outcome(), set(route.said)
    try:
        if outcome(**{key: value}) != usual:
            return
    except REFUSALS as error:
        route.said.append(str(error))
    assert any(key in message for message in set(route.said) - before), "it is silently ignored"


def idle_options(route):
    """An estimator has no parameter for most of the reading flags."""
    known = FLAGS if route.form != "array" else route.task.estimator().get_params()
    idle = route.kind.idle | (route.task.idle if route.kind is PICTURE else {})
    return [key for key in idle if key in known or key not in FLAGS]


@over(BOTH_ENDS, each=idle_options)
def test_an_option_of_a_fit_has_an_effect_or_is_spoken_of(route, case):
    def outcome(**options):
        route.train(MODEL, draw(route, 12, seed=0), **options)
        return answers(route).numbers.tolist()

    assert_heeded(route, case, (route.kind.idle | route.task.idle)[case], outcome)


def idle_flags(route):
    flags = {key: value for key, value in route.kind.idle.items() if key in FLAGS}
    return flags | (route.task.idle_in_queries if route.kind is TABLE else {})


@over(["files"], each=idle_flags)
def test_a_flag_of_a_query_has_an_effect_or_is_spoken_of(route, case, model):
    def outcome(**options):
        lines = route.predict(model, queries(route), **options).splitlines()
        return [line.partition(",")[2] for line in lines]

    assert_heeded(route, case, idle_flags(route)[case], outcome)


@over(BOTH_ENDS, [TABLE], each=lambda route: sorted({"enroll", "pool"} - route.task.calls))
def test_a_call_that_the_task_lacks_is_refused(route, case, model):
    with pytest.raises(REFUSALS if case == "pool" else (*REFUSALS, AttributeError)):
        learn(route, case, draw(route, 6, seed=4))
    assert_alike(answers(route), answers(route, model), tolerance=0)


# Outputs

SIGNATURES = {"npy": b"\x93NUMPY", "xlsx": b"PK", "mat": b"MATLAB", "json": (b"{", b"[")}


@over(["files"], [TABLE], each=lambda _: SIGNATURES)
def test_an_output_has_the_format_that_its_name_says(route, case, model):
    output = Path(f"answers.{case}")
    try:
        route.predict(model, queries(route), "-o", output)
    except REFUSALS:
        assert not output.exists()
    else:
        assert output.read_bytes().startswith(SIGNATURES[case])


USERS_FILES = {
    "predict": ("out.csv", "sample,label\nplank 1,birch\nplank 2,alder\n"),
    "train": ("out.vicinal", "Remember to train this again.\n"),
    "evaluate": ("out/comparison.md", "# Suppliers\n\n| Name | Price |\n|---|---|\n| Ash | 3 |\n"),
}


@over(["files"], [TABLE], each=lambda _: USERS_FILES)
def test_an_output_replaces_its_like_but_no_file_of_the_users(route, case, model):
    name, text = USERS_FILES[case]
    path, output = Path(name), ["-o", Path(name).parts[0]]

    def write():
        if case == "predict":
            route.predict(model, queries(route), *output)
        else:
            route.fit(case, training(route) + route.task.strangers(route.kind, 6), *output)

    write()
    written = path.stat().st_mtime_ns
    write()
    assert path.stat().st_mtime_ns > written
    path.write_text(text)
    with suppress(*REFUSALS):
        write()
    assert path.read_text() == text


# Labels


def recalls(evaluation):
    return json.loads(evaluation)["results"][0]["recall"]


@over(["array", "csv"], [TABLE], each=lambda route: [s for s in stages(route) if s != "pool"])
def test_an_empty_label_is_no_class(route, case, model):
    samples = draw(route, 24, seed=4)
    samples.y[::4] = ""
    with suppress(ValueError):
        learn(route, case, samples)
    assert "" not in vicinal.load(MODEL)._model.classes


@over(["folder"], [PICTURE], needs="pool", each=lambda _: ["enroll", "evaluate"])
def test_the_samples_that_a_suggestion_leaves_out_are_no_class(route, case, model):
    samples = draw(route, 24, seed=4)
    pool, paths = save_each(route.kind, samples.labelled(None))
    route.run("suggest", pool, "-n", 12, "-o", "first.csv")
    table, truth = pd.read_csv("first.csv"), dict(zip(map(Path, paths), samples.y, strict=True))
    table["label"] = [truth[pool / Path(name).name] for name in table["sample"]]
    table.to_csv("first.csv", index=False)
    with suppress(ValueError):
        if case == "enroll":
            route.run(case, MODEL, pool, "--labels", "first.csv", "-o", MODEL)
            classes = vicinal.load(MODEL).classes_
        else:
            flags = "--labels", "first.csv", "--method", route.task.method, "--folds", 2, "--json"
            classes = recalls(route.run(case, pool, *flags, options=route.task.options))
        assert set(classes) == set(samples.y)


@over(["array", "csv"], [TABLE], needs="pool", each=lambda _: ["", -1, np.nan])
def test_the_usual_marks_for_no_label_are_the_pool(route, case):
    samples = training(route) + draw(route, 12, seed=3).labelled(case)
    route.train(MODEL, samples, unlabelled=-1 if route.form == "array" else True)
    found = vicinal.load(MODEL)
    assert set(found.classes_) == set(training(route).y)
    assert (found.n_given_, found.n_inferred_) == (24, 12)


def spellings(_):
    return ["good/faulty", "OK/NG", "0.normal/1.abnormal"]


def spelled(route, good, spelling):
    sound, faulty = spelling.split("/")
    return good.labelled(sound) + route.task.strangers(route.kind, 6).labelled(faulty)


@over(["array", "csv", "folder"], [FLAT], [INSPECT], each=spellings)
@pytest.mark.parametrize("stage", ["train", "calibrate"])
def test_an_inspector_learns_from_the_good_samples_alone(route, case, stage, model):
    good = draw(route, 20, seed=4, spread=2)
    # They are noisier than the model's own, so a calibration must be told that they are good.
    learn(route, stage, good.labelled(None if stage == "train" else "good"))
    expected = graded_answers(route)
    shutil.copy(model, MODEL)
    learn(route, stage, spelled(route, good, case))
    assert_alike(graded_answers(route), expected)


@over(["array", "csv", "folder"], [FLAT], [INSPECT])
@pytest.mark.parametrize("stage", ["train", "calibrate"])
def test_an_inspector_refuses_faulty_samples_alone(route, stage, model):
    with pytest.raises(ValueError):
        learn(route, stage, route.task.strangers(route.kind, 20))


@over(["csv", "folder"], [FLAT], [INSPECT], each=spellings)
def test_an_inspector_is_evaluated_under_any_spelling(route, case):
    found = recalls(route.fit("evaluate", spelled(route, draw(route, 40, seed=0), case), "--json"))
    assert len(found) == 2 and min(found.values()) > 0.7 * max(found.values()) > 0


# The stream


def converse(route, model, lines, **options):
    """The status, and the label that answers each line."""
    text = "".join(f"{line}\n" for line in lines)
    result = route.start("predict", model, "-", options=options, input=text)
    _, *replies = result.stdout.splitlines()
    assert len(replies) == len(lines), result.stdout
    return result.returncode, [next(csv.reader([reply]))[1] for reply in replies]


@over(["stream_rows"], [FLAT], each=lambda _: ["blank", "spaces", "words", "csv", "npy", "folder"])
def test_a_line_that_is_not_one_sample_gets_one_line_without_a_label(route, case, model):
    samples = queries(route).labelled(None)
    line = {"blank": "", "spaces": " \t", "words": "no such file"}.get(case)
    if line is None:
        line = route_of(route.task, route.kind, case).given(samples)[0]
    row = route.lines(samples)[0]
    status, (before, between, after) = converse(route, model, [row, line, row])
    assert before == after != between == ""
    assert status == 1 or (status == 0 and case in ("blank", "spaces"))


@over(["stream_rows"], [TABLE], [CLASSIFY], each=lambda _: ["newline", "return"])
def test_a_line_break_in_a_label_does_not_break_the_answer(route, case):
    samples, mark = training(route), {"newline": "\n", "return": "\r"}[case]
    reference(route).train(MODEL, replace(samples, y=samples.y + f"{mark}wood"))
    status, labels = converse(route, MODEL, route.lines(samples[[0, -1]]))
    assert status == 0 and all(labels)


@over(["stream_rows"], needs="missing")
def test_an_empty_cell_is_missing_wherever_it_lies(route, model):
    sample = queries(route)[:1]
    cells = route.lines(sample)[0].split(",")
    lines = [",".join([*cells[:i], "", *cells[i + 1 :]]) for i in (0, 2, len(cells) - 1)]
    assert converse(route, model, lines, missing="nan") == (0, [sample.y[0]] * 3)


@over(["stream_rows"], [TABLE])
def test_an_input_that_cannot_be_read_is_an_error(route, model):
    folder = os.open(".", os.O_RDONLY)
    try:
        with pytest.raises(ValueError):
            route.run("predict", model, "-", stdin=folder)
    finally:
        os.close(folder)


# Failing safe


def blanks(route):
    return ["zero", "level", "noise"]


def without_information(route, case):
    X = training(route).X
    noise = np.random.default_rng(5).normal(X.mean(), X.std(), X[:4].shape)
    X = {"zero": 0 * noise, "level": 0 * noise + X.mean(), "noise": noise}[case]
    return Samples((X.clip(0, 255).round() if route.kind is PICTURE else X).astype(np.float32))


@over(BOTH_ENDS, [kind for kind in KINDS if kind is not TABLE], each=blanks)
def test_a_query_without_information_raises_the_alarm(route, case, model):
    found = route.answer(model, without_information(route, case))
    assert route.task.alarm_rate(found) == 1


@over(["array"], [kind for kind in KINDS if kind is not TABLE], [CLASSIFY], each=blanks)
def test_a_query_without_information_is_unsure(route, case, model):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert vicinal.load(model).predict_proba(without_information(route, case).X).max() < 0.5


@over(["array"], tasks=[INSPECT], each=lambda _: ["dim", "bright", "raised"])
def test_a_level_that_no_good_sample_had_is_a_fault(route, case, model):
    X = draw(route, 6, seed=1).X
    X = {"dim": X / 4, "bright": X * 1.8, "raised": X + 3 * X.std()}[case]
    assert route.task.alarm_rate(answers(route, model, Samples(X))) == 1


@over(BOTH_ENDS, tasks=[INSPECT])
def test_a_faulty_sample_among_the_good_is_left_out(route, model):
    intruder = route.task.strangers(route.kind, 1).labelled("good")
    route.train(MODEL, training(route) + intruder)
    assert any("left out the sample" in message for message in route.said)
    assert route.task.alarm_rate(answers(route, MODEL, route.task.strangers(route.kind, 8))) == 1


@over(["array"], [TABLE, SIGNAL], [INSPECT])
def test_the_rate_of_false_alarms_is_kept_over_many_draws(route):
    rates = []
    for seed in range(30):
        route.train(MODEL, draw(route, 24, seed=100 + seed))
        rates.append(alarm_rate(route))
    assert 0.03 < np.mean(rates) < 0.12


@over(["array"], needs="pool")
def test_strangers_in_a_pool_stay_strangers(route):
    strangers = route.task.strangers(route.kind, 30)
    route.train(MODEL, training(route), pool=draw(route, 30, seed=3) + strangers[:20])
    assert any("stay unlabelled" in note for note in route.said)
    assert route.task.alarm_rate(answers(route, MODEL, strangers[20:])) >= 0.9
