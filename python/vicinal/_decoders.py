"""Python's libraries as the core's decoders. What the values mean is decided there."""

import gzip
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO
from xml.parsers import expat

CUT_SHORT = "the file is cut short or damaged; copy or download it again"
Read = Callable[[int], bytes]
Element = tuple[str, dict[str, str], str]


@contextmanager
def _or_cut_short() -> Iterator[None]:
    try:
        yield
    except (
        EOFError,
        OSError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
        expat.ExpatError,
    ) as error:
        raise ValueError(CUT_SHORT) from error


def _stream(opener: Callable[[], IO[bytes] | gzip.GzipFile]) -> Read:
    with _or_cut_short():
        return _or_cut_short()(opener().read)


def composed(text: bytes) -> str | None:
    try:
        return unicodedata.normalize("NFC", text.decode())
    except UnicodeDecodeError:
        return None


def open_gzip(path: Path) -> Read:
    return _stream(partial(gzip.GzipFile, path))


def list_zip(path: Path) -> list[tuple[str, int, Callable[[], Read]]]:
    with _or_cut_short():
        archive = zipfile.ZipFile(path)
    return [
        (entry.filename, entry.file_size, partial(_stream, partial(archive.open, entry)))
        for entry in archive.infolist()
    ]


def xml_parser() -> Callable[[bytes], list[Element]]:
    """A function from the next bytes, or none at the end, to the elements that ended."""
    opened: list[tuple[dict[str, str], list[str]]] = []
    ended: list[Element] = []

    def end(name: str) -> None:
        attributes, text = opened.pop()
        ended.append((name, attributes, "".join(text)))

    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda _, attributes: opened.append((attributes, []))
    parser.CharacterDataHandler = lambda text: opened[-1][1].append(text)
    parser.EndElementHandler = end

    def feed(data: bytes) -> list[Element]:
        ended.clear()
        with _or_cut_short():
            parser.Parse(data, not data)
        return ended

    return feed


def open_sound(path: Path) -> tuple[int, float, int, Read]:
    """Its channels, rate and points, and a function from a number of points to their bytes."""
    import soundfile  # only here, since it is slow to load

    with _or_cut_short():
        file = soundfile.SoundFile(path)
    read = _or_cut_short()(lambda count: bytes(file.read(count, "float32").tobytes()))
    return file.channels, float(file.samplerate), file.frames, read
