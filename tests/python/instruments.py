"""Writes spectra in the makers' formats, for the tests and as seeds for the fuzzer."""

from struct import pack

import numpy as np


def floats(values, kind="<f4"):
    return np.asarray(values, kind).tobytes()


def spc(axis, X, exponents=None, old=False, order="<"):
    """With `exponents`, the values are scaled whole numbers."""
    flags, exponent = 4 * (len(X) > 1), -128 if exponents is None else exponents[0]
    if old:
        head = pack("<BBhfffBB", flags, 0x4D, exponent, len(axis), axis[0], axis[-1], 1, 2)
    else:
        fields = flags, 0x4B + (order == ">"), 0, exponent, len(axis), axis[0], axis[-1], len(X)
        head = pack(order + "BBBbIddIBB", *fields, 1, 2)
    body = b""
    for own, values in zip(exponents or len(X) * [-128], X, strict=True):
        whole = np.round(values * 2.0 ** (32 - own)).astype(order + "i4") if exponents else None
        if old:
            whole = np.ascontiguousarray(whole.view("<u2").reshape(-1, 2)[:, ::-1])
        body += pack("Bb", 0, own).ljust(32, b"\0")
        body += whole.tobytes() if exponents else floats(values, order + "f4")
    return head.ljust(224 if old else 512, b"\0") + body


def opus(axis, X):
    """The first as absorbance, and its double as the sample's single channel."""
    keys = {"NPT": pack("<i", len(axis)), "FXV": pack("<d", axis[0]), "LXV": pack("<d", axis[-1])}
    keys |= {"CSF": pack("<d", 2), "DXU": b"WN\0\0", "END": b""}
    parameters = b"".join(pack("<4sHH", k.encode(), 0, len(v) // 2) + v for k, v in keys.items())
    blocks = {0x100F: floats(X[0] / 2), 0x101F: parameters, 0x407: floats(X[0]), 0x417: parameters}
    head, body = b"\x0a\x0a\xfe\xfe" + pack("<diii", 920622, 24, 4, 4), b""
    for kind, block in blocks.items():
        head += pack("<III", kind, len(block) // 4, 72 + len(body))
        body += block
    return head + body


def omnic(axis, X, kind=17):
    header = pack("<IIIIff", 3, len(axis), 1, kind, axis[0], axis[-1])
    records = [record for x in X for record in ((2, header), (3, floats(x)))]
    head = b"Spectral Data File\r\n".ljust(294, b"\0") + pack("<H8x", len(records))
    body = b""
    for key, record in records:
        head += pack("<BxII6x", key, 304 + 16 * len(records) + len(body), len(record))
        body += record
    return head + body


def perkin_elmer(axis, X):
    members = {
        35698: pack("<dd", axis[0], axis[-1]),
        35700: pack("<d", axis[1] - axis[0]),
        35701: pack("<I", len(axis)),
        35703: pack("<H", 4) + b"cm-1",
        35704: pack("<H", 1) + b"A",
        35708: pack("<I", 8 * len(axis)) + floats(X[0], "<f8"),
    }
    body = b"".join(pack("<HIH", key, len(value) + 2, 0) + value for key, value in members.items())
    return pack("<44sHI", b"PEPE2D constant interval DataSet file", 120, len(body)) + body


def wdf(axis, X, places=None, capacity=None):
    capacity = capacity or len(X)
    sizes = pack("<44xIQQIII", len(axis), capacity, len(X), 1, 1, len(axis))
    blocks = {
        b"WDF1": sizes.ljust(496, b"\0"),
        b"DATA": floats(X).ljust(4 * capacity * len(axis), b"\0"),
        b"XLST": pack("<II", 1, 1) + floats(axis),
    }
    if places is not None:
        lists = [floats(own, "<f8").ljust(8 * capacity, b"\0") for own in np.transpose(places)]
        heads = [pack("<II16x", 0x80000003 + k, 5) for k in range(2)]
        blocks = {
            b"WDF1": b"",
            b"ORGN": pack("<I", 2) + heads[0] + lists[0] + heads[1] + lists[1],
        } | blocks
    return b"".join(pack("<4sIQ", name, 0, 16 + len(body)) + body for name, body in blocks.items())


def envi(axis, cube, interleave="bsq", kind="<f4", more=""):
    """The header, and the values."""
    height, width, bands = cube.shape
    header = (
        f"ENVI\nsamples = {width}\nlines = {height}\nbands = {bands}\ninterleave = {interleave}\n"
        f"data type = {kind[2]}\nbyte order = {int(kind[0] == '>')}\n"
        f"wavelength units = Wavenumber\nwavelength = {{\n{', '.join(map(str, axis))}}}\n{more}\n"
    )
    order = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}[interleave]
    return header.encode(), floats(cube.transpose(order), kind)


WRITERS = {"spc": spc, "opus": opus, "omnic": omnic, "perkin_elmer": perkin_elmer, "wdf": wdf}
