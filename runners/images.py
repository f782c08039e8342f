"""Converting an image to a format and size that every vendor accepts."""

from functools import lru_cache
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

MAX_SIDE = 2000  # pixels; Anthropic takes no more in a request with many images

_TAKEN = ("PNG", "JPEG", "WEBP")  # Gemini does not take GIF.
_READ = (*_TAKEN, "GIF", "BMP", "TIFF", "AVIF")
_ORIENTATION = 0x0112  # the EXIF tag, which models do not heed


@lru_cache(maxsize=32)  # the history's images are asked for again in every turn
def fitted(path: Path, max_bytes: int) -> tuple[str, bytes] | None:
    """The media type and the bytes, the same each time. None if it is no image, or is damaged."""
    data = path.read_bytes()
    try:
        with Image.open(BytesIO(data), formats=_READ) as image:
            is_small = len(data) <= max_bytes and max(image.size) <= MAX_SIDE
            image.thumbnail((MAX_SIDE, MAX_SIDE))
            image.load()
            if is_small and image.format in _TAKEN and image.getexif().get(_ORIENTATION, 1) == 1:
                return Image.MIME[image.format], data
            return _encoded(ImageOps.exif_transpose(image), max_bytes, image.format != "JPEG")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def _encoded(image: Image.Image, max_bytes: int, is_drawn: bool) -> tuple[str, bytes]:
    flat = Image.new("RGBA", image.size, "white")
    flat.alpha_composite(image.convert("RGBA"))
    flat = flat.convert("RGB")
    if is_drawn and len(data := _saved(flat, "PNG")) <= max_bytes:  # PNG keeps small text sharp.
        return "image/png", data
    while len(data := _saved(flat, "JPEG")) > max_bytes and max(flat.size) > 100:
        flat.thumbnail((max(flat.size) * 3 // 4,) * 2)
    return "image/jpeg", data


def _saved(image: Image.Image, kind: str) -> bytes:
    image.save(buffer := BytesIO(), kind, quality=85)
    return buffer.getvalue()
