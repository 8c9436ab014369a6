"""The manual's examples run."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, ROOT, planted, save_pictures
from PIL import Image
from test_inspection import washers
from test_line import save_all

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_COMMAND = {**os.environ, "PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}"}
PRELUDE = """
from glob import glob
import numpy as np
from vicinal import LCLRDClassifier
paths = sorted(glob("defects/*/*"))
labels = names = [path.split("/")[1] for path in paths]
embeddings = np.eye(len(paths))
"""


def blocks(page, language):
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.M | re.S)
    return [textwrap.dedent(block) for block in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(cli, page):
    X, y = planted(8, 5, 64)
    save_pictures("faces", X[y < 4], y[y < 4])
    save_pictures("new_people", X[y == 4], y[y == 4])
    save_pictures("from_the_field", *planted(4, 4, 64, seed=2))
    save_all("good_parts", washers(5, 0))
    save_all("new_parts", washers(2, 1, (20, 37)))
    Path("photo.png").write_bytes(Path("faces/0/0.png").read_bytes())
    Path("measurements.csv").write_text("id,size,species\n1,2.5,a\n2,,a\n3,4.5,b\n")
    for script in blocks(page, "sh"):
        subprocess.run(["sh", "-ec", script], env=WITH_COMMAND, check=True)
    for program in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", program], check=True)
    for statements in blocks(page, "cpp"):
        program = f"#include <vicinal/vicinal.hpp>\nint main() {{\n{statements}}}"
        compiler = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "-xc++", "-"]
        subprocess.run(compiler, input=program, text=True, check=True)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), (name, anchor)


@pytest.mark.parametrize("name", ["pictures", "photographs", "spectra"])
def test_a_tutorial_s_indented_examples_run(cli, name):
    """Their figures are from other data, but a table's header must be the one that is shown."""
    X, y = planted(5, 3, 256)
    for folder in ("faces", "defects"):
        save_pictures(folder, X, y)
    save_pictures("new", X[:2], 2 * [""])
    for picture in ("new.jpg", "daffodil.jpg"):
        Image.open("new/0.png").save(picture)
    curves = np.cumsum(np.cumsum(X - 128, axis=1), axis=1)
    for number, label in enumerate(y):
        Path("minerals", str(label)).mkdir(parents=True, exist_ok=True)
        for path in (f"minerals/{label}/{number}.txt", "sample.txt"):
            np.savetxt(path, np.c_[200 + np.arange(256), curves[number]])
    if name == "photographs" and cli.run("info", "new.jpg", "--encoder", "dinov2-small").returncode:
        pytest.skip("the encoder needs ONNX Runtime and a download")

    text = re.sub(r"```.*?```", "", (ROOT / "docs" / f"{name}.md").read_text(), flags=re.S)
    commands = re.findall(r"^    \$ (.*)\n    (.*)", text, re.M)
    programs = re.findall(r"(?:^    (?:model|np)\b.*\n)+", text, re.M)
    assert len(commands) + len(programs) >= 3
    for command, shown in commands:
        output = subprocess.check_output(command, shell=True, env=WITH_COMMAND, text=True)
        assert not shown.startswith(("sample,", "method ")) or output.startswith(f"{shown}\n")
    for program in programs:
        subprocess.run([sys.executable, "-c", PRELUDE + textwrap.dedent(program)], check=True)


def test_the_reference_is_that_of_the_code(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "reference.py", tmp_path], check=True)
    for page in ("python.md", "options.md", "cpp.md"):
        kept = (ROOT / "docs" / "reference" / page).read_text()
        assert kept == (tmp_path / page).read_text(), "run make reference"
