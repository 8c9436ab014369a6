"""A laboratory's spectra and trials, for the tests of reading."""

import numpy as np
import pandas as pd
import vicinal

AXIS = np.arange(1100, 1700, 10)
AMOUNTS = np.random.default_rng(0).uniform(1, 9, (12, 3)).round(3)
SPECTRA = (AMOUNTS @ np.exp(-(((AXIS - np.array([[1200], [1400], [1550]])) / 45) ** 2))).round(4)
FAT, IDS = AMOUNTS[:, 0], [f"soil{k}" for k in range(1, 13)]


def roles(*arguments, **flags):
    return {
        column["name"]: column["role"] for column in vicinal.plan(*arguments, **flags)["columns"]
    }


def trials():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Trial No": random.permutation(30) + 100,
            "day": pd.date_range("2024-01-01", periods=30).strftime("%d.%m.%Y"),
            "year": 2000 + np.arange(30) // 3,
            "oven": np.resize(["gas", "coal"], 30),
            "heat": random.normal(size=30).round(2),
            "Octane number": random.integers(88, 96, 30),
            "Remarks": [f"as in batch {k}, but wet" for k in range(30)],
            "grade": np.arange(30) % 3,
            "Yield (%)": random.uniform(20, 80, 30).round(1),
        }
    )


def lab_sheet(ids=IDS):
    sheet = pd.DataFrame({"Year": 2024, "Code": ids, "fat": FAT, "water": AMOUNTS[:, 1]})
    return sheet.sample(frac=1, random_state=0)
