"""Faulty parts and false substances, from good samples alone, beside the usual peers.

python benchmarks/inspection.py
"""

import warnings
from pathlib import Path

import numpy as np
from common import DATA, Array
from PIL import Image
from scipy.ndimage import distance_transform_edt
from sklearn.metrics import roc_auc_score
from timing import print_row
from vicinal import Inspector, _inputs


def is_on_fault(errors: Array, picture: Path) -> bool:
    """Whether the highest error lies within 2 % of the picture's size from the true fault."""
    truth = picture.parents[2] / "ground_truth" / picture.parent.name / f"{picture.stem}_mask.png"
    gaps = distance_transform_edt(np.asarray(Image.open(truth).convert("L")) < 128)
    place = (np.array(np.unravel_index(errors.argmax(), errors.shape)) + 0.5) / errors.shape
    return bool(gaps[tuple((place * gaps.shape).astype(int))] <= 0.02 * max(gaps.shape))


def nearest_patches(model: Inspector, good: list[Path], new: list[Path]) -> Array:
    """AnomalyDINO's map, from the same network's patches as the model's."""
    grid, width = model.errors(good[:1]).shape[1:], 384

    def patches(paths: list[Path]) -> Array:
        rows = _inputs.queries(model, paths).samples[:, -width * np.prod(grid) :]
        each = rows.reshape(len(paths), -1, width)
        return np.asarray(each / np.linalg.norm(each, axis=2, keepdims=True))

    bank = patches(good).reshape(-1, width)
    return np.array([1 - (own @ bank.T).max(1) for own in patches(new)]).reshape(-1, *grid)


def figures(folder: Path) -> list[list[float]]:
    good, new = sorted(folder.glob("train/good/*")), sorted(folder.glob("test/*/*"))
    is_good = np.array([path.parent.name == "good" for path in new])

    def row(scores: Array, maps: Array, threshold: float) -> list[float]:
        alarms = np.heaviside(threshold - scores, 0)
        hits = [is_on_fault(maps[i], new[i]) for i in np.flatnonzero(~is_good)]
        auroc = roc_auc_score(is_good, scores)
        return [auroc, alarms[~is_good].mean(), alarms[is_good].mean(), float(np.mean(hits))]

    models = [Inspector(encoder=encoder).fit(good) for encoder in (None, "dinov2-small")]
    maps = nearest_patches(models[1], good, new)
    worst = np.sort(maps.reshape(len(new), -1))[:, -maps[0].size // 100 :].mean(1)
    ours = [row(model.score_samples(new), model.errors(new), model.offset_) for model in models]
    return [*ours, row(-worst, maps, np.nan)]


def simca(good: Array, new: Array, components: int) -> Array:
    """DD-SIMCA's total distance: those within the subspace and from it, each as a chi-square."""
    _, sizes, axes = np.linalg.svd(good - good.mean(0), full_matrices=False)
    rows = np.vstack([good, new]) - good.mean(0)
    places = rows @ axes[:components].T
    within = ((places / sizes[:components]) ** 2).sum(1)
    outside = ((rows - places @ axes[:components]) ** 2).sum(1)
    count = len(good)
    parts = [one[count:] * one[:count].mean() / one[:count].var() for one in (within, outside)]
    return np.asarray(parts[0] + parts[1])


def substances() -> None:
    oregano, dye = (
        dict(np.load(DATA / "authentic" / f"{name}.npz")) for name in ("oregano", "dye")
    )
    for name, data, train, label in [
        ("Oregano", oregano, oregano["part"] == "Target_Train", "Oregano"),
        ("A dye", dye, dye["train"], "good"),
    ]:
        test = ~train & (data["y"] != "unknown")
        good, new, is_good = data["X"][train], data["X"][test], data["y"][test] == label
        ours = roc_auc_score(is_good, Inspector().fit(good).score_samples(new))
        peer = max(roc_auc_score(is_good, -simca(good, new, count)) for count in range(1, 11))
        print_row(name, 100 * ours, 100 * peer)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| | AUROC | Caught | False alarms | Pointed at |")
    table = np.mean([figures(folder) for folder in sorted((DATA / "parts").iterdir())], 0)
    for name, row in zip(("Pixels", "DINOv2", "Nearest patches"), table, strict=True):
        print_row(name, *100 * row)
    substances()
