"""Real files as their authors saved them: whether `train` learns from what they hold.

Each job of first-contact/jobs.json has the command's words, and what another reading of its files
found. This compares the task and the numbers of samples, features and classes.
"""

import json
import subprocess
from collections import Counter
from tempfile import TemporaryDirectory
from typing import Any

from common import COMMAND, DATA

JOBS = DATA / "first-contact"


def outcome(job: dict[str, Any]) -> str:
    with TemporaryDirectory() as folder:
        model = f"{folder}/model.vicinal"
        words = [COMMAND, "train", *job["train"], "-o", model]
        if subprocess.run(words, cwd=JOBS / job["name"], capture_output=True).returncode:
            return "refused"
        about = json.loads(subprocess.check_output([COMMAND, "info", model, "--json"]))
    if job["expect"]["task"] != {"lclrd": "classify"}.get(about["method"], about["method"]):
        return "wrong"
    counts = {
        "samples": about["report"]["given"],
        "features": about["n_features"],
        "classes": about.get("n_classes"),
    }
    for name in counts.keys() & job["expect"].keys():
        expected = job["expect"][name]
        least, most = expected if isinstance(expected, list) else (expected, expected)
        if not least <= counts[name] <= most:
            return "wrong"
    return "right"


if __name__ == "__main__":
    print(Counter(map(outcome, json.loads((JOBS / "jobs.json").read_text()))))
