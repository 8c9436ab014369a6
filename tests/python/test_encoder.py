"""Photographs through a network: a tiny one of the user's own, and the real DINOv2."""

import http.server
import multiprocessing
import os
import pickle
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
import vicinal
from conftest import ROOT, read_in_python
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, helper, numpy_helper
from PIL import Image
from sklearn.datasets import load_sample_image

# Of `reference_picture()`, by transformers' Dinov2Model: every 48th value of its pooled output.
REFERENCE = [2.5972, 1.3289, -0.7900, -3.5975, -0.0341, 0.8391, -8.0496, 0.3063]


def reference_picture():
    y, x, c = np.indices((224, 224, 3))
    return (127.5 + 127 * np.sin(x / (9 + 4 * c) + y * y / 2000)).astype(np.uint8)


def save_network(path, seed=0, side=16):
    """One convolution, whose map the encoder must average. Returns its kernels."""
    kernels = np.random.default_rng(seed).normal(size=(40, 3, 4, 4)).astype(np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["pixels", "kernels"], ["sums"], strides=[4, 4]),
            helper.make_node("Relu", ["sums"], ["map"]),
        ],
        "tiny",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, ["n", 3, side, side])],
        [helper.make_tensor_value_info("map", TensorProto.FLOAT, ["n", 40, "h", "w"])],
        [numpy_helper.from_array(kernels, "kernels")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path
    )
    return kernels


def save_photographs(folder, per_class=4, seed=0):
    """Crops of several sizes, from three parts of two photographs."""
    random = np.random.default_rng(seed)
    china, flower = map(load_sample_image, ("china.jpg", "flower.jpg"))
    for name, part in {
        "roof": china[100:300, 90:290],
        "water": china[200:300, 400:600],
        "petals": flower[130:330, 200:400],
    }.items():
        Path(folder, name).mkdir(parents=True)
        for number in range(per_class):
            top, left, side = *random.integers(0, 20, 2), random.integers(60, 80)
            Image.fromarray(part[top : top + side, left : left + side]).save(
                f"{folder}/{name}/{number}.png"
            )
    paths = sorted(map(str, Path(folder).glob("*/*.png")))
    return paths, [Path(path).parent.name for path in paths]


@pytest.fixture
def cli(cli, monkeypatch):
    """Each test has its own cache of users' networks, and all share that of the weights."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(cache / "huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    save_network("probe.onnx")
    Image.fromarray(reference_picture()).save("probe.png")
    if "needs ONNX Runtime" in cli.run("info", "probe.png", "--encoder", "probe.onnx").stderr:
        pytest.skip("the command finds no ONNX Runtime")
    return cli


@pytest.fixture
def dinov2(cli):
    result = cli.run("info", "probe.png", "--encoder", "dinov2-small")
    if "try again" in result.stderr or "HF_HUB_OFFLINE" in result.stderr:
        pytest.skip("dinov2-small cannot be downloaded")


def test_a_users_network_gets_the_normalised_pixels(cli):
    kernels = save_network("own.onnx", side="side")
    pixels = np.random.default_rng(0).integers(1, 255, (2, 8, 8, 3), np.uint8)
    for name, picture in zip("ab", pixels, strict=True):
        Path("set", name).mkdir(parents=True)
        Image.fromarray(picture).save(f"set/{name}/1.png")
    flags = [
        "--encoder",
        "own.onnx",
        "--encoder-size",
        "8x8",
        "--encoder-mean",
        0.5,
        "--encoder-std",
        0.25,
    ]
    values, _ = cli.read("set", *flags, tolerance=1e-4)
    patches = ((pixels / 255 - 0.5) / 0.25).reshape(2, 2, 4, 2, 4, 3)
    expected = np.einsum("naibjc,kcij->nabk", patches, kernels).clip(0).mean((1, 2))
    assert_allclose(values, expected, atol=1e-3)


def test_a_model_takes_only_the_network_that_made_it(cli):
    save_network("own.onnx")
    paths, labels = save_photographs("photos")
    cli("train", "photos", "--encoder", "own.onnx", "-o", "m.vicinal")
    save_network("own.onnx", seed=1)
    assert cli.labels("m.vicinal", *paths) == labels  # by the copy that was kept
    assert "is not the own.onnx" in cli.error(
        "predict", "m.vicinal", paths[0], "--encoder", "own.onnx"
    )
    shutil.rmtree("cache")
    assert "give the file as --encoder" in cli.error("predict", "m.vicinal", paths[0])
    with pytest.raises(OSError, match="needs its encoder"):
        vicinal.load("m.vicinal").predict(paths)


def test_every_command_works_on_photographs(cli):
    save_network("own.onnx")
    paths, _ = save_photographs("photos", per_class=5)
    encoder = ["--encoder", "own.onnx"]
    for damage in ([], ["--corrupt", "salt:0.25", "--corrupt-on", "test"]):
        result = cli.json("evaluate", "photos", *encoder, "--train-per-class", 3, *damage)
        assert result["results"][0]["accuracy"]["mean"] == 1
    shutil.move("photos/roof", "roof")
    cli("train", "photos", *encoder, "-o", "m.vicinal")
    cli("enroll", "m.vicinal", "roof", "--as", "roof", "-o", "m.vicinal")
    assert set(cli.labels("m.vicinal", "roof")) == {"roof"}
    shutil.move("roof", "photos/roof")
    shutil.move(paths[0], "photos/water/stray.png")
    assert cli.rows("suspects", "photos", *encoder)[0]["sample"] == "photos/water/stray.png"
    cli("report", "m.vicinal", "photos", "-o", "report.html")
    assert '"name":"photos/water/stray.png"' in Path("report.html").read_text()


def test_bad_encoders_are_refused_clearly(cli):
    save_photographs("photos", per_class=2)
    train = ["train", "photos", "-o", "m.vicinal", "--encoder"]
    assert "dinov2-small" in cli.error(*train, "dinov2-huge", status=2)
    Path("broken.onnx").write_text("no network")
    assert "ONNX Runtime" in cli.error(*train, "broken.onnx")
    with pytest.raises(ValueError, match="an encoder takes pictures"):
        vicinal.LCLRDClassifier(encoder="dinov2-small").fit(np.eye(4), [0, 0, 1, 1])


def test_a_poor_fit_on_pictures_suggests_an_encoder():
    pictures = np.random.default_rng(0).uniform(0, 255, (16, 32, 32))
    with pytest.warns(UserWarning, match="encoder=dinov2-small"):
        vicinal.LCLRDClassifier().fit(pictures, np.arange(16) % 4)


@pytest.fixture
def broken_hub(cli, monkeypatch):
    """Promises more bytes than it sends. Yields the paths that were asked for."""
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", "88249960")
            self.end_headers()
            self.wfile.write(bytes(1000))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", "hub")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()


def test_a_broken_download_leaves_nothing_and_offline_asks_for_nothing(
    cli, broken_hub, monkeypatch
):
    paths, _ = save_photographs("photos", per_class=2)
    train = ["train", "photos", "--encoder", "dinov2-small", "-o", "m.vicinal"]
    result = cli.run(*train)
    assert result.returncode == 1
    assert "downloading dinov2-small" in result.stderr and "try again" in result.stderr
    with pytest.raises(OSError, match="try again"):
        vicinal.read(paths, encoder="dinov2-small")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE" in cli.error(*train)
    assert len(broken_hub) == 2 * 3 and not Path("hub").exists()


def test_dinov2_matches_its_reference_from_the_command_and_from_python(cli, dinov2):
    for name in "ab":
        Path("set", name).mkdir(parents=True)
        Image.fromarray(reference_picture()).save(f"set/{name}/1.png")
    values, _ = cli.read("set", "--encoder", "dinov2-small", tolerance=1e-3)
    assert_allclose(values[0][::48], REFERENCE, atol=0.5)  # in 8 bits
    assert read_in_python("set", "--encoder", "dinov2-small").data.shape == (2, 384)


def test_a_model_of_32_bits_keeps_them(cli, dinov2):
    """The file is of `pca`, on the embeddings of `save_photographs`."""
    model = vicinal.load(ROOT / "tests" / "models" / "format5" / "encoders" / "dinov2.vicinal")
    embedding = vicinal._inputs.queries(model, ["probe.png"]).samples[0]
    assert_allclose(embedding[::48], REFERENCE, atol=1e-3)
    rounded = vicinal.read("probe.png", encoder="dinov2-small").data[0]
    assert np.corrcoef(embedding, rounded)[0, 1] > 0.99


def test_dinov2_recognises_photographs(cli, dinov2):
    paths, labels = save_photographs("photos", per_class=2)
    queries, truth = save_photographs("new", per_class=2, seed=1)
    model = vicinal.LCLRDClassifier(encoder="dinov2-small").fit(paths, labels)
    assert max(model.views_, key=model.views_.get) == "network"
    assert_array_equal(model.predict(queries), truth)
    model.save("m.vicinal")
    assert cli.labels("m.vicinal", *queries) == truth


def test_pictures_of_real_numbers_reach_the_network_at_its_scale(cli):
    save_network("net.onnx")
    picture = reference_picture()[..., 0]
    for name, values in {"bytes": picture, "shares": picture / np.float32(255)}.items():
        Image.fromarray(values).save(f"{name}.tif")
    found = vicinal.read(["bytes.tif", "shares.tif"], encoder="net.onnx").data
    assert_allclose(found[1], found[0], atol=0.05)


def test_weights_beside_the_network_are_part_of_it(cli):
    save_network("net.onnx")
    paths, labels = save_photographs("photos")
    whole = onnx.load("net.onnx")
    onnx.save(whole, "model.onnx", save_as_external_data=True, location="model.onnx_data")
    cli("train", "photos", "--encoder", "model.onnx", "-o", "m.vicinal")
    Path("model.onnx_data").write_bytes(bytes(Path("model.onnx_data").stat().st_size))
    assert cli.labels("m.vicinal", *paths) == labels  # by the copy that was kept
    assert "is not the" in cli.error("predict", "m.vicinal", paths[0], "--encoder", "model.onnx")
    Path("model.onnx_data").unlink()
    assert "no file beside it" in cli.error("info", "photos", "--encoder", "model.onnx")


def save_transformer(path, size=(8, 8), class_token=False, pooler=False, kind=TensorProto.FLOAT):
    """Its tokens are the patches of 4 by 4 pixels. Its class token is their least, and its pooler
    their greatest."""
    shape = numpy_helper.from_array(np.array([1, 48, -1]), "shape")
    nodes = [
        helper.make_node("Cast", ["pixels"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("SpaceToDepth", ["floats"], ["map"], blocksize=4),
        helper.make_node("Reshape", ["map", "shape"], ["columns"]),
        helper.make_node("Transpose", ["columns"], ["patches"], perm=[0, 2, 1]),
        helper.make_node("ReduceMin", ["patches"], ["first"], axes=[1]),
        helper.make_node("Concat", ["first"] * class_token + ["patches"], ["all"], axis=1),
        helper.make_node("Cast", ["all"], ["last_hidden_state"], to=kind),
        helper.make_node("ReduceMax", ["patches"], ["pooler_output"], axes=[1], keepdims=0),
    ]
    outputs = [helper.make_tensor_value_info("last_hidden_state", kind, None)]
    outputs += [helper.make_tensor_value_info("pooler_output", TensorProto.FLOAT, None)] * pooler
    pixels = helper.make_tensor_value_info("pixels", kind, [1, 3, *size])
    graph = helper.make_graph(nodes, "tokens", [pixels], outputs, [shape])
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=opsets), path)


@pytest.mark.parametrize(
    "exported, pool",
    [
        ({}, np.mean),
        ({"pooler": True}, np.max),
        ({"pooler": True, "class_token": True}, np.min),
        ({"kind": TensorProto.FLOAT16}, np.mean),
    ],
    ids=["no class token", "pooler", "class token", "float16"],
)
def test_what_stands_for_the_picture(cli, exported, pool):
    save_transformer("net.onnx", (8, 12), **exported)
    pixels = np.random.default_rng(0).integers(1, 255, (2, 8, 12, 3), np.uint8)
    for name, picture in zip("ab", pixels, strict=True):
        Path("set", name).mkdir(parents=True)
        Image.fromarray(picture).save(f"set/{name}/1.png")
    flags = "--encoder", "net.onnx", "--encoder-mean", 0, "--encoder-std", 1
    values, _ = cli.read("set", *flags, tolerance=1e-4)
    expected = pool(pixels.reshape(2, 2, 4, 3, 4, 3) / 255, (1, 3)).reshape(2, 48)
    assert_allclose(values, expected, atol=1e-3)


@pytest.mark.parametrize("size", [None, (64, 48)], ids=["whole", "tiles"])
def test_an_oblong_grid_of_patches_keeps_its_places(cli, size):
    save_transformer("net.onnx", (16, 32), class_token=True)
    width, height = size or (32, 16)
    parts = np.random.default_rng(0).integers(100, 110, (13, height, width, 3), np.uint8)
    parts[-1, -8:-4, -12:-8] = 250, 20, 20
    model = vicinal.Inspector(encoder="net.onnx", encoder_size=size).fit(parts[:-1])
    errors = model.errors(parts[-1:])[0]
    assert errors.shape == (height // 4, width // 4) and errors[-2, -3] == errors.max()


def test_dinov2_inspects_in_the_pictures_own_proportions(cli, dinov2):
    parts = np.random.default_rng(0).integers(100, 110, (5, 30, 360, 3), np.uint8)
    parts[-1, 12:18, 300:306] = 250, 20, 20
    model = vicinal.Inspector(encoder="dinov2-small", encoder_size=194).fit(parts[:-1])
    assert model.errors(parts[-1:]).shape == (1, 4, 48)  # in two tiles
    assert model.faults(parts[-1:])[0][0].mask[15, 303]


def test_a_pool_is_encoded_once(cli):
    save_network("net.onnx")
    save_photographs("photos")
    first = cli("suggest", "photos", "-n", 3, "--encoder", "net.onnx")
    kept = {path: path.stat().st_mtime_ns for path in Path("cache/vicinal/embeddings").iterdir()}
    assert (
        len(kept) == 12
        and len({Path(line.split(",")[1]).parent for line in first.split()[1:]}) == 3
    )
    damaged = min(kept)
    damaged.write_bytes(damaged.read_bytes()[:-4])
    assert cli("suggest", "photos", "-n", 3, "--encoder", "net.onnx") == first
    assert [path for path in kept if path.stat().st_mtime_ns != kept[path]] == [damaged]


def test_a_network_s_patches_find_a_fault_on_a_part_that_lies_anywhere(cli):
    save_network("net.onnx")
    random, parts = np.random.default_rng(0), np.full((22, 16, 16, 3), 200, np.uint8)
    for part, (top, left) in zip(parts, 4 * random.integers(0, 4, (22, 2)), strict=True):
        part[top : top + 4, left : left + 4] = random.integers(
            [30, 60, 150], [39, 69, 159], (4, 4, 3)
        )
    parts[-1, 4:8, 8:12] = 250, 20, 20
    vicinal.Inspector(encoder="net.onnx").fit(parts[:20]).save("m.vicinal")
    model = vicinal.load("m.vicinal")
    assert model.predict(parts[20:]).tolist() == [1, -1]
    assert np.unravel_index(model.errors(parts[-1:])[0].argmax(), (4, 4)) == (1, 2)


def test_the_pixels_find_a_missing_component_among_familiar_patches(cli):
    save_network("net.onnx")
    boards = np.random.default_rng(0).integers(195, 205, (22, 16, 16, 3), np.uint8)
    boards[:, 4:8, :4] //= 3
    boards[:-1, 4:8, 8:12] //= 3
    model = vicinal.Inspector(encoder="net.onnx").fit(boards[:20])
    whole, lacking = model.faults(boards[20:])
    assert not whole and lacking[0].mask[6, 10]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_model_keeps_its_network_open_across_threads_forks_and_pickles(cli):
    save_network("own.onnx")
    paths, labels = save_photographs("photos")
    model = vicinal.LCLRDClassifier(encoder="own.onnx").fit(paths, labels)
    assert model.predict(paths).tolist() == labels
    assert pickle.loads(pickle.dumps(model)).predict(paths).tolist() == labels
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(model.predict(paths), labels)
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0

    Path("own.onnx").unlink()
    shutil.rmtree("cache")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda path: model.predict([path])[0], paths)) == labels


@pytest.mark.parametrize("batch, kind", [(8, TensorProto.FLOAT), ("n", TensorProto.UINT8)])
def test_a_network_that_cannot_be_run_is_refused_in_our_words(cli, batch, kind):
    graph = helper.make_graph(
        [helper.make_node("Flatten", ["pixels"], ["row"])],
        "odd",
        [helper.make_tensor_value_info("pixels", kind, [batch, 3, 4, 4])],
        [helper.make_tensor_value_info("row", kind, [batch, 48])],
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=opsets), "odd.onnx")
    assert "one picture at a time" in cli.error("info", "probe.png", "--encoder", "odd.onnx")
    with pytest.raises(ValueError, match="one picture at a time"):
        vicinal.read("probe.png", encoder="odd.onnx")
