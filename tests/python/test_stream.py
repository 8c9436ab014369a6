"""`predict MODEL -`, and one pass for a label, its confidence and a rejection."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
import vicinal
from conftest import COMMAND, planted, save_pictures
from numpy.testing import assert_allclose


@pytest.fixture
def stream(cli):
    """Yields the process, and a function that sends it a line and waits for the answer."""
    save_pictures("parts", *planted(4, 3, 64))
    cli("train", "parts", "-o", "m.vicinal")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([COMMAND, "predict", "m.vicinal", "-"], text=True, **pipes) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return process.stdout.readline().rstrip("\n")

        assert process.stdout.readline() == "sample,label,confidence\n"
        yield process, ask


def test_each_line_is_answered_as_it_comes(cli, stream):
    process, ask = stream
    assert ask("parts/1/1.png") == cli("predict", "m.vicinal", "parts/1/1.png").splitlines()[1]
    row = planted(4, 3, 64)[0][2]
    for separator in ",;\t ":
        assert ask(separator.join(map(str, row))).split(",")[1] == "2"
    process.stdin.close()
    assert process.wait() == 0


def test_a_bad_line_does_not_end_the_stream(stream):
    process, ask = stream
    Path("cut.png").write_bytes(Path("parts/0/0.png").read_bytes()[:60])
    assert [ask(line) for line in ("absent.png", "1,2,3", "cut.png")] == ["1,,", "2,,", "cut.png,,"]
    assert ask("parts/0/0.png").split(",")[1] == "0"
    process.stdin.close()
    assert process.wait() == 1
    assert process.stderr.read().count("error on line") == 3


def test_one_pass_gives_what_three_calls_give():
    X, y = planted(10, 4)
    model = vicinal.LCLRDClassifier().fit(X[y < 3], y[y < 3].astype(str))
    queries = planted(2, 4, seed=2)[0]
    labels, confidence = model.predict(queries, reject=0.1, return_confidence=True)
    known = model.score_samples(queries) >= model.rejection_threshold(0.1)
    assert labels.tolist() == np.where(known, model.predict(queries), "unknown").tolist()
    assert known.any() and not known[3::4].any()
    assert_allclose(confidence, model.predict_proba(queries).max(1), atol=1e-6)
