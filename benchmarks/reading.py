"""The time to read a large table and a folder of pictures, beside pandas and Pillow."""

import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import vicinal
from PIL import Image


def ratio(ours: Callable[[], object], theirs: Callable[[], object]) -> float:
    return min(timeit.repeat(ours, number=1, repeat=3)) / min(
        timeit.repeat(theirs, number=1, repeat=3)
    )


with tempfile.TemporaryDirectory() as name:
    folder, random = Path(name), np.random.default_rng(0)
    table, pictures = folder / "table.csv", folder / "pictures"
    frame = pd.DataFrame(random.normal(size=(10_000, 200)).round(5)).add_prefix("f")
    frame.assign(label=random.choice(["a", "b"], len(frame))).to_csv(table, index=False)
    paths = [pictures / str(k % 2) / f"{k}.png" for k in range(1000)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(256, size=(64, 64), dtype=np.uint8)).save(path)
    of_table = ratio(lambda: vicinal.read(table), lambda: pd.read_csv(table))
    of_pictures = ratio(
        lambda: vicinal.read(pictures), lambda: [np.array(Image.open(p)) for p in paths]
    )
    print(
        f"a table takes {of_table:.1f} times pandas' time, and pictures {of_pictures:.1f} Pillow's"
    )
