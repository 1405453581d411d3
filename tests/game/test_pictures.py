"""The size of pictures."""

import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from toolgun.game.errors import GameError
from toolgun.game.pictures import MAX_BYTES, Encoding, fit


def png(image):
    file = io.BytesIO()
    image.save(file, "png", compress_level=0)
    return file.getvalue()


@settings(max_examples=30, deadline=None)
@given(*[st.integers(1, 300)] * 2, *[st.integers(16, 300)] * 2, st.booleans())
def test_a_picture_fits_its_box(width, height, w, h, enlarge):
    data = png(Image.new("RGB", (width, height)))
    result = fit(data, Encoding("png", w=w, h=h), "it", enlarge=enlarge)
    size = Image.open(io.BytesIO(result.data)).size
    assert size[0] <= min(w, width * (4 if enlarge else 1))
    assert size[1] <= min(h, height * (4 if enlarge else 1))
    assert result.caption == f"{size[0]}x{size[1]} PNG of it. It is all black."


def test_noise_is_kept_under_the_limit():
    noise = Image.frombytes("RGB", (1280, 720), random.Random(1).randbytes(1280 * 720 * 3))
    result = fit(png(noise), Encoding("png", quality=100), "it", enlarge=False)
    assert len(result.data) <= MAX_BYTES
    assert result.mime_type == "image/jpeg"
    assert "too large" in result.caption


def test_what_is_no_picture_is_named():
    with pytest.raises(GameError, match="capture_failed"):
        fit(b"no", Encoding(), "it", enlarge=False)
