"""What the views add, and what the method adds: five methods, each flat and with views."""

import numpy as np
from common import DATA, FASHION, evaluate_arrays, load_idx, load_mat, random_split
from timing import print_row

DAMAGE = {"pictures": "bend:0.03+stains:0.15", "spectra": "drift:0.2+stains:0.05"}


def main() -> None:
    spectra = [
        np.load(DATA / "spectra" / f"{name}.npz")
        for name in ("BacteriaRaman", "CollagenFTIR", "Rock")
    ]
    sets = {
        "pictures": [
            load_mat("yaleb/YaleB_32x32.mat"),
            load_mat("orl/ORL_32x32.mat"),
            load_idx(FASHION, "t10k"),
        ],
        "spectra": [
            (arrays["X"], np.unique(arrays["y"], return_inverse=True)[1]) for arrays in spectra
        ],
    }
    print("| Data | Method | Flat: clean | damaged | With views: clean | damaged |")
    for kind, method in ((k, m) for k in sets for m in ("lclrd", "src", "crc", "slsda", "svm")):
        scores = []
        for X, y in sets[kind]:
            splits = [random_split(y, 5, seed) for seed in range(2)]
            splits = [
                (train, np.random.default_rng(0).permutation(test)[:300]) for train, test in splits
            ]
            scores.append(
                [
                    evaluate_arrays(X, y, splits, "--method", f"{method}:shape={shape}", *damage)[
                        "accuracy"
                    ]["mean"]
                    for shape in ("flat", "auto")
                    for damage in ([], ["--corrupt", DAMAGE[kind], "--corrupt-on", "test"])
                ]
            )
        print_row(f"{kind} | `{method}`", *100 * np.mean(scores, axis=0))


if __name__ == "__main__":
    main()
