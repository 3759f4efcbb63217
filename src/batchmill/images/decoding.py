"""From an image file, in whatever mode and orientation, to the bytes of a row."""

import io

import numpy as np
import PIL
from numpy.typing import NDArray
from PIL import Image, ImageOps

from batchmill.config.own_data import Pixels
from batchmill.errors import BatchmillError
from batchmill.images.plain_png import plain_png

DECODER = f"Pillow {PIL.__version__}"
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000")  # none runs another program

_ORIENTATION = 0x0112
_T = Image.Transpose
_TURNS = {
    2: _T.FLIP_LEFT_RIGHT,
    3: _T.ROTATE_180,
    4: _T.FLIP_TOP_BOTTOM,
    5: _T.TRANSPOSE,
    6: _T.ROTATE_270,
    7: _T.TRANSVERSE,
    8: _T.ROTATE_90,
}
_GREY = ("1", "L", "LA", "La")


def identified(data: bytes) -> Image.Image:
    """Only the header is read. Pillow refuses more than twice its MAX_IMAGE_PIXELS here."""
    return Image.open(io.BytesIO(data), formats=FORMATS)


def decoded(name: str, data: bytes, pixels: Pixels) -> Image.Image:
    """The image upright, as a viewer shows it."""
    try:
        if image := plain_png(data):
            return image
        image = identified(data)
        if image.format == "TIFF" and getattr(image, "is_animated", False):
            raise BatchmillError(f"{name} has several pages; save each as a file of its own")
        if pixels.size:  # JPEG can decode at a half to an eighth; twice the size needed keeps the filter's quality
            image.draft(None, (2 * max(pixels.size),) * 2)
        image.load()
        turn = _TURNS.get(image.getexif().get(_ORIENTATION, 1))
        return image if turn is None else image.transpose(turn)
    except BatchmillError:
        raise
    except Image.DecompressionBombError as error:
        raise BatchmillError(f"{name} is too large; scale it down first. {error}") from None
    except PIL.UnidentifiedImageError:
        raise BatchmillError(
            f"{name} is {'damaged, or not' if data else 'empty, and not'} an image in one of the formats "
            f"{', '.join(FORMATS)}; convert or remove it"
        ) from None
    except Exception as error:  # a decoder can raise nearly anything on a damaged file
        raise BatchmillError(f"{name} is cut short or damaged ({error}); replace or remove it") from None


def as_row(name: str, image: Image.Image, pixels: Pixels) -> NDArray[np.uint8]:
    """Channels x height x width. Without `channels`, a grey image has one and any other has three."""
    if image.mode[0] in "IF":
        image = _narrowed(name, image)
    mode = "L" if pixels.channels == 1 or _is_grey(image) else "RGB"
    if image.has_transparency_data:
        ground = Image.new("RGBA", image.size, (*[pixels.background] * 3, 255))
        image = Image.alpha_composite(ground, image.convert("RGBA"))
    if image.mode != mode:
        image = image.convert(mode)
    if pixels.size:
        size, bilinear = (pixels.size[1], pixels.size[0]), Image.Resampling.BILINEAR
        image = ImageOps.fit(image, size, bilinear) if pixels.crop else image.resize(size, bilinear)
    return np.frombuffer(image.tobytes(), np.uint8).reshape(*image.size[::-1], -1).transpose(2, 0, 1)


def _is_grey(image: Image.Image) -> bool:
    if image.mode in ("P", "PA"):
        palette = image.getpalette() or []
        return palette[0::3] == palette[1::3] == palette[2::3]
    return image.mode in _GREY


def _narrowed(name: str, image: Image.Image) -> Image.Image:
    """16-bit grey keeps its high byte, as Pillow does for 16-bit colour. Its own conversion would clip at 255."""
    if not (image.mode.startswith("I;16") or (image.mode == "I" and image.format in ("PNG", "PPM"))):
        raise BatchmillError(
            f"{name} has signed, 32-bit or float pixels, whose white is not known; "
            "save it with 8 or 16 bits, or use the kind `arrays`"
        )
    return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
