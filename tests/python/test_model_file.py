"""Model files whose checksums are right, and whose contents are not."""

import copy
import json
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import vicinal
from conftest import ROOT, planted
from numpy.testing import assert_array_equal

MODELS = ROOT / "tests" / "models"
FLAT = [*MODELS.glob("*.vicinal"), *MODELS.glob("format2/methods/*.vicinal")]
KINDS = sorted(MODELS.glob("format2/*.vicinal"))
WITH_VOTERS = MODELS / "format4/channels.vicinal"


def unpack(path):
    content = Path(path).read_bytes()
    start = 8 + struct.unpack_from("<Q", content)[0]
    header = json.loads(content[8:start])
    metadata = header.pop("__metadata__")
    del header["checksum"]
    arrays = {
        name: np.frombuffer(
            content, "<f4", int(np.prod(entry["shape"])), start + entry["data_offsets"][0]
        ).reshape(entry["shape"])
        for name, entry in header.items()
    }
    return metadata["vicinal_format"], json.loads(metadata["model"]), arrays


def loaded(version, description, arrays):
    header = {"__metadata__": {"vicinal_format": version, "model": json.dumps(description)}}
    header |= {name: {"shape": values.shape} for name, values in arrays.items()}
    text = json.dumps(header, separators=",:").encode()
    content = struct.pack("<Q", len(text)) + text
    content += b"".join(np.asarray(arrays[name], "<f4").tobytes() for name in sorted(arrays))
    Path("altered").write_bytes(content + struct.pack("<I", zlib.crc32(content)))
    return vicinal.load("altered")


def current(path):
    vicinal.load(path).save("current")
    return unpack("current")


@pytest.mark.parametrize("path", [*sorted(FLAT), *KINDS, WITH_VOTERS], ids=lambda path: path.stem)
def test_every_array_is_checked(cli, path):
    version, description, arrays = current(path)
    loaded(version, description, arrays)
    accepted = []
    for name, values in arrays.items():
        with_nan = np.r_[values.ravel()[1:], np.nan][: values.size].reshape(values.shape)
        wider = np.pad(values, ((1, 0), (1, 0)))
        for fault, bad in {"empty": values[:0, :0], "NaN": with_nan, "larger": wider}.items():
            try:
                loaded(version, description, arrays | {name: bad})
                accepted += [(name, fault)] if values.size else []
            except ValueError as error:
                assert "model" in str(error)
    assert not accepted


def leaves(entry, path=()):
    yield path
    if isinstance(entry, dict | list):
        for key in entry if isinstance(entry, dict) else range(min(len(entry), 1)):
            yield from leaves(entry[key], (*path, key))


def replaced(entry, path, value):
    if not path:
        return value
    entry = copy.copy(entry)
    entry[path[0]] = replaced(entry[path[0]], path[1:], value)
    return entry


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "path", [*KINDS, MODELS / "format2/methods/lcksvd.vicinal"], ids=lambda path: path.stem
)
def test_an_odd_entry_is_refused_or_harmless(cli, path):
    version, description, arrays = current(path)
    queries = planted(1, 3, description["n_features"])[0]
    refusals = 0
    for place in leaves(description):
        for value in (None, -1, 1e300, "x"):
            try:
                model = loaded(version, replaced(description, place, value), arrays)
            except ValueError:
                refusals += 1
            else:
                assert np.isfinite(model.predict_proba(queries)).all(), (place, value)
    assert refusals > 50


@pytest.mark.parametrize("name", ["picture", "signal"])
def test_what_a_file_lacks_takes_its_default(cli, name):
    path = MODELS / "format2" / f"{name}.vicinal"
    version, description, arrays = unpack(path)
    description["cautions"].pop()
    for view in description["views"].values():
        view.get("options", {}).pop("beta", None)
        view.get("options", {}).pop("rounds", None)
    queries = np.load(path.parent / "answers.npz")[f"{name}.queries"]
    assert_array_equal(
        loaded(version, description, arrays).predict_proba(queries),
        vicinal.load(path).predict_proba(queries),
    )
