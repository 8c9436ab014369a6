"""The library leaves its host's process as it was, and survives what hosts do."""

import multiprocessing
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import COMMAND, planted
from numpy.testing import assert_array_equal
from vicinal import LCLRDClassifier


def test_a_forked_child_fits_and_predicts():
    X, y = planted(40, 8, 64)
    model = LCLRDClassifier(n_jobs=2).fit(X, y)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(
        target=lambda: answers.put([model.predict_proba(X), model.fit(X, y).predict_proba(X)])
    )
    child.start()
    try:
        for found in answers.get(timeout=120):
            assert_array_equal(found, model.predict_proba(X))
    finally:
        child.kill()


def test_loading_the_library_leaves_the_hosts_kernels_alone():
    """The host is on the kernels that OpenBLAS falls back on for an unknown processor."""
    program = f"""
import ctypes, os
blas = ctypes.CDLL("libopenblas.so.0")
blas.openblas_get_corename.restype = ctypes.c_char_p
del os.environ["OPENBLAS_CORETYPE"]
before = blas.openblas_get_corename()
ctypes.CDLL({str(Path(COMMAND).parent / "libvicinal.so")!r})
assert blas.openblas_get_corename() == before
"""
    environment = {**os.environ, "OPENBLAS_CORETYPE": "Prescott"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@pytest.mark.parametrize("token", ["hf_secret\n", "hf_secret\nmore"])
def test_a_token_is_never_shown(cli, monkeypatch, token):
    """The endpoint is a folder without the weights."""
    monkeypatch.setenv("HF_TOKEN", token)
    monkeypatch.setenv("HF_HUB_CACHE", "cache")
    monkeypatch.setenv("HF_ENDPOINT", Path.cwd().as_uri())
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    X, y = planted(2, 2, 64)
    with pytest.raises(OSError, match="HF_TOKEN holds" if "more" in token else "No such") as error:
        LCLRDClassifier(encoder="dinov2-small").fit(X.reshape(-1, 8, 8), y)
    assert "secret" not in str(error.value)
