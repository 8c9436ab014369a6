"""Any data set, written in any dialect, comes back the same or is refused."""

from pathlib import Path

import numpy as np
import vicinal


def write(random, header, rows, is_hard):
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
    Path("data.txt").write_bytes(text.encode(pick("utf-8", "utf-8-sig")))


def check(seed):
    random, is_hard = np.random.default_rng(seed), seed % 2
    axis, labels = 900 + 4.5 * np.arange(48), ["oak", "elm", "ash tree"] * 2
    X = random.uniform(-5, 2000, (6, 48)).round(2)
    layout = seed // 2 % 4
    if layout == 0:
        X, labels = X[:1], None
        write(random, ["Wavenumber", "Counts"], zip(axis, X[0], strict=True), is_hard)
    elif layout == 1:
        write(random, ["Wavenumber", *labels], np.c_[axis, X.T], is_hard)
    else:
        X = X if layout == 2 else X[:, :3]
        names = axis if layout == 2 else ["mass", "length", "age"]
        write(random, [*names, "label"], [[*x, y] for x, y in zip(X, labels, strict=True)], is_hard)
    try:
        found = vicinal.read("data.txt")
    except ValueError:
        if is_hard:
            return
        raise
    np.testing.assert_allclose(found.data, X, rtol=1e-6, err_msg=f"seed {seed}")
    assert labels is None or found.target.tolist() == labels, f"seed {seed}"


def test_a_data_set_comes_back_the_same_or_is_refused(cli):
    for seed in range(400):
        check(seed)


def test_a_comma_among_whole_numbers_is_a_question(cli):
    for separator, mark in ("\t", ","), (";", " "):
        lines = [f"{x}{separator}{f'{9 * x:,}'.replace(',', mark)}" for x in range(90, 210, 2)]
        Path("data.txt").write_text("\n".join(lines))
        assert "line 12" in cli.error("info", "data.txt")


def test_orange_gives_roles_in_either_way(cli):
    rows = "".join(f"{k}.5\t{k % 3}.25\t{7 * k}.1\t{k % 2}\n" for k in range(8))
    for header in "w\th\tz\tk\nc\tc\tc\td\n\t\tignore\tclass\n", "C#w\tC#h\tmC#z\tcD#k\n":
        Path("data.tab").write_text(header + rows)
        found = vicinal.read("data.tab")
        assert (found.feature_names, found.target.tolist()) == (["w", "h"], 4 * [0, 1])
