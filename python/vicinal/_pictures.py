"""Pictures as the command decodes them. Pillow holds only 8 bits of colour, so tifffile helps."""

import base64
import io
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageDraw, ImageFont, ImageSequence

Page = tuple[NDArray[Any], int]
CheckSize = Callable[[int, int], None]


def _page(pixels: NDArray[Any], orientation: Any) -> Page:
    """Height, width and channels as bytes, 16-bit or floating numbers; and the orientation."""
    is_whole = pixels.dtype.kind == "u" and pixels.itemsize <= 2
    kind = f"u{pixels.itemsize}" if is_whole else "f4"
    turn = int(orientation) if orientation in range(9) else 1
    return np.ascontiguousarray(np.atleast_3d(pixels), kind), turn


def page_of(image: Image.Image) -> Page:
    image.load()  # this turns a TIFF upright, and takes off its tag
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if image.mode[0] not in "IF":
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        image = image.convert(mode + "A" * image.has_transparency_data)
    return _page(np.asarray(image), orientation)


def _png_page(data: bytes, image: Image.Image) -> Page:
    bits, colour_type = data[24:26]
    key = image.info.get("transparency")
    if colour_type == 0 and bits in (2, 4) and key is not None and key < 2**bits:
        image.info["transparency"] = key * 255 // (2**bits - 1)  # Pillow scales only the pixels
    if bits < 16:
        return page_of(image)
    if colour_type == 4:
        raise ValueError("Pillow cannot read 16-bit grey with alpha; save it without the alpha")
    pixels = np.atleast_3d(np.asarray(image, np.uint16))
    if colour_type != 0:  # these were the high bytes, and the other byte order gives the low ones
        again: Any = Image.open(io.BytesIO(data))
        again.tile = [tile._replace(args=f"{image.mode};16L") for tile in again.tile]
        pixels = 256 * pixels + np.asarray(again)
    if key is not None:
        pixels[(pixels == key).all(2)] = 2**16 - 1
    return _page(pixels, image.getexif().get(ExifTags.Base.Orientation))


def _deep_tiff_page(page: Any, check_size: CheckSize) -> Page:
    check_size(page.imagelength, page.imagewidth * page.imagedepth)
    is_inverted = page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
    if (
        page.photometric > tifffile.PHOTOMETRIC.RGB
        or tifffile.EXTRASAMPLE.ASSOCALPHA in page.extrasamples
        or (is_inverted and page.dtype.kind != "u")
        or page.bitspersample % 8
        or page.samplesperpixel > 4
        or page.imagedepth > 1
    ):
        raise ValueError("this kind of TIFF is not read in Python; save it as plain grey or RGB")
    if page.compression not in tifffile.TIFF.DECOMPRESSORS or (
        page.predictor not in tifffile.TIFF.UNPREDICTORS
    ):
        raise ValueError("this TIFF's compression needs a package: pip install imagecodecs")
    pixels = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
    return _page(~pixels if is_inverted else pixels, page.tags.valueof("Orientation"))


def _suits_pillow(tiff: tifffile.TiffFile) -> bool:
    page: Any = tiff.pages[0]
    if page.bitspersample <= 8:
        return page.sampleformat == 1 and not (tiff.is_bigtiff and tiff.byteorder == ">")
    is_grey = page.samplesperpixel == 1 and page.photometric == tifffile.PHOTOMETRIC.MINISBLACK
    kind = page.dtype.str[1:] if page.bitspersample % 8 == 0 else ""
    return is_grey and (kind == "u2" or (kind in ("i2", "i4", "f4") and tiff.byteorder == "<"))


def read_pictures(data: bytes, format: str, check_size: CheckSize) -> list[Page]:
    if format == "HEIC":
        with suppress(ImportError):
            __import__("pillow_heif").register_heif_opener()
    plugin = "HEIF" if format == "HEIC" else format
    Image.init()
    if plugin not in Image.OPEN:
        advice = "pip install pillow-heif, or " if format == "HEIC" else ""
        raise ValueError(f"this Pillow cannot read {format}; {advice}save it as JPEG or PNG")
    try:
        if format == "TIFF" and not _suits_pillow(tiff := tifffile.TiffFile(io.BytesIO(data))):
            return [_deep_tiff_page(page, check_size) for page in tiff.pages]
        with Image.open(io.BytesIO(data), formats=[plugin]) as image:
            pages = []
            for frame in ImageSequence.Iterator(image) if format == "TIFF" else [image]:
                check_size(frame.height, frame.width)
                pages.append(_png_page(data, frame) if format == "PNG" else page_of(frame))
            return pages
    except Image.DecompressionBombError as error:
        raise ValueError(str(error)) from error
    except Exception as error:  # the decoders' errors have no common base class
        if type(error) is ValueError:
            raise
        raise ValueError(
            f"the {format} picture is damaged, or of a kind that cannot be read"
        ) from error


def jpeg_address(pixels: bytes, width: int, height: int, channels: int) -> str:
    file = io.BytesIO()
    image = Image.frombytes("L" if channels == 1 else "RGB", (width, height), pixels)
    image.save(file, "JPEG", quality=85)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def encode_pixels(data: bytes, shape: list[int], format: str) -> bytes | None:
    """Without loss where the format allows. None if it cannot hold such pixels."""
    kind = {1: "u1", 2: "u2", 4: "f4"}[len(data) // int(np.prod(shape))]
    pixels = np.frombuffer(data, kind).reshape(shape if shape[2] > 1 else shape[:2])
    file = io.BytesIO()
    try:
        if format == "TIFF":
            colours = "rgb" if shape[2] > 1 else "minisblack"
            tifffile.imwrite(file, pixels, compression="zlib", photometric=colours)
        else:
            name = "HEIF" if format == "HEIC" else format
            Image.fromarray(pixels).save(file, name, quality=98, lossless=True)
    except (KeyError, OSError, TypeError):
        return None
    return file.getvalue()


def lettering(text: bytes) -> Page:
    words, font = text.decode(errors="replace"), ImageFont.load_default(15)
    _, _, width, height = font.getbbox(words)
    ink = Image.new("L", (max(int(width), 1), max(int(height), 1)))
    ImageDraw.Draw(ink).text((0, 0), words, 255, font)
    return page_of(ink)
