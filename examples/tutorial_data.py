"""Writes the files that the manual's tutorials use into the current folder."""

from pathlib import Path

import numpy as np
from fashion import NAMES, load_fashion, scenes
from minerals import AXIS, PEAKS, measure
from numpy.typing import NDArray
from PIL import Image


def save(path: str, picture: NDArray[np.uint8]) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)


random = np.random.default_rng(0)
X, y = load_fashion("train", per_class=12)
for number, (row, scene, name) in enumerate(zip(X, scenes(X, random), NAMES[y], strict=True)):
    if name in ("trousers", "pullover", "boot", "bag"):
        part = "new_" if number % 12 == 11 else "more_" if name == "bag" else ""
        place = name if part == "new_" else f"{name}/{number}"
        save(f"{part}clothes/{place}.png", row.reshape(28, 28))
        save(f"{part}scenes/{place}.png", scene)

for mineral in PEAKS:
    Path("minerals", mineral).mkdir(parents=True, exist_ok=True)
    for number in range(7):
        np.savetxt(f"minerals/{mineral}/{number}.txt", np.c_[AXIS, measure(mineral, random)])
np.savetxt("sample.txt", np.c_[AXIS, measure("dolomite", random, faulty=True)])
