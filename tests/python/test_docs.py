"""The manual's examples run, and print what it shows."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT, planted, save_pictures
from test_inspection import washers
from test_line import save_all

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
PATH = f"{Path(COMMAND).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
WITH_COMMAND = {**os.environ, "PATH": PATH, "MPLBACKEND": "agg"}
NUMBER = r"(-?\d+\.?\d*(?:e-?\d+)?)"


def blocks(page, language):
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.M | re.S)
    return [textwrap.dedent(block) for block in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def agrees(shown, printed):
    """Words must be equal, and numbers within 6 % or 2 of their last digit. … ends a line."""
    shown, rest, _ = shown.partition("…")
    wanted, found = (re.split(NUMBER, text) for text in (shown, printed))
    if len(found) < len(wanted) or (not rest and len(found) > len(wanted)):
        return False
    for place, (one, other) in enumerate(zip(wanted, found, strict=False)):
        if place % 2:
            digit = 10.0 ** -len(one.partition(".")[2]) if "." in one else 0
            if float(other) != pytest.approx(float(one), rel=0.06, abs=2 * digit):
                return False
        elif rest and place == len(wanted) - 1:
            return "".join(other.split()).startswith("".join(one.split()))
        elif "".join(one.split()) != "".join(other.split()):
            return False
    return True


def assert_prints(shown, command):
    printed = subprocess.check_output(command, env=WITH_COMMAND, text=True).splitlines()
    assert len(printed) == len(shown) and all(map(agrees, shown, printed)), (shown, printed)


def test_what_counts_as_the_same_output():
    assert agrees("lda 72.0 ± …", "lda   70.1 ± 6.06  5") and agrees("[1 -1]", "[ 1 -1]")
    for printed in ("lda 58.7", "svm 72.0", "lda 72.0 †", "lda"):
        assert not agrees("lda 72.0", printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_print_what_is_shown_and_links_lead_somewhere(cli, page):
    if blocks(page, "console"):
        Path("examples").symlink_to(ROOT / "examples")
        assert_prints([], [sys.executable, "examples/tutorial_data.py"])
    if (
        page.stem == "photographs"
        and cli.run("info", "new_scenes", "--encoder=dinov2-small").returncode
    ):
        pytest.skip("the encoder needs ONNX Runtime and a download")
    X, y = planted(8, 5, 64)
    save_pictures("faces", X[y < 4], y[y < 4])
    save_pictures("new_people", X[y == 4], y[y == 4])
    save_pictures("from_the_field", *planted(4, 4, 64, seed=2))
    save_pictures("more_faces", planted(4, 4, 64, seed=3)[0], 16 * [""])
    save_all("good_parts", washers(5, 0))
    save_all("new_parts", washers(2, 1, (20, 37)))
    Path("photo.png").write_bytes(Path("faces/0/0.png").read_bytes())
    Path("measurements.csv").write_text("id,size,species\n1,2.5,a\n2,,a\n3,4.5,b\n")
    for script in blocks(page, "sh"):
        subprocess.run(["sh", "-ec", script], env=WITH_COMMAND, check=True)
    for session in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ (.*)\n([^$]*)", session, re.M):
            assert_prints(shown.splitlines(), ["sh", "-ec", command])
    for program in blocks(page, "python"):
        shown = re.findall(r"^ *print\(.*\)  # (.*)", program, re.M)
        assert_prints(shown, [sys.executable, "-c", program])
    for statements in blocks(page, "cpp"):
        program = f"#include <vicinal/vicinal.hpp>\nint main() {{\n{statements}}}"
        compiler = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "-xc++", "-"]
        subprocess.run(compiler, input=program, text=True, check=True)
    for statements in blocks(page, "c"):
        includes = "#include <stdio.h>\n#include <vicinal/c_api.h>"
        compiler = ["cc", "-std=c99", "-pedantic-errors", "-fsyntax-only", f"-I{ROOT}/include"]
        program = f"{includes}\nint main(void) {{\n{statements}}}"
        subprocess.run([*compiler, "-xc", "-"], input=program, text=True, check=True)
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), (name, anchor)


def test_the_reference_is_that_of_the_code(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts" / "reference.py", tmp_path], check=True)
    for page in ("python.md", "options.md", "cpp.md"):
        kept = (ROOT / "docs" / "reference" / page).read_text()
        assert kept == (tmp_path / page).read_text(), "run make reference"
        assert "$UNCHANGED$" not in kept
