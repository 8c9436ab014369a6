"""Text files as people save them."""

import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

pytestmark = pytest.mark.readers

CLEAN = "length,width,label\n1.5,2,cat\n2.5,-1,cat\n8.25,9,dog\n9,8.5,dog\n"
VALUES = [[1.5, 2], [2.5, -1], [8.25, 9], [9, 8.5]]
HEADER, BODY = CLEAN.split("\n", 1)


def columns(*order):
    return "".join(
        ",".join(line.split(",")[j] for j in order) + "\n" for line in CLEAN.splitlines()
    )


SAME = {
    "clean": CLEAN,
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "blanks": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "title": "Pets of 2024, measured at 10:30\n\n" + CLEAN,
    "padded title": "Pets,,\n" + CLEAN,
    "upper case": HEADER.upper() + "\n" + BODY,
    "spaces": CLEAN.replace(",", " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "label first": columns(2, 0, 1),
    "label first, under a padded title": "Pets,,\n,,\n" + columns(2, 0, 1),
    "label between": columns(0, 2, 1),
    "units under the header": CLEAN.replace("\n", "\ncm,cm,\n", 1),
    "types under the header": CLEAN.replace("\n", "\ncontinuous,continuous,discrete\n", 1),
    "ARFF": "% 1, 2, 3\n@RELATION pets\n@attribute 'body length' real\n"
    "@attribute width numeric\n@attribute kind {cat, 'dog'}\n@data\n"
    + BODY.replace("dog", "'dog' % a note"),
    "sparse ARFF": "@relation p\n@attribute a real\n@attribute b real\n"
    "@attribute c {cat,dog}\n@data\n"
    "{0 1.5,1 2}\n{0 2.5, 1 -1}\n{0 8.25,1 9,2 dog}\n9,8.5,dog,{2}\n",
    "ids": "".join(f"{k or 'id'},{line}\n" for k, line in enumerate(CLEAN.splitlines())),
    "remarks": CLEAN.replace("label\n", "label,note\n")
    .replace("cat\n", "cat,\n")
    .replace("9,dog", "9,dog,wet")[:-1]
    + ",\n",
    "same name": CLEAN.replace("width", "length"),
    "a total": CLEAN + "21.25,18.5,Total\n",
    "two tables in one": CLEAN.replace("8.25", f"\nSecond site\n{HEADER}\n8.25"),
    "a footer": CLEAN + "\nSource: the shelter\n",
    "units in the cells": "length,width,label\n1.5 cm,$2,cat\n"
    "2.5 cm,$-1,cat\n8.25cm,$9,dog\n9 cm,$8.5,dog",
    "typeset minus": CLEAN.replace("-", "\u2212"),
    "JSON lines": pd.read_csv(io.StringIO(CLEAN)).to_json(orient="records", lines=True),
    "numeric header": "400,410,class\n" + BODY,
}

REFUSED = {
    "ARFF without attributes": ("@relation r\n@data\n1,2,a\n3,4,b\n", ["@attribute"]),
    "short row": (CLEAN.replace("2.5,", ""), ["line 3", "2 cells"]),
    "short first row": (BODY.replace(",cat\n2.5", "\n2.5"), ["line 1", "2 cells"]),
    "a word in the first row": (CLEAN.replace("1.5", "long"), ["line 2", "'long'"]),
    "too large": (CLEAN.replace("-1", "1e99"), ["line 3", "'width'", "too large"]),
    "a word": (CLEAN.replace("-1", "wide"), ["line 3", "'wide'"]),
    "two that could be labels": (
        "0,1.5,1\n0,2.5,2\n1,3.5,2\n",
        ["column 1", "column 3", "--target"],
    ),
    "thousands": ('a,label\n"1,234",x\n"2,500",y\n', ["thousands"]),
    "mixed marks": ("a;label\n1,5;x\n1.234;y\n", ["line 3", "1.234"]),
    "open quote": (CLEAN.replace("cat", '"cat', 1), ["line 2", "quote"]),
    "header only": (HEADER, ["no rows of numbers"]),
    "list of no files": ("a.png,label\n", ["a.png", "not there"]),
    "Latin-1": (CLEAN.replace("dog", "élan").encode("latin-1"), ["line 4", "UTF-8"]),
    "UTF-16": (CLEAN.encode("utf-16"), ["UTF-8"]),
    "index twice": ("1 1:2 1:3\n", ["line 1", "twice"]),
    "huge index": ("1 1:2 999999999:3\n", ["limit"]),
    "bad pair": ("1 1:2 2:3\n2 1:x\n", ["line 2", "1:x"]),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_reads_like_the_clean_file(cli, text):
    Path("d.csv").write_bytes(text.encode())
    assert cli.read("d.csv") == (VALUES, ["cat", "cat", "dog", "dog"])


@pytest.mark.parametrize("content, parts", REFUSED.values(), ids=REFUSED)
def test_names_the_cause(cli, content, parts):
    Path("d.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    message = cli.error("info", "d.csv")
    assert all(part in message for part in ["d.csv", *parts]), message


def test_warns_of_labels_that_are_nearly_the_same(cli):
    Path("d.csv").write_text(CLEAN.replace("cat", "Cat.", 1))
    assert "'Cat.' and 'cat'" in cli.run("train", "d.csv", "-o", "m").stderr


def test_queries_are_matched_by_name(cli):
    Path("d.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    cli("train", "d.csv.gz", "-o", "m")
    Path("q.csv").write_text("WIDTH,who,length\n-1,a,2.5\n,b,3\n9,c,8.25\n")
    rows = cli.rows("predict", "m", "q.csv", "--skip-incomplete")
    assert [(row["sample"], row["label"]) for row in rows] == [("a", "cat"), ("c", "dog")]
    Path("q.csv").write_text("width,height\n1,2\n")
    assert "'length'" in cli.error("predict", "m", "q.csv")


@pytest.mark.parametrize(
    "labels", ["3\n3\n-4\n-4\n", "y\n3.0\n3.0\n-4.0\n-4.0\n", "id,label\n1,3\n2,3\n3,-4\n4,-4\n"]
)
def test_labels_in_a_second_file(cli, labels):
    np.savetxt("X.txt", VALUES)
    np.save("X.npy", VALUES)
    Path("y.txt").write_text(labels)
    for name in ("X.txt", "X.npy"):
        assert cli.read(name, "--labels", "y.txt") == (VALUES, ["3", "3", "-4", "-4"])
        Path("few.txt").write_text("1\n2\n1\n")
        assert "3 labels" in cli.error("info", name, "--labels", "few.txt")


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_queries_may_lack_features(cli, zero_based):
    dump_svmlight_file(np.eye(3), [1, 2, 3], "d.txt", zero_based=zero_based, comment="three")
    dump_svmlight_file(np.eye(3)[1:2], [0], "q.txt", zero_based=zero_based)
    cli("train", "d.txt", "-o", "m")
    assert cli.labels("m", "q.txt") == ["2"]


def test_output_stays_text_in_a_spreadsheet(cli):
    Path("d.csv").write_text('a,label\n1,=1+1\n2,-4\n3,@x\n4,"a,""b"""\n5,-x\n')
    cli("train", "d.csv", "-o", "m", "--method", "knn")
    assert cli.labels("m", "d.csv") == ["'=1+1", "-4", "'@x", 'a,"b"', "'-x"]


def test_penguins(cli, data):
    path = data / "formats" / "csv" / "penguins.csv"
    about = cli.json("info", path)
    assert (about["n_samples"], about["n_features"], about["n_classes"]) == (344, 6, 3)
    about = cli.json("info", path, "--drop", "island", "--drop", "sex", "--skip-incomplete")
    assert (about["n_samples"], about["n_features"], about["n_classes"]) == (342, 4, 3)


LABELS = ["cat", "cat", "dog", "dog"]


@pytest.mark.parametrize(
    "labels",
    [
        "id,label\nd,dog\nb,cat\na,cat\nc,dog\n",
        "Kind;ID\ndog;d\ncat;b\ncat;a\ndog;c\n",
        "d dog\nb cat\na cat\nc dog\n",
    ],
)
@pytest.mark.parametrize("flags", [[], ["--drop", "id"]])
def test_labels_are_joined_by_id(cli, labels, flags):
    pd.DataFrame(VALUES, pd.Index(list("abcd"), name="id"), ["x", "z"]).to_csv("d.csv")
    Path("y.csv").write_text(labels)
    assert cli.read("d.csv", "--labels", "y.csv", *flags) == (VALUES, LABELS)


def test_an_id_on_one_side_only_is_named(cli):
    pd.DataFrame(VALUES, pd.Index([7, 8, 9, 3], name="id"), ["x", "z"]).to_csv("d.csv")
    Path("y.csv").write_text("id,label\n3,dog\n8,cat\n7,cat\n55,cow\n")
    assert "'9' is not in y.csv" in cli.error("info", "d.csv", "--labels", "y.csv")
    assert "samples: 3" in cli.follow("info", "d.csv", "--labels", "y.csv")
    np.save("X.npy", VALUES)
    Path("y.csv").write_text("id,label\n4,dog\n2,cat\n1,cat\n3,dog\n")
    assert "another order" in cli.error("info", "X.npy", "--labels", "y.csv")


@pytest.mark.parametrize(
    "header", ["gene,S1,S2,S3,S4", "gene,cat,cat,dog,dog", "gene,cat,cat.1,dog,dog.1"]
)
def test_samples_in_columns(cli, header):
    Path("d.csv").write_text(f"{header}\nG1,1.5,2.5,8.25,9\nG2,2,-1,9,8.5\n")
    Path("y.txt").write_text("\n".join(LABELS))
    flags = ["--labels", "y.txt"] if "S1" in header else []
    assert cli.read("d.csv", "--layout", "columns", *flags) == (VALUES, LABELS)


def test_refuses_columns_that_hold_nothing(cli):
    Path("d.arff").write_text('@relation r\n@attribute "" numeric\n@data\n""\n')
    assert "every cell is empty" in cli.error("info", "d.arff", "--layout", "columns")


@pytest.mark.parametrize("word", ["NA", "?", "N/A", "NaN", "NULL", "<NA>", ""])
def test_samples_without_a_label_are_left_out_and_counted(cli, word):
    Path("d.csv").write_text(f"{CLEAN}5,5,{word}\n")
    assert cli.read("d.csv") == (VALUES, LABELS)
    assert "1 sample without a label: line 6" in cli("info", "d.csv")
    np.savez("d.npz", X=[*VALUES, [5, 5]], y=[*LABELS, word])
    assert "1 sample without a label: row 5" in cli("info", "d.npz")
    assert cli.read("d.npz") == (VALUES, LABELS)


@pytest.mark.parametrize(
    "first, second", [("Na", "none"), ('"NA"', "b"), (str(2**62), str(2**62 + 1)), ("007", "7")]
)
def test_labels_keep_their_exact_value(cli, first, second):
    Path("d.csv").write_text(CLEAN.replace("cat", first).replace("dog", second))
    assert cli.read("d.csv")[1] == [first.strip('"')] * 2 + [second] * 2


def test_two_unicode_forms_are_one_class(cli):
    Path("d.csv").write_text(CLEAN.replace("cat", "caf\u00e9", 1).replace("cat", "cafe\u0301"))
    assert cli.read("d.csv")[1][:2] == ["caf\u00e9"] * 2
    cli("train", "d.csv", "-o", "m")
    cli("enroll", "m", "d.csv", "--as", "cafe\u0301", "-o", "m")
    assert cli.json("info", "m")["classes"] == ["caf\u00e9", "dog"]


def test_a_workbook(cli):
    frame = pd.DataFrame(VALUES, columns=["length", "width"]).assign(label=LABELS)
    with pd.ExcelWriter("d.xlsx") as book:
        frame.to_excel(book, sheet_name="pets", index=False, startrow=2, startcol=1)
        book.sheets["pets"]["B1"] = "Pets"
        frame.to_excel(book, sheet_name="copy")
    assert "pets, copy" in cli.error("info", "d.xlsx")
    assert cli.read("d.xlsx", "--variable", "pets") == (VALUES, LABELS)
    Path("cut.xlsx").write_bytes(Path("d.xlsx").read_bytes()[:2000])
    assert "cut short" in cli.error("info", "cut.xlsx")


def test_a_second_axis_under_the_header_is_no_sample(cli):
    X = np.random.default_rng(0).integers(0, 99, (4, 12))
    rows = [
        ["label", *range(400, 412)],
        ["cm-1", *range(912, 900, -1)],
        *([name, *x] for name, x in zip(LABELS, X, strict=True)),
    ]
    Path("d.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    assert cli.read("d.csv") == (X.tolist(), LABELS)


def test_a_name_wins_over_a_number(cli):
    Path("d.csv").write_text(
        "3,1,2,label\n"
        + "".join(f"{x},0,{z},{name}\n" for (x, z), name in zip(VALUES, LABELS, strict=True))
    )
    assert cli.read("d.csv", "--drop", "1") == (VALUES, LABELS)


def test_warns_where_every_sample_is_a_class(cli):
    Path("d.csv").write_text("who,a\nw,1.5\nx,2.5\ny,3.5\nz,4.5\n")
    assert "a class of its own" in cli.run("train", "d.csv", "-o", "m").stderr


def test_libsvm_with_query_ids(cli):
    dump_svmlight_file(np.array(VALUES), [1, 1, 2, 2], "d.txt", query_id=[7, 7, 8, 8])
    Path("tabs.txt").write_text(Path("d.txt").read_text().replace(" ", "\t"))
    assert cli.read("d.txt") == cli.read("tabs.txt") == (VALUES, list("1122"))


def test_libsvm_under_a_long_comment(cli):
    dump_svmlight_file(np.array(VALUES), [1, 1, 2, 2], "d.txt", comment="a note, and more\n" * 400)
    assert cli.read("d.txt") == (VALUES, list("1122"))


def test_predict_reads_what_repair_wrote(cli):
    Path("d.csv").write_text(CLEAN.replace("width", "-log p"))
    cli("train", "d.csv", "-o", "m")
    cli("repair", "m", "d.csv", "-o", "out.csv")
    cli("repair", "m", "d.csv", "-o", "out.mat")
    assert cli.labels("m", "out.csv") == cli.read("out.mat")[1] == LABELS
