"""One picture a call, on one thread, by each route: start-up, latency and memory."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from common import COMMAND, DATA
from timing import print_row, seconds

PYTHON = """
import sys, vicinal
model = vicinal.load(sys.argv[1]).set_params(n_jobs=1)
print("label", flush=True)
for line in sys.stdin:
    print(*model.predict(line.strip()), sep="\\n", flush=True)
"""


class Route:
    """A process that answers each line that it is sent."""

    def __init__(self, *command: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self.ask("")  # the header

    def ask(self, line: str) -> None:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(line and f"{line}\n")
        self.process.stdin.flush()
        if not self.process.stdout.readline():
            raise RuntimeError(f"{self.process.args!r} ended")

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def measure(name: str, command: list[str], folder: Path) -> None:
    paths = sorted(map(str, folder.iterdir()))
    start = time.perf_counter()
    route = Route(*command)
    with route.process:
        route.ask(paths[0])
        started = time.perf_counter() - start
        times = [1000 * seconds(lambda: route.ask(path), 1) for path in paths]  # noqa: B023
        peak = route.peak_mb()
    median, slowest = np.percentile(times, [50, 99])
    print_row(name, started, median, slowest, peak)


def long_stream(folder: Path) -> None:
    model, rows = str(folder / "rows.vicinal"), np.random.default_rng(0).random((100, 40))
    np.savez(folder / "rows.npz", X=rows, y=np.arange(100) % 5)
    subprocess.run([COMMAND, "train", f"{folder}/rows.npz", "-o", model, "-q"], check=True)
    lines = [",".join(map(str, row)) for row in rows]
    route = Route(COMMAND, "predict", model, "-", "-q")
    with route.process:
        for number in range(1, 100_001):
            route.ask(lines[number % 100])
            if number in (1000, 100_000):
                print_row(f"MB after {number} lines", route.peak_mb())


def main(folder: Path) -> None:
    paths = sorted((DATA / "photos" / "flowers").glob("*/*"))
    for part, some in {"train": paths[::5], "queries": paths[1::4][:100]}.items():
        for number, path in enumerate(some):
            own = folder / part / (path.parent.name if part == "train" else "")
            own.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, own / f"{number}{path.suffix}")
    model = str(folder / "model.vicinal")
    routes = {
        "the stream": [COMMAND, "predict", model, "-", "--threads", "1", "-q"],
        "C++": [f"{COMMAND}_watch", model],
        "Python": [sys.executable, "-W", "ignore", "-c", PYTHON, model],
    }
    print("| Encoder | Route | Start-up, s | Median, ms | 99 %, ms | MB |")
    for name, flags in {"none": [], "DINOv2": ["--encoder", "dinov2-small"]}.items():
        subprocess.run([COMMAND, "train", f"{folder}/train", "-o", model, "-q", *flags], check=True)
        for route, command in routes.items():
            measure(f"{name} | {route}", command, folder / "queries")
    long_stream(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
