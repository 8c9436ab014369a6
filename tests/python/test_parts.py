"""An inspector finds the part, and looks where it is told to."""

import numpy as np
import pytest
import vicinal
from PIL import Image
from test_encoder import save_network
from test_line import cloth, rows_in, save_all
from vicinal import Inspector

pytestmark = pytest.mark.filterwarnings("ignore:left out")
SIDE = 96
DOWN, ACROSS = np.mgrid[:SIDE, :SIDE] - (SIDE - 1) / 2


def brackets(count, seed, shift=0.0, turn=0.0, by=(0, 0), flaw=0, belt=False):
    """Plates with a hole, and where each one's flaw lies. They wander by up to so many pixels and
    degrees, about a place that lies `by` off the centre."""
    random, pictures, places = np.random.default_rng(seed), [], []
    for _ in range(count):
        (dy, dx), angle = (
            random.uniform(-shift, shift, 2) + by,
            np.radians(random.uniform(-turn, turn)),
        )
        cos, sin = np.cos(angle), np.sin(angle)
        y, x = cos * (DOWN - dy) - sin * (ACROSS - dx), sin * (DOWN - dy) + cos * (ACROSS - dx)
        depth = np.minimum(np.minimum(18 - abs(y), 28 - abs(x)), np.hypot(y - 4, x - 14) - 6)
        spot = np.hypot(y + 14, x + 15)
        picture = 40 + np.clip(depth + 0.5, 0, 1) * (130 + flaw * (spot < 3))
        if belt:
            weave = 20 * np.sin(random.normal(0, 0.7) * DOWN + random.normal(0, 0.7) * ACROSS)
            picture = np.where(
                np.hypot(DOWN, ACROSS) > 38, random.uniform(60, 200) + weave, picture
            )
        pictures.append(picture + random.normal(0, 2, picture.shape))
        places.append(np.unravel_index(spot.argmin(), spot.shape))
    return np.clip(pictures, 0, 255).astype(np.uint8), places


def failing(model, pictures):
    return np.mean(model.predict(pictures) == -1)


@pytest.mark.parametrize(
    "how",
    [{"shift": 8, "turn": 10}, {"shift": 5, "turn": 180}, {"shift": 19}, {"belt": True}],
    ids=str,
)
def test_a_faint_flaw_is_found_where_it_lies_in_the_picture(how):
    model = Inspector().fit(brackets(25, 0, **how)[0])
    pictures, places = brackets(10, 2, flaw=-25, **how)
    assert failing(model, brackets(40, 1, **how)[0]) < 0.2
    for faults, place in zip(model.faults(pictures), places, strict=True):
        assert faults[0].mask[place] and faults[0].area < 200


def test_a_part_may_lie_a_little_off_but_not_be_misplaced():
    model = Inspector().fit(brackets(25, 0)[0])
    assert failing(model, brackets(20, 1, by=(0.5, 0.7))[0]) < 0.2
    assert failing(model, brackets(5, 2, by=(0, 6))[0]) == 1
    assert failing(model, brackets(5, 3)[0][:, ::-1, ::-1]) == 1


def test_a_texture_is_left_alone(cli):
    for name, pictures in ("cloth", cloth(10, 0)), ("brackets", brackets(10, 0)[0]):
        save_all(name, pictures)
        said = cli("train", name, "--method", "inspect", "-o", "m.vicinal")
        assert ("the part is found" in said) == (name == "brackets")


def scenes(count, seed, flaw=0):
    """A bracket at 200,100 in a large picture, whose other pixels are anything."""
    pictures = np.random.default_rng(seed).integers(0, 256, (count, 300, 400), np.uint8)
    own, places = brackets(count, seed, flaw=flaw)
    inside = np.hypot(DOWN, ACROSS) < 47
    pictures[:, 100:196, 200:296][:, inside] = own[:, inside]
    return pictures, np.add(places, [100, 200])


MASK = np.hypot(*(np.mgrid[:300, :400] - np.array([147.5, 247.5])[:, None, None])) < 45


@pytest.mark.parametrize("encoder", [[], ["--encoder", "own.onnx"]], ids=["pixels", "encoder"])
@pytest.mark.parametrize("where", [("--region", "216,120,280,176"), ("--mask", "mask.png")])
def test_only_the_region_or_the_mask_counts(cli, where, encoder):
    save_network("own.onnx")
    Image.fromarray(MASK).save("mask.png")
    (pictures, places), (sound, _) = scenes(3, 1, flaw=-60), scenes(10, 2)
    save_all("good", scenes(20, 0)[0])
    paths = save_all("new", pictures)
    done = cli.run("train", "good", "--method", "inspect", *where, *encoder, "-o", "m.vicinal")
    if "needs ONNX Runtime" in done.stderr:
        pytest.skip("there is no ONNX Runtime")
    cli("predict", "m.vicinal", "new", *encoder, "--faults", "found")
    model = vicinal.load("m.vicinal").set_params(encoder=encoder[-1] if encoder else None)
    first = [row for row in rows_in("found/faults.csv") if row["fault"] == "1"]
    for faults, place, row in zip(model.faults(paths), places, first, strict=True):
        assert faults[0].mask.shape == (300, 400) and faults[0].mask[tuple(place)]
        assert faults[0].box == tuple(int(row[side]) for side in ("left", "top", "right", "bottom"))
    assert failing(model, sound) < 0.4
    assert (model.score_samples(sound * MASK) == model.score_samples(sound)).all()


def test_python_takes_a_box_and_an_array_and_says_what_is_wrong():
    good, (flawed, places) = scenes(12, 0)[0], scenes(1, 1, flaw=-60)
    for model in Inspector(region=(216, 120, 280, 176)), Inspector(mask=MASK):
        model.fit(good)
        assert model.faults(flawed)[0][0].mask[tuple(places[0])]
        assert model.faults(flawed.repeat(2, 1).repeat(2, 2))[0][0].mask[tuple(2 * places[0])]
        with pytest.raises(ValueError, match="whole pictures"):
            model.predict(flawed[:, :, :300])
    for wrong, message in [
        ({"region": (0, 0, 500, 100)}, "which are 400x300"),
        ({"region": "9,9,5,20"}, "left, top, right and bottom"),
        ({"mask": MASK.T}, "draw it on one of them"),
        ({"mask": MASK * 0}, "nothing to look at"),
    ]:
        with pytest.raises(ValueError, match=message):
            Inspector(**wrong).fit(good)


def blobs(count, seed):
    """A product of which no two look alike."""
    random = np.random.default_rng(seed)
    coarse = random.uniform(0, 255, (count, 6, 6)).astype(np.uint8)
    return np.array([Image.fromarray(one).resize((SIDE, SIDE), Image.BICUBIC) for one in coarse])


def test_a_product_that_varies_much_does_not_blind_the_inspector_to_another():
    good, flawed = brackets(20, 0, shift=2)[0], brackets(10, 1, shift=2, flaw=-100)[0]
    enrolled = Inspector().fit(good).enroll(blobs(20, 0), 20 * ["good"])
    for model in enrolled, Inspector().fit(np.r_[good, blobs(20, 0)]):
        assert failing(model, flawed) == 1
        assert failing(model, blobs(20, 1)) < 0.3


def test_a_sample_keeps_its_name_when_its_namesake_is_removed(tmp_path):
    pictures = brackets(9, 0)[0]
    paths = [tmp_path / folder / "1.png" for folder in "ab"]
    for path, picture in zip(paths, pictures, strict=False):
        path.parent.mkdir()
        Image.fromarray(picture).save(path)
    model = Inspector().fit(pictures[2:]).enroll([paths[0]]).enroll([paths[1]]).remove("1.png")
    assert [name for name in model.samples_ if ".png" in name] == ["1.png (2)"]


def test_black_frames_are_never_learned():
    frames = np.zeros((8, SIDE, SIDE), np.uint8)
    with pytest.warns(UserWarning, match="show nothing"):
        model = Inspector().fit(np.r_[brackets(20, 0)[0], frames])
    assert failing(model, frames) == 1
