"""Writes the files that the manual's tutorials use into the current folder."""

from pathlib import Path

import numpy as np
from fashion import NAMES, load_fashion, scenes
from minerals import AXIS, PEAKS, measure
from numpy.typing import NDArray
from PIL import Image

KNOWN = "trousers", "pullover", "boot"


def save(path: str, picture: NDArray[np.uint8]) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)


random = np.random.default_rng(0)
for part, count in {"train": 11, "t10k": 1}.items():
    X, y = load_fashion(part, count)
    for number, (row, scene, name) in enumerate(zip(X, scenes(X, random), NAMES[y], strict=True)):
        prefix = "new_" if part == "t10k" else "more_" if name == "sandal" else ""
        file = f"{name}.png" if part == "t10k" else f"{name}/{number}.png"
        if name in (*KNOWN, "sandal"):
            save(f"{prefix}clothes/{file}", row.reshape(28, 28))
        if name in KNOWN:
            save(f"{prefix}scenes/{file}", scene)

for mineral in PEAKS:
    Path("minerals", mineral).mkdir(parents=True, exist_ok=True)
    for number in range(7):
        np.savetxt(f"minerals/{mineral}/{number}.txt", np.c_[AXIS, measure(mineral, random)])
sample = measure("dolomite", random)
sample[[100, 350]] += 5  # cosmic rays
np.savetxt("sample.txt", np.c_[AXIS, sample])
