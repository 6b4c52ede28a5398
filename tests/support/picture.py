"""Reading back the pictures that clseis draws."""

import numpy as np
from PIL import Image

ZERO_GREY = 160


def pixels(path):
    """[row][column][red, green, blue]"""
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"), int)


def panels(picture):
    """The inside of each outline that is wider than a colour bar, from left to right."""
    outline = (picture == [0x22, 0x26, 0x2B]).all(axis=2)
    top, bottom = np.flatnonzero(outline.mean(axis=1) > 0.25)[[0, -1]]
    sides = np.flatnonzero(outline[top : bottom + 1].all(axis=0)).reshape(-1, 2)
    return [picture[top + 1 : bottom, left + 1 : right] for left, right in sides if right - left > 20]
