"""The manual's examples run."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT, planted, save_pictures

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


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
    Path("photo.png").write_bytes(Path("faces/0/0.png").read_bytes())
    Path("measurements.csv").write_text("id,size,species\n1,2.5,a\n2,,a\n3,4.5,b\n")
    path = {**os.environ, "PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}"}
    for script in blocks(page, "sh"):
        subprocess.run(["sh", "-ec", script], env=path, check=True)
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


def test_the_reference_is_that_of_the_code(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "reference.py", tmp_path], check=True)
    for page in ("python.md", "options.md", "cpp.md"):
        kept = (ROOT / "docs" / "reference" / page).read_text()
        assert kept == (tmp_path / page).read_text(), "run make reference"
