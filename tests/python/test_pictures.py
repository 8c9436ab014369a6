from pathlib import Path

import numpy as np
import pytest
from conftest import planted, save_pictures
from PIL import Image, ImageOps

pytestmark = pytest.mark.readers

GREY = np.add.outer(np.arange(8) * 20, np.arange(6) * 10).astype(np.uint8)
FORMS = {
    **{
        name: (Image.fromarray(GREY), name) for name in ("PPM", "PNG", "TIFF", "GIF", "BMP", "JPEG")
    },
    **{
        f"16-bit {name}": (Image.fromarray(GREY.astype("u2") * 257), name)
        for name in ("PPM", "PNG", "TIFF")
    },
    **{
        f"{mode} {name}": (Image.fromarray(GREY).convert(mode), name)
        for mode, name in [
            ("RGB", "PPM"),
            ("RGBA", "PNG"),
            ("LA", "PNG"),
            ("P", "PNG"),
            ("RGBA", "TIFF"),
        ]
    },
}


@pytest.mark.parametrize("picture, format", FORMS.values(), ids=FORMS)
def test_formats_are_known_by_content(cli, picture, format):
    for label in "ab":
        Path("d", label).mkdir(parents=True)
        picture.save(
            f"d/{label}/picture.jpg", format, quality=100
        ) if format == "JPEG" else picture.save(f"d/{label}/picture.jpg", format)
    values, labels = cli.read("d", tolerance=1)
    np.testing.assert_allclose(values, [GREY.ravel()] * 2, atol=2 if format == "JPEG" else 1e-3)
    assert labels == ["a", "b"]
    Path("cut").write_bytes((whole := Path("d/a/picture.jpg").read_bytes())[: len(whole) // 2])
    cli.error("info", "cut")


def test_clutter_is_counted_and_an_odd_picture_is_named(cli):
    save_pictures("d", *planted(features=64))
    Path("d/0/empty.png").touch()
    Path("d/.DS_Store").write_text("x")
    assert "skipped 2 files" in cli("info", "d")
    Image.fromarray(GREY).save("d/1/9_Ambient.png")
    said = cli.run("train", "d", "-o", "m").stderr
    assert "scaled to 8x8" in said and "--resize" in said
    assert cli.json("info", "d", "--exclude", "*_Ambient.png")["n_samples"] == 24
    assert cli.json("info", "d", "--resize", "4x4")["n_samples"] == 25


def test_the_model_resizes_and_colours_its_queries(cli):
    save_pictures("d", *planted(features=64))
    cli("train", "d", "-o", "m", "--resize", "8x8", "--colour")
    Image.open("d/2/5.png").resize((32, 32), Image.NEAREST).save("=query.bmp")
    (row,) = cli.rows("predict", "m", "=query.bmp")
    assert (row["sample"], row["label"]) == ("'=query.bmp", "2")
    assert cli.json("info", "m")["n_features"] == 192


def test_labels_in_file_names(cli):
    for name in ("obj1__0", "obj1__5", "obj12__0", "obj12__5"):
        Image.fromarray(GREY).save(f"{name}.png")
    assert cli.json("info", ".")["classes"] == ["obj1", "obj12"]
    assert cli.json("info", ".", "--label-pattern", r"__(\d)")["classes"] == ["0", "5"]


def test_too_many_pixels_are_refused(cli):
    Path("big.pgm").write_bytes(b"P5 60000 60000 255 ")
    assert "limit" in cli.error("info", "big.pgm")


def test_recognises_held_out_faces(cli, data):
    faces = data / "orl" / "att_faces"
    cli("train", faces, "--exclude", "[6-9].pgm", "--resize", "32x32", "-o", "m")
    rows = cli.rows("predict", "m", *faces.glob("s*/[6-9].pgm"))
    assert np.mean([Path(row["sample"]).parent.name == row["label"] for row in rows]) > 0.88


COLOUR = np.random.default_rng(0).integers(0, 256, (8, 6, 4)).astype(np.uint8)


def read_one(cli, name, *flags, tolerance=1):
    Path("list.txt").write_text(f"{name},a\n{name},b\n")
    return np.array(cli.read("list.txt", "--colour", *flags, tolerance=tolerance)[0][0])


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["p.jpg", "p.png", "p.tif", "p.webp"])
def test_pictures_are_upright(cli, name, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(GREY).convert("RGB").save(name, exif=exif, lossless=True)
    expected = np.array(ImageOps.exif_transpose(Image.open(name)))
    np.testing.assert_allclose(read_one(cli, name), expected.ravel(), atol=1)


@pytest.mark.parametrize(
    "name, picture, options",
    [
        ("p.png", Image.fromarray(GREY), {"transparency": 30}),
        (
            "p.png",
            Image.fromarray(COLOUR[..., :3]),
            {"transparency": tuple(COLOUR[1, 1, :3].tolist())},
        ),
        ("p.gif", Image.fromarray(GREY).convert("P"), {"transparency": 30}),
        ("p.png", Image.fromarray(COLOUR), {}),
        ("p.tif", Image.fromarray(COLOUR), {}),
        ("p.tif", Image.fromarray(GREY.astype("f4")), {}),
        ("p.tif", Image.fromarray(GREY > 90), {}),
        ("p.bmp", Image.fromarray(COLOUR[..., :3]), {}),
        ("p.bmp", Image.fromarray(COLOUR), {}),
        ("p.jpg", Image.fromarray(COLOUR[..., :3]).convert("CMYK"), {}),
        ("p.avif", Image.fromarray(GREY), {"quality": 100}),
    ],
)
def test_pictures_read_as_pillow_reads_them_over_white(cli, name, picture, options):
    picture.save(name, **options)
    opened = Image.open(name).convert("RGBA")
    expected = Image.alpha_composite(Image.new("RGBA", opened.size, "white"), opened).convert("RGB")
    np.testing.assert_allclose(read_one(cli, name), np.ravel(expected), atol=1)


def test_each_page_of_a_tiff_is_a_sample(cli):
    for label in "ab":
        Path("d", label).mkdir(parents=True)
        pages = [Image.fromarray(GREY + k) for k in range(3)]
        pages[0].save(f"d/{label}/s.tif", save_all=True, append_images=pages[1:])
    values, labels = cli.read("d")
    assert [row[0] for row in values] == [0, 1, 2] * 2 and labels == list("aaabbb")


def save_numbered(*names):
    for number, name in enumerate(names):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(GREY + number).save(name)


@pytest.mark.parametrize(
    "text, arguments",
    [
        ("d/b c.png;y\nd/a.png;x\nd/e.png;y\n", ["t.txt"]),
        ("label,path\ny,d\\b c.png\nx,d\\a.png\ny,d\\e.png\n", ["t.txt"]),
        ("filename,label\nb c.png,y\na.png,x\ne.png,y\n", ["d", "--labels", "t.txt"]),
        ("id,breed\nb c,y\na,x\ne,y\n", ["d", "--labels", "t.txt"]),
    ],
)
def test_a_list_or_a_table_labels_pictures(cli, text, arguments):
    save_numbered("d/a.png", "d/b c.png", "d/e.png")
    Path("t.txt").write_text(text)
    values, labels = cli.read(*arguments)
    assert {row[0]: label for row, label in zip(values, labels, strict=True)} == {
        0: "x",
        1: "y",
        2: "y",
    }


def test_classes_at_any_depth(cli):
    save_numbered(*(f"d/wrapped/{top}/{sign}/1.png" for top in "ab" for sign in "xy"))
    assert cli.read("d")[1] == list("aabb")
    assert "--label-depth" in cli.run("train", "d", "-o", "m").stderr
    assert cli.read("d/wrapped", "--label-depth", 2)[1] == ["a/x", "a/y", "b/x", "b/y"]


def test_the_labelled_part_of_a_split_is_used(cli):
    save_numbered("d/train/a/1.png", "d/train/b/1.png", "d/test/1.png", "d/test/2.png")
    assert cli.read("d")[1] == ["a", "b"]
    save_numbered("d/val/a/1.png")
    about = cli.json("info", "d")
    assert about["split"] == {"train": 2, "test": 1} and "split: test" in str(about["notes"])


def test_a_folder_that_gives_no_sample_is_named(cli):
    save_numbered("d/a/1.png", "d/b/1.png")
    Path("d/c").mkdir()
    Path("d/c/raw.cr2").write_bytes(b"\0raw")
    assert "d/c gives no sample: it has only .cr2" in cli.run("train", "d", "-o", "m").stderr


def test_mixed_sizes_get_a_sensible_one(cli):
    save_numbered(*(f"d/{k % 2}/{k}.png" for k in range(40)))
    Image.new("L", (300, 500)).save("d/1/39.png")
    assert cli.json("info", "d")["n_features"] == GREY.size
    for k in range(30):
        Image.new("L", (300 + k, 300)).save(f"d/{k % 2}/{k}.png")
    assert 4000 < cli.json("info", "d")["n_features"] < 4200


@pytest.mark.parametrize("suffix", ["webp", "bmp", "tif", "gif"])
def test_repair_keeps_untouched_values_exact(cli, suffix):
    X, y = planted(features=64)
    save_pictures("d", X, y)
    cli("train", "d", "-o", "m")
    Image.open("d/0/0.png").save(f"q.{suffix}", lossless=True)
    cli("repair", "m", f"q.{suffix}", "-o", f"out.{suffix}")
    np.testing.assert_array_equal(np.ravel(Image.open(f"out.{suffix}").convert("L")), X[0])


def test_info_describes_pictures_as_train_reads_them(cli):
    for k, picture in enumerate(np.random.default_rng(0).integers(0, 255, (6, 12, 12, 3), "u1")):
        (folder := Path("parts", "ab"[k % 2])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(folder / f"{k}.png")
    cli("train", "parts", "-o", "m")
    assert cli.json("info", "parts")["n_features"] == cli.json("info", "m")["n_features"] == 432
