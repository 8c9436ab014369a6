"""Several shots of one part, which no name ties together."""

from pathlib import Path

import numpy as np
import pytest
import vicinal
from PIL import Image
from scipy.ndimage import gaussian_filter, rotate
from vicinal import LCLRDClassifier

pytestmark = pytest.mark.filterwarnings("ignore:.*(near chance|accuracy is low)")
RANDOM = np.random.default_rng


def texture(random):
    values = gaussian_filter(random.normal(size=(40, 40)), 2)
    return 1 + 0.15 * values / values.std()


def shots(parts=24, each=5):
    """Each part under several lights, with labels that have nothing to do with its look."""
    random, (y, x) = RANDOM(0), np.indices((40, 40)) / 40 - 0.5
    pictures = [
        surface * np.exp(random.normal(0, 0.6) * x + random.normal(0, 0.6) * y) * 80
        for surface in (texture(random) for _ in range(parts))
        for _ in range(each)
    ]
    noise = random.normal(0, 3, np.shape(pictures))
    return np.clip(pictures + noise, 0, 255), np.arange(parts * each) // each % 2


def test_shots_of_one_part_do_not_vouch_for_each_other(cli):
    X, y = shots()
    assert LCLRDClassifier().fit(X, y).best_score_ < 0.8
    for name, picture, label in zip(RANDOM(1).permutation(len(y)), X, y, strict=True):
        (folder := Path("parts", "ab"[label])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.uint8(picture)).save(folder / f"{name}.png")
    assert cli.json("evaluate", "parts")["results"][0]["accuracy"]["mean"] < 0.8


def test_the_frames_of_a_turn_are_not_one_specimen():
    things = [texture(RANDOM(seed)) * 80 for seed in range(4)]
    X = [rotate(one, turn, reshape=False, mode="nearest") for one in things for turn in range(72)]
    assert LCLRDClassifier().fit(np.array(X), np.arange(288) // 72).best_score_ > 0.95


def test_a_scene_that_all_classes_share_is_no_specimen():
    X, _ = shots(parts=6, each=16)
    model = LCLRDClassifier().fit(X, np.arange(96) % 2)
    assert not any("held out with" in note for note in model.notes_)


def test_a_class_of_one_part_is_tested_on_its_own_shots():
    X, _ = shots(parts=8, each=8)
    assert LCLRDClassifier().fit(X, np.arange(64) // 8).best_score_ > 0.95


def test_named_groups_overrule_the_search_for_shots():
    X, y = shots()
    assert LCLRDClassifier().fit(X, y, groups=np.arange(len(y))).best_score_ > 0.95


def test_shots_are_found_beside_a_pool():
    X, y = shots(parts=30)
    marked = np.where(np.arange(len(y)) < 120, y, -1)
    assert LCLRDClassifier(unlabelled=-1).fit(X, marked).best_score_ < 0.8


def test_numbered_folders_are_specimens_and_their_maps_are_masks(cli):
    for k, picture in enumerate(shots(parts=24, each=1)[0]):
        (folder := Path("parts", "ab"[k % 2], f"part{k // 6}", "maps")).mkdir(0o777, True, True)
        Image.fromarray(np.uint8(picture)).save(folder.parent / f"view{k}.png")
        Image.fromarray(picture > 80).save(folder / f"view{k}-map.png")
    found = vicinal.read("parts")
    assert (len(found.data), len(set(found.groups))) == (24, 4)
    assert len(set(vicinal.read("parts", groups="none").groups)) == 24
