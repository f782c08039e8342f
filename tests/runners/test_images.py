import random
from io import BytesIO

import pytest
from PIL import Image

from runners.images import MAX_SIDE, fitted


def noise(*size):
    return Image.frombytes("RGB", size, random.Random(1).randbytes(3 * size[0] * size[1]))


def test_a_large_photo_is_turned_upright_and_scaled_to_fit(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    noise(3000, 600).save(path := tmp_path / "photo", "JPEG", quality=95, exif=exif)
    media_type, data = fitted(path, 10_000_000)
    assert (media_type, Image.open(BytesIO(data)).size) == ("image/jpeg", (400, MAX_SIDE))
    assert len(fitted(path, 50_000)[1]) <= 50_000


@pytest.mark.parametrize(("kind", "mode"), [("GIF", "P"), ("BMP", "1"), ("TIFF", "CMYK")])
def test_other_kinds_become_png(tmp_path, kind, mode):
    noise(8, 8).convert(mode).save(path := tmp_path / "image", kind)
    media_type, data = fitted(path, 10_000)
    assert (media_type, Image.open(BytesIO(data)).format) == ("image/png", "PNG")


def test_a_small_image_goes_as_it_is_and_a_damaged_one_does_not(tmp_path):
    noise(64, 64).save(path := tmp_path / "whole", "PNG")
    assert fitted(path, 100_000) == ("image/png", path.read_bytes())
    (cut := tmp_path / "cut").write_bytes(path.read_bytes()[:5000])
    assert fitted(cut, 100_000) is None
