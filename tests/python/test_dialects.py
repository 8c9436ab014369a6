"""Any data set, written in any dialect, comes back the same or is refused."""

from pathlib import Path

import numpy as np
import openpyxl
import vicinal


def write(random, name, header, rows, is_hard):
    """A hard dialect may mark thousands, or have a line that is broken."""

    def pick(*choices):
        return choices[random.integers(len(choices))]

    separator = pick(",", ";", "\t", "|")
    comma = separator == ";" and pick(True, False)
    style = pick("{:,.2f}", "{:.2f}") if is_hard else pick("{:.2f}", "{:.6e}", "{:+.2f}")
    quotes = pick(True, False)

    def cell(value):
        text = value if isinstance(value, str) else style.format(value)
        text = text.translate(str.maketrans(",.", ".,")) if comma else text
        return f'"{text}"' if quotes or separator in text else text

    lines = [separator.join(map(cell, row)) for row in [header, *rows]]
    if is_hard and pick(True, False):
        lines.insert(pick(3, len(lines) // 2, len(lines) - 1), "paused here")
    lines.insert(random.integers(len(lines)), "")
    lines = pick([], ["Run of 3 May"], ["Exported", ""]) + lines
    text = pick("\n", "\r\n", "\r").join(lines) + pick("", "\n")
    Path(name).write_bytes(text.encode(pick("utf-8", "utf-8-sig")))


def save(random, name, header, rows, is_hard):
    """As text, or as a sheet anywhere in a workbook that has others."""
    if random.random() < 0.7:
        write(random, f"{name}.txt", header, rows, is_hard)
        return f"{name}.txt"
    book = openpyxl.Workbook()
    book.active.append(["Measured in May, by the second shift"])
    sheet, margin = book.create_sheet("values", random.integers(2)), [None] * random.integers(3)
    titles = [["Run of 3 May"], []][: random.integers(3)]
    for row in [*titles, header, *rows]:
        sheet.append([*margin, *row])
    book.save(f"{name}.xlsx")
    return f"{name}.xlsx"


def check(seed):
    """Returns whether the data set was refused."""
    random, is_hard = np.random.default_rng(seed), seed % 2
    axis, labels, flags = 900 + 4.5 * np.arange(48), ["oak", "elm", "ash tree"] * 2, {}
    X = random.uniform(-5, 2000, (6, 48)).round(2)
    ids = [f"S-{k}" for k in random.permutation(90)[:6] + 10]
    layout = seed // 2 % 7
    X = X[:1] if layout == 0 else X[:, :3] if layout in (3, 6) else X
    names = ["mass", "length", "age"] if layout in (3, 6) else axis
    if layout == 0:
        header, rows, labels = ["Wavenumber", "Counts"], np.c_[axis, X[0]], None
    elif layout in (1, 4):
        header, rows = ["Wavenumber", *(labels if layout == 1 else ids)], np.c_[axis, X.T]
    elif layout in (2, 3):
        header, rows = [*names, "label"], [[*x, y] for x, y in zip(X, labels, strict=True)]
    else:
        header, rows = ["Sample", *names], [[name, *x] for name, x in zip(ids, X, strict=True)]
    if layout > 3:  # the labels are in a sheet, in another order and among others
        lines = [[name, 4.5, y] for name, y in zip([*ids, "S-1"], [*labels, "fir"], strict=True)]
        lines = [lines[k] for k in random.permutation(7)]
        sheet = save(random, "sheet", ["LIMS", "moisture", "wood"], lines, is_hard=False)
        flags = {"labels": sheet, "target": "Wood"}
    try:
        found = vicinal.read(save(random, "data", header, list(rows), is_hard), **flags)
    except ValueError:
        if is_hard:
            return True
        raise
    np.testing.assert_allclose(found.data, X, rtol=1e-6, err_msg=f"seed {seed}")
    assert labels is None or found.target.tolist() == labels, f"seed {seed}"
    return False


def test_a_data_set_comes_back_the_same_and_is_seldom_refused(cli):
    """Only a hard file may be refused: a spectrum with a remark among its points."""
    assert sum(map(check, range(700))) <= 700 // 20


def test_a_comma_among_whole_numbers_is_a_question(cli):
    lines = [f"{x}\t{9 * x:,}" for x in range(90, 210, 2)]
    Path("data.txt").write_text("\n".join(lines))
    assert "line 12" in cli.error("info", "data.txt")
    assert "values: 810 to 1872" in cli.follow("info", "data.txt")
    Path("data.txt").write_text("\n".join(lines).replace(",", " "))
    assert "values: 810 to 1872" in cli("info", "data.txt")


def test_orange_gives_roles_in_either_way(cli):
    rows = "".join(f"{k}.5\t{k % 3}.25\t{7 * k}.1\t{k % 2}\n" for k in range(8))
    for header in "w\th\tz\tk\nc\tc\tc\td\n\t\tignore\tclass\n", "C#w\tC#h\tmC#z\tcD#k\n":
        Path("data.tab").write_text(header + rows)
        found = vicinal.read("data.tab")
        assert (found.feature_names, found.target.tolist()) == (["w", "h"], 4 * [0, 1])
