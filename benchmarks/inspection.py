"""Faulty bottles, from good ones alone: as they were photographed, and lying anywhere.

python benchmarks/inspection.py
"""

import numpy as np
from common import DATA, Array
from PIL import Image
from sklearn.metrics import roc_auc_score
from timing import print_row
from vicinal import Inspector


def bottles(pattern: str, loose: bool) -> Array:
    """Loose ones are turned at random, and shifted by up to a quarter of their size."""
    pictures = [
        Image.open(path).convert("RGB") for path in sorted((DATA / "bottles").glob(pattern))
    ]
    random = np.random.default_rng(len(pictures))
    for k, picture in enumerate(pictures if loose else []):
        side = picture.width
        pictures[k] = Image.new("RGB", (side * 3 // 2,) * 2, "white")
        turned = picture.rotate(random.uniform(0, 360), Image.Resampling.BICUBIC, fillcolor="white")
        pictures[k].paste(turned, tuple(random.integers(0, side // 2, 2).tolist()))
    return np.array(pictures)


if __name__ == "__main__":
    names = sorted((DATA / "bottles").glob("queries/*/*"))
    is_good = np.array([path.parent.name == "good" for path in names])
    for loose in (False, True):
        good, queries = bottles("good/*", loose), bottles("queries/*/*", loose)
        models = [(None, 8), (None, 60), ("dinov2-small", 8), ("dinov2-small", 60)]
        scores = (Inspector(encoder=one).fit(good[:n]).score_samples(queries) for one, n in models)
        print_row(
            "Anywhere" if loose else "In place", *(100 * roc_auc_score(is_good, s) for s in scores)
        )
