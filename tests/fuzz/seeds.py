"""Writes a folder of starting inputs for each parser: seeds.py FOLDER"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import tifffile

sys.path.append(str(Path(__file__).parent.parent / "python"))
import instruments

TEXTS = {
    "table": [
        b'Title\n\nid,a,b,label\n1,1.5,2,"x, y"\n2,NA,4,z\n3,5,6,z\n',
        b"\xef\xbb\xbf1,5;2;a\r\n3;4,25;b\r\n5;6;b\r\n",
        b"Lot,,Made of,\nid,day,C,price,kind\n"
        b'a1,2024-01-02,1.5 kg,"1,200",x\na1,2024-01-03,<0.5,"$9",x\n'
        b'id,day,C,price,kind\na2,2024-01-04,2 kg,"4,25,000",y\nTotal,,3.5,,\n',
        b"id,wavelength,intensity\n"
        + b"".join(b"s%d,%d,.%d\n" % (k // 33, k % 33, k) for k in range(66)),
        b"0\t1\t2\t3\n5\t3\t1.5\t1\n2\t2\t2.5\t1\n",
        b"a,,b,\nWavelength (nm),Abs,Wavelength (nm),Abs\n"
        + b"".join(b"%d,.%d,%d,.5\n" % (k, k, k) for k in range(600, 640))
        + b"\nScan rate 600\n",
    ],
    "arff": [b"@relation r\n@attribute 'a b' real\n@attribute c {x,y}\n@data\n1,x\n{0 2}\n?,'y'\n"],
    "spectrum": [
        b"#x\ty\n" + b"".join(b"%d,5\t%d\n" % (k, k * k % 97) for k in range(40)),
        b"#X\tY\t#Wave\t#Intensity\n"
        + b"".join(b"%d\t0\t%d\t%d.5\n" % (k // 40, k % 40, k % 7) for k in range(80)),
    ],
    "jcamp": [
        b"##TITLE=t\n##JCAMP-DX=5\n##FIRSTX=1\n##LASTX=6\n"
        b"##XYDATA=(X++(Y..Y))\n1A0JT\n3A2%-4 1E+1\n"
    ],
    "ts": [b"@problemName p\n@classLabel true a b\n@data\n1,2,3:a\n4,?,6:b\n"],
    "list": [b"file,label\na.png,x\nb.png,y\n"],
    "libsvm": [b"+1 1:0.5 3:2 # note\n-1 qid:3 0:1e-3\n"],
    "idx": [b"\0\0\x08\x03\0\0\0\x02\0\0\0\x02\0\0\0\x02" + bytes(range(8))],
    "pnm": [b"P5\n# note\n2 2\n255\nabcd", b"P3 1 1 65535 1 2 3\n"],
}

AXIS, SPECTRA = np.arange(20.0, 8, -1), np.arange(24.0).reshape(2, 12)
TEXTS |= {name: [write(AXIS, SPECTRA)] for name, write in instruments.WRITERS.items()}
TEXTS["spc"].append(instruments.spc(AXIS, SPECTRA, [6, 7], old=True))
TEXTS["wdf"].append(instruments.wdf(AXIS, SPECTRA, [(0, 0), (1, 0)], capacity=3))
TEXTS["envi"] = [b"\0".join(instruments.envi(AXIS, SPECTRA[None], more="data ignore value = 3"))]
TEXTS["jsonl"] = [b'{"a": 1, "label": "x"}\n{"a": 2.5, "label": null}\n']
TEXTS["plan"] = [
    b'{"vicinal_plan":1,"format":"table","separator":",","width":4,"header":[1],"layout":"rows",'
    b'"axis":1,"values":2,"skipped_columns":[3],"skipped_lines":[{"first":4,"last":4,"text":"z"}],'
    b'"columns":[{"name":"id","role":"id"},{"name":"a","role":"feature","offset":1,"place":2},'
    b'{"name":"b","role":"category"},{"name":"label","role":"target","type":"text"}]}'
]

folder = Path(sys.argv[1])
for name in [*TEXTS, "npy", "xlsx", "tiff"]:
    (folder / name).mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(TEXTS.get(name, [])):
        (folder / name / str(number)).write_bytes(content)
np.save(folder / "npy" / "stack.npy", np.asfortranarray(np.ones((2, 3, 2), ">i2")))
np.save(folder / "npy" / "words.npy", ["a", "bé"])
np.savez(folder / "npy" / "set.npz", X=np.ones((3, 2)), y=["a", "b", "a"], train_idx=[0, 1])
pd.DataFrame({"a": [1.5, 2], "label": ["x", "y"]}).to_excel(folder / "xlsx" / "table.xlsx")
for big in (False, True):
    pages = np.zeros((2, 2, 2), np.uint8)
    tifffile.imwrite(folder / "tiff" / f"{big}.tif", pages, bigtiff=big, description="\nchannels=2")
shutil.copytree(Path(__file__).parent.parent / "models", folder / "model", dirs_exist_ok=True)
