"""Tables with categories and gaps, from up to 100 rows, beside a random forest."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import DATA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import ShuffleSplit, cross_val_score
from timing import print_row
from vicinal import LCLRDClassifier, Regressor


def scores(path: Path, target_type: type, ours: Any, forest: Any) -> list[float]:
    X = pd.read_csv(path, keep_default_na=False, na_values=[""])
    y = X.pop("target").to_numpy(target_type)
    known = min(100, len(y) // 2)
    folds = ShuffleSplit(3, train_size=known, test_size=min(300, len(y) - known), random_state=1)
    return [
        100 * cross_val_score(model, given, y, cv=folds, error_score="raise").mean()
        for model, given in ((ours, X), (forest, pd.get_dummies(X).astype(float)))
    ]


def main() -> None:
    print("| Tables | Sets | Vicinal | Forest | Our largest loss |")
    for name, target_type, ours, forest in (
        ("classes", str, LCLRDClassifier(), RandomForestClassifier(random_state=0)),
        ("numbers", float, Regressor(), RandomForestRegressor(random_state=0)),
    ):
        paths = (DATA / "mixed" / name).glob("*.csv")
        table = np.array([scores(path, target_type, ours, forest) for path in paths])
        print_row(name, len(table), *table.mean(0), np.diff(table).max())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
